"""The form that starts a run."""

import os
from pathlib import Path
from typing import Any

import streamlit as st

from capsmodel import plugins, registry
from capsmodel.data import schemes, storage
from capsmodel.data.dataset import Dataset
from capsmodel.data.splits import FOLDS, read_splits
from capsmodel.errors import CapsError
from capsmodel.execution import control, scheduling, status
from capsmodel.store import catalogue
from capsmodel.store.runs import Run
from capsmodel.training.method import Cost
from dashboard import selection
from dashboard.components.settings_form import settings_form
from dashboard.queries import runs
from dashboard.text import literal

_OTHER_FOLDS = {
    "published": "The folds that were published for this dataset.",
    "file": "Train, validation and test indices from a JSON file.",
    "given": "The very folds of the cloned run.",
}


def clone(run: Run) -> None:
    """Fill the form with this run's choices."""
    st.session_state["clone"] = run.id, st.session_state.get("clone", (None, 0))[1] + 1


def new_run() -> None:
    for error in registry.plugin_errors():
        show_failure(str(error), plugins.own_traceback(error))
    try:
        _form()
    except (CapsError, OSError) as error:
        show_failure(str(error))


def show_failure(cause: str, details: str | None = None) -> None:
    st.error(literal(cause), icon=":material/error:")
    if details:
        st.code(details, language=None, wrap_lines=True)


def _form() -> None:
    cloned, clones = st.session_state.get("clone", (None, 0))
    origin = next((run for run in runs.all_runs() if run.id == cloned), None)
    key, methods = f"new-{clones}", registry.methods()
    row, forecast = st.container(horizontal=True, vertical_alignment="bottom"), st.container()
    with row:
        dataset = dataset_picker(origin, key)
        name = _select("Model", {n: m.title for n, m in methods.items()}, origin and origin.method, key, width=240)
        method = methods[name]
        about = "`paper` is the published architecture; `tuned` is ours, and adapts to the dataset's size."
        presets = {preset: preset for preset in method.presets}
        preset = _select("Preset", presets, origin and origin.preset, f"{key}-{name}", width=130, help=about)
        scheme = scheme_picker(dataset, origin, key)
    with st.expander("Settings", expanded=origin is not None or scheme == "file", icon=":material/tune:"):
        choices = folds_and_seeds(dataset, scheme, origin, key)
        start = origin.overrides if origin and (origin.method, origin.preset) == (name, preset) else None
        overrides = settings_form(method.configure(dataset.statistics, preset), f"{key}-{name}", start)
    cost = method.cost(dataset.statistics, method.configure(dataset.statistics, preset, overrides))
    changed = f" Changed: {', '.join(f'{name}={value}' for name, value in overrides.items())}." if overrides else ""
    folds = min(choices["max_folds"], len(choices.get("folds") or range(FOLDS)))
    forecast.caption(literal(f"{method.summary} {_forecast(cost, folds)}{changed}"))
    if cost.warning:
        forecast.warning(literal(cost.warning), icon=":material/hourglass_top:")
    waiting = scheme == "file" and "folds" not in choices
    if row.button("Start training", type="primary", icon=":material/play_arrow:", disabled=waiting):
        with forecast, st.spinner("Dividing the dataset into folds…"):
            run = control.submit(dataset, name, preset=preset, overrides=overrides, **choices)
        selection.choose(run=run.id)
        st.rerun()


def _select(label: str, titles: dict[str, str], first: Any, key: str, **appearance: Any) -> str:
    index = list(titles).index(first) if first in titles else 0
    return st.selectbox(label, list(titles), index, titles.__getitem__, key=f"{key}-{label}", **appearance)


def dataset_picker(origin: Run | None, key: str) -> Dataset:
    """A clone keeps its run's own copy, which may have been imported, or replaced in the catalogue since."""
    titles = {"": f"{origin.dataset_name} (cloned)"} if origin else {}
    titles |= {entry.name: entry.name + ("" if entry.available else " (download)") for entry in catalogue.entries()}
    name = _select("Dataset", titles, "" if origin else st.query_params.get("dataset"), key, width=240)
    if origin and not name:
        return runs.dataset(origin)
    with st.spinner("Loading the dataset…"):
        return catalogue.load(name)


def scheme_picker(dataset: Dataset, origin: Run | None, key: str) -> str:
    offered: dict[str, str] = {scheme: schemes.SCHEMES[scheme] for scheme in schemes.schemes_for(dataset)}
    available = {
        "published": _published(dataset).is_file(),
        "file": True,
        "given": origin is not None and origin.scheme == "given" and origin.dataset_hash == storage.digest(dataset),
    }
    offered |= {name: about for name, about in _OTHER_FOLDS.items() if available[name]}
    about = "\n".join(f"- **{name}**: {sentence}" for name, sentence in offered.items())
    titles = {name: name for name in offered}
    return _select("Folds", titles, origin and origin.scheme, f"{key}-{dataset.name}", width=150, help=about)


def _published(dataset: Dataset) -> Path:
    return Path(os.environ.get("CAPSMODEL_DATASETS", ""), "splits", f"{dataset.name}.json")


def folds_and_seeds(dataset: Dataset, scheme: str, origin: Run | None, key: str) -> dict[str, Any]:
    """The keywords of `control.submit` that are not the method's."""
    choices: dict[str, Any] = {}
    if scheme == "file":
        about = 'As `{"folds": [{"train": [...], "validation": [...], "test": [...]}]}`, with graphs counted from 0.'
        if file := st.file_uploader("Folds file", "json", help=about):
            choices["folds"] = read_splits(file.getvalue(), dataset)
    elif scheme == "published":
        choices["folds"] = read_splits(_published(dataset).read_bytes(), dataset)
    elif scheme == "given" and origin:
        choices["folds"] = origin.folds
    else:
        choices["scheme"] = scheme
    most = len(choices.get("folds") or range(FOLDS))
    count, seed, split_seed = (origin.fold_count, origin.seed, origin.split_seed) if origin else (most, 0, 0)
    numbers = {
        "max_folds": ("Folds to train", 1, most, min(count, most), "Fewer folds give a quicker, rougher figure."),
        "seed": ("Seed", 0, 2**32 - 1, seed, "Seeds the weights and the order of batches."),
        "split_seed": ("Split seed", 0, 2**32 - 1, split_seed, "Runs with the same split seed meet the same folds."),
    }
    grid = st.grid(6, min_column_width=170)
    for name, (label, low, high, value, about) in numbers.items():
        choices[name] = grid.number_input(label, low, high, value, key=f"{key}-{name}-{high}", help=about)
    about = "Train on a Dask cluster, such as `tcp://127.0.0.1:8786`. It must be on a network that you trust."
    placeholder = os.environ.get(control.SCHEDULER, "This machine")
    return choices | {"scheduler": grid.text_input("Dask scheduler", placeholder=placeholder, help=about).strip()}


def _forecast(cost: Cost, folds: int) -> str:
    seconds = cost.prepare_seconds + cost.fold_seconds * -(-folds // scheduling.local_slots())
    return f"About {status.duration(seconds)} on this machine for {folds} fold{'s' * (folds > 1)}."
