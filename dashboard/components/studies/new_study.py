"""The form that starts a study, with its forecast."""

from typing import Any

import streamlit as st

from capsmodel import registry
from capsmodel.errors import CapsError
from capsmodel.studies import planning, records
from capsmodel.studies.designs import DESIGNS
from capsmodel.studies.space import MAX_POINTS
from capsmodel.training.settings import Settings
from dashboard.components.settings_form import settings_form
from dashboard.components.train import new_run
from dashboard.text import literal


@st.fragment
def new_study() -> None:
    try:
        _form()
    except CapsError as error:
        new_run.show_failure(str(error))


def _form() -> None:
    row, methods = st.container(horizontal=True, vertical_alignment="bottom"), registry.methods()
    kind = row.selectbox("Kind", list(DESIGNS), format_func=lambda kind: DESIGNS[kind].title, width=220)
    design = DESIGNS[kind]
    with row:
        dataset = new_run.dataset_picker(None, "study")
        name = design.variants[0].method if design.variants else "patchycaps"
        if kind == "search":
            tunable = [name for name, method in methods.items() if method.settings.model_fields]
            name = st.selectbox("Model", tunable, 0, lambda name: methods[name].title, width=200)
        presets = list(methods[name].presets)
        preset = st.selectbox("Preset", presets, 0 if kind == "search" else presets.index("paper"), width=120)
        scheme = new_run.scheme_picker(dataset, None, "study")
    usual = methods[name].configure(dataset.statistics, preset)
    space = _space(name, usual, f"{name}-{preset}") if kind == "search" else {}
    forecast = st.container()
    with st.expander("Settings of all runs", expanded=scheme == "file", icon=":material/tune:"):
        shared = new_run.folds_and_seeds(dataset, scheme, None, "study")
        overrides = settings_form(usual, f"study-{kind}-{name}")
    if space and not space["vary"]:
        forecast.caption("Choose the settings to vary.")
        return
    scheduler = shared.pop("scheduler")
    with forecast, st.spinner("Counting the fits…"):
        plan = planning.plan(kind, dataset, preset=preset, overrides=overrides, **space, **shared)
    forecast.caption(literal(f"{design.question} {plan.forecast}"))
    waiting = scheme == "file" and "folds" not in shared
    if row.button("Start study", type="primary", icon=":material/play_arrow:", disabled=waiting):
        with forecast, st.spinner("Queueing the runs…"):
            st.query_params["study"] = records.start(plan, scheduler).id
        st.session_state["studies started"] = st.session_state.get("studies started", 0) + 1
        st.rerun()


def _space(method: str, usual: Settings, key: str) -> dict[str, Any]:
    """The keywords of `planning.plan` that say what a search tries."""
    fields, suggested = type(usual).model_json_schema()["properties"], planning.suggest(usual)
    with st.container(horizontal=True):
        names = st.multiselect("Settings to vary", list(fields), list(suggested), key=f"vary-{key}", width=436)
        vary = {}
        for name in names:
            options = [True, False] if fields[name].get("type") == "boolean" else fields[name].get("enum")
            first = suggested.get(name) or ", ".join(map(str, options or [getattr(usual, name)]))
            about = (
                f"{fields[name].get('description', '')}\n\nA list, `16, 32, 64`, or a range to sample, `0.001..0.1`."
            )
            vary[name] = st.text_input(literal(name), first, key=f"axis-{key}-{name}", help=about, width=200)
        about = "Leave this empty to try every combination."
        samples = st.number_input(
            "Random samples", 2, MAX_POINTS, None, placeholder="Whole grid", help=about, width=150
        )
    return {"method": method, "vary": vary, "samples": samples}
