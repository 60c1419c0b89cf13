"""The latest model, and its test score beside those of other methods on the same folds."""

import streamlit as st

from capsmodel.analysis.comparison import method_label
from capsmodel.execution import status
from capsmodel.store.runs import Run
from capsmodel.studies import records
from dashboard import layout
from dashboard.queries import runs
from dashboard.text import literal


def latest_model() -> Run | None:
    """The newest capsule model with a finished fold, or else the newest one that is training."""
    models = [run for run in _by_standing() if run.has_capsules]
    ready = next((run for run in models if run.finished_folds()), None)
    return ready or next((run for run in models if status.state(run).active), None)


def _by_standing() -> list[Run]:
    """Newest first, but the variants of studies come last, the least changed of them first."""
    studied = {run_id for study in records.list_studies() for run_id in study.run_ids.values()}
    return sorted(runs.all_runs(), key=lambda run: len(run.changed) if run.id in studied else 0)


def title(run: Run) -> str:
    return run.name or method_label(run)


def latest_results(model: Run) -> None:
    """Keeps itself up to date while any of these runs is training."""
    newest, metric = {model.method: model}, model.target.metric
    for run in _by_standing():
        if run.split_keys == model.split_keys and run.target.metric.name == metric.name:
            newest.setdefault(run.method, run)
    shown = list(newest.values())[:4]
    training = _training(shown)

    @st.fragment(run_every=2 if training else None)
    def scores() -> None:
        if training and not _training(shown):
            st.rerun()
        for column, run in zip(st.columns(4), shown, strict=False):
            figure = runs.figure(metric, score.mean, score.std) if (score := status.score(run)) else "…"
            folds = f"{len(run.finished_folds())} of {run.fold_count} {'fits' if run.repeats > 1 else 'folds'}"
            column.metric(literal(title(run)), figure, folds, "off", delta_arrow="off", border=True)
        if score := status.score(model):
            spread = f": mean ± standard deviation over {runs.spread_over(model)}" * (score.std is not None)
            floor = f"The floor ({model.target.floor_title.lower()}) is {runs.figure(metric, score.floor)}."
            st.caption(f"Test {metric.word}{spread}. {'Lower is better. ' * (metric.sign < 0)}{floor}")

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader(f"Latest results on {literal(model.dataset_name)}", anchor=False)
        layout.link("train", "All runs", run=model.id)
        layout.link("channels", "What the capsules learned", run=model.id)
        layout.link("compare", "Is the difference real?", run=model.id)
    scores()


def _training(shown: list[Run]) -> bool:
    return any(state.active for state in status.states(shown).values())
