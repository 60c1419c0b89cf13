"""The latest model's test score, beside those of other methods on the same folds."""

import streamlit as st

from capsmodel.execution import status
from capsmodel.store.runs import Run
from dashboard import layout
from dashboard.queries import runs
from dashboard.text import literal


def latest_results(model: Run) -> None:
    """Keeps itself up to date while any of these runs is training."""
    newest: dict[str, Run] = {model.method: model}
    for run in runs.all_runs():
        if run.fold_keys == model.fold_keys:
            newest.setdefault(run.method, run)
    shown = list(newest.values())[:4]
    training = _training(shown)

    @st.fragment(run_every=2 if training else None)
    def scores() -> None:
        if training and not _training(shown):
            st.rerun()
        for column, run in zip(st.columns(4), shown, strict=False):
            score = status.score(run)
            folds = f"{score.folds if score else 0} of {run.fold_count} folds"
            column.metric(literal(run.title), str(score or "…"), folds, "off", delta_arrow="off", border=True)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader(f"Latest results on {literal(model.dataset_name)}", anchor=False)
        layout.link("train", "All runs", run=model.id)
        layout.link("channels", "What the capsules learned", run=model.id)
        layout.link("compare", "Is the difference real?", run=model.id)
    scores()
    if score := status.score(model):
        floor = f"{score.floor:.0%}" if score.metric == "accuracy" else f"{score.floor:.2f}"
        st.caption(f"Test {score.metric}: mean ± standard deviation over the finished folds. Guessing gets {floor}.")


def _training(shown: list[Run]) -> bool:
    return any(state.active for state in status.states(shown).values())
