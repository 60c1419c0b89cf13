"""Three steps from an empty workspace to an explained prediction."""

import streamlit as st

from capsmodel.baselines.specs import QUICK
from capsmodel.data import builtin
from capsmodel.execution import control
from capsmodel.store import catalogue
from capsmodel.store.runs import Run
from dashboard import actions, layout, view
from dashboard.components.home.latest import title
from dashboard.components.progress import wait_for_first_fold
from dashboard.text import literal

TOUR = view.Flag("tour", follows=True)
_ON_COMPOUNDS = "CapsGNN learns which of 1,017 real compounds are active, beside three simple baselines."
_ON_SHAPES = f"CapsGNN learns which shape is hidden in each of 600 generated graphs. {builtin.NO_ASSAY}"
_GUIDANCE = {
    "Inspect": "**Step 2 of 3.** Stronger colour shows where the model looked. Switch to **Contributions** to see "
    "which class each part argued for.",
    "Classify": "**Step 3 of 3.** Try an example or paste a SMILES string. You get a class, and the same kind of "
    "explanation, for a graph that the model has never met.",
}


def steps(run: Run | None) -> None:
    """The steps as cards. `run` is the latest capsule model, if there is one."""
    ready = bool(run and run.finished_folds())
    train, inspect, classify = st.columns(3)
    with train.card("1. Train a model"):
        if run and ready:
            st.caption(f"{literal(title(run))} has learned from {literal(run.dataset_name)}, and is ready to explore.")
            st.badge("Done", icon=":material/check:", color="green")
        elif run:
            wait_for_first_fold(run)
        else:
            st.caption(_ON_COMPOUNDS if catalogue.default() == catalogue.DEFAULT else _ON_SHAPES)
            icon = ":material/play_arrow:"
            actions.button("Train on the default dataset", _train_default, on="home", type="primary", icon=icon)
    with inspect.card("2. See why it decides"):
        st.caption("Open a graph that the model did not train on, and see which of its parts decided the class.")
        if st.button("Inspect a prediction", type="primary" if ready else "secondary", disabled=not ready):
            _go("inspect", run)
    with classify.card("3. Try a graph of your own"):
        st.caption("Paste a molecule or upload a graph file, and get its class with an explanation.")
        if st.button("Classify a graph", disabled=not ready):
            _go("classify", run)


def guide(page: str) -> None:
    """A line of guidance above the page with this title, for a visitor who is on the tour."""
    if TOUR.recent != "true" or page not in _GUIDANCE:
        return
    TOUR.set(True)
    with st.container(horizontal=True, vertical_alignment="center", key="tour"):
        st.markdown(_GUIDANCE[page], width="stretch")
        if page == "Inspect" and st.button("Next step", type="primary", size="small"):
            layout.go("classify", tour="true")
        st.button("End the tour", type="tertiary", size="small", on_click=TOUR.set, args=(False,))


def _train_default() -> None:
    with st.spinner("Reading the compounds…"):
        run = control.submit(catalogue.load(catalogue.default()), "capsgnn", reuse=True)
        for method in QUICK:
            control.beside(run, method)


def _go(page: str, run: Run | None) -> None:
    layout.go(page, run=run and run.id, tour="true")
