"""What the forms of Train and Studies share: the dataset, the model, the folds and the button that starts."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from capsmodel import registry, store
from capsmodel.data import schemes, storage
from capsmodel.data.dataset import Dataset
from capsmodel.data.splits import Fold
from capsmodel.errors import CapsError, InputError
from capsmodel.store import catalogue
from capsmodel.store.runs import Run
from capsmodel.training.method import Method
from dashboard import view
from dashboard.text import literal

DATASET = view.Choice("dataset")  # a name, or `_OF_RUN` and the id of the run whose copy it is
MODEL = view.Choice("model")
PRESET = view.Choice("preset", within=MODEL)
SCHEME = view.Choice("scheme", within=DATASET)
METRIC = view.Choice("select-by", within=DATASET)
DEVICE = view.Choice("device", "auto")
SETTINGS = view.Flag("settings")

_OF_RUN = "run:"
_OTHER_FOLDS = {
    "published": "The folds that were published for this dataset.",
    "file": "Train, validation and test indices from a JSON file.",
    "given": "The very folds of the cloned run.",
}


@dataclass(frozen=True, eq=False)
class Source:
    """A dataset, and the folds that came with it from a cloned run."""

    dataset: Dataset
    given: tuple[Fold, ...] = ()


def show_failure(cause: str, details: str | None = None) -> None:
    st.error(literal(cause), icon=":material/error:")
    if details:
        st.code(details, language=None, wrap_lines=True)


def follow(run: Run) -> None:
    """Fill the fields from a run. Data that the catalogue lacks is held here, so that it outlives the run."""
    listing, name = catalogue.find(run.dataset_name), _OF_RUN + run.id
    with suppress(CapsError):
        listed = listing and listing.available and run.scheme != "given"
        if listed and storage.digest(catalogue.load(run.dataset_name)) == run.dataset_hash:
            name = run.dataset_name
    DATASET.set(name)
    _cloned_source()
    MODEL.set(run.method)
    PRESET.set(run.preset)
    SCHEME.set(run.scheme)
    METRIC.set(run.target.metric_name)
    DEVICE.set(run.device)
    folds = len(run.split_keys)
    whole = folds if run.scheme == "given" else run.scheme_folds
    numbers = {"folds": whole != run.dataset().fold_count and whole > 1 and whole, "max-folds": folds < whole and folds}
    numbers |= {"repeats": run.repeats > 1 and run.repeats, "seed": run.seed, "split-seed": run.split_seed}
    for param, value in numbers.items():
        view.Param(param).set(value or None)
    SETTINGS.set(True)


def _cloned_source() -> Source | None:
    if not (asked := DATASET.asked or "").startswith(_OF_RUN):
        return None
    if st.session_state.get("cloned", [None])[0] != asked:
        try:
            run = store.open_run(asked.removeprefix(_OF_RUN))
        except InputError:
            DATASET.gone("This link asks for the dataset of a run that has been deleted.")
        st.session_state["cloned"] = asked, Source(run.dataset(), run.splits if run.scheme == "given" else ())
    source: Source = st.session_state["cloned"][1]
    return source


def pick_dataset() -> Source:
    cloned = _cloned_source()
    titles = {str(DATASET.asked): f"{cloned.dataset.name} (cloned)"} if cloned else {}
    titles |= {each.name: each.name + ("" if each.available else " (download)") for each in catalogue.entries()}
    name = DATASET.selectbox("Dataset", titles, width=240)
    with st.spinner("Loading the dataset…"):
        return cloned or Source(catalogue.load(name))


def pick_model(dataset: Dataset, among: Collection[str]) -> Method:
    """Only those that can predict the dataset's target, and the one that was chosen before the dataset was."""
    methods, kind = {name: registry.method(name) for name in among}, dataset.target.kind
    titles = {name: method.title for name, method in methods.items() if kind in method.targets or name == MODEL.asked}
    unable = ", ".join(method.title for method in methods.values() if kind not in method.targets)
    about = literal(f"These cannot predict {kind}: {unable}.") if unable else None
    return methods[MODEL.selectbox("Model", titles, width=240, help=about)]


def pick_preset(method: Method, default: str | None = None) -> str:
    if len(method.presets) == 1:
        return PRESET.among(method.presets)
    about = "`paper` is the published architecture; `tuned` is ours, and adapts to the dataset's size."
    return PRESET.selectbox("Preset", list(method.presets), default, width=130, help=about)


def pick_scheme(source: Source) -> str:
    offered: dict[str, str] = {scheme: schemes.SCHEMES[scheme] for scheme in schemes.schemes_for(source.dataset)}
    available = {"published": published_file(source.dataset).is_file(), "file": True, "given": bool(source.given)}
    offered |= {name: about for name, about in _OTHER_FOLDS.items() if available[name]}
    about = "\n".join(f"- **{name}**: {sentence}" for name, sentence in offered.items())

    def ask_for_file(scheme: str) -> None:
        SETTINGS.set(SETTINGS.get() or scheme == "file")

    return SCHEME.selectbox("Folds", list(offered), width=150, help=about, on_change=ask_for_file)


def published_file(dataset: Dataset) -> Path:
    return Path(os.environ.get("CAPSMODEL_DATASETS", ""), "splits", f"{dataset.name}.json")


def start_button(row: DeltaGenerator, label: str, start: Callable[[], object] | None) -> None:
    """Disabled without `start`. It acts after the form is read, since a click may arrive with a typed value."""
    starts = st.session_state.setdefault("starts", [0])
    look: Any = {"type": "primary", "icon": ":material/play_arrow:", "disabled": start is None}
    if row.button(label, f"action-start-{starts[0]}", **look) and start:
        with st.spinner("Dividing the dataset into folds…"):
            starts[0] += 1
            start()
        st.rerun()
