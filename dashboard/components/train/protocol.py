"""The fields that say how a run is tested: folds, repeats, metric and seeds."""

import os
from dataclasses import dataclass
from typing import Any, get_args

import streamlit as st

from capsmodel.data import schemes
from capsmodel.data.splits import Fold, read_splits
from capsmodel.errors import InputError
from capsmodel.execution import control
from capsmodel.store.manifest import Device
from capsmodel.training.method import Method
from dashboard import view
from dashboard.components.train.fields import DEVICE, METRIC, Source, published_file

_MOST_SEED = 2**32 - 1
_MOST_REPEATS = 100


@dataclass(frozen=True, eq=False)
class Protocol:
    choices: dict[str, Any]  # keywords of `control.submit`
    scheduler: str
    folds: int  # how many are trained
    problems: list[str]  # why it cannot be started

    @property
    def repeats(self) -> int:
        return int(self.choices["repeats"])


def protocol_fields(source: Source, scheme: str, method: Method) -> Protocol:
    """As in `settings_form`, the limits are checked here and not by the fields."""
    dataset, problems = source.dataset, []

    def whole(name: str, label: str, usual: int, low: int, high: int, about: str) -> int:
        value: int = view.Number(name, usual).number_input(label, help=about)
        if not low <= value <= high:
            problems.append(f"{label} must be from {low} to {high:,}. Got {value}.")
        return min(max(value, low), high)

    choices: dict[str, Any] = {"scheme": scheme} if scheme in schemes.SCHEMES else {}
    count = 1
    if not choices:
        try:
            count = len(choices.setdefault("folds", _listed_folds(source, scheme)))
        except InputError as error:
            problems.append(str(error))
    with st.grid(6, min_column_width=170):
        if "scheme" in choices and scheme != "split":
            about = "The graphs are divided into so many parts, and each is tested in turn."
            count = choices["folds"] = whole(
                "folds", "Number of folds", dataset.fold_count, 2, schemes.MOST_FOLDS, about
            )
        if count > 1:
            about = "Fewer folds give a quicker, rougher figure."
            count = choices["max_folds"] = whole("max-folds", "Folds to train", count, 1, count, about)
        about = "Trains every fold again with further seeds. On a single split, that gives a spread and a verdict."
        choices["repeats"] = whole("repeats", "Repeats", 1, 1, _MOST_REPEATS, about)
        titles = {metric.flag: metric.title for metric in dataset.target.metrics}
        about = "Chooses epochs and settings on the validation graphs, and heads the results."
        choices["metric"] = METRIC.selectbox("Metric", titles, help=about)
        choices["seed"] = whole("seed", "Seed", 0, 0, _MOST_SEED, "Seeds the weights and the order of batches.")
        if "scheme" in choices:
            about = "Runs with the same split seed meet the same folds."
            choices["split_seed"] = whole("split-seed", "Split seed", 0, 0, _MOST_SEED, about)
        if method.family in ("capsules", "network"):
            about = "`auto` takes a graphics card if there is one that works."
            choices["device"] = DEVICE.selectbox("Device", get_args(Device), help=about)
        about = "Train on a Dask cluster, such as `tcp://127.0.0.1:8786`. It must be on a network that you trust."
        usual = os.environ.get(control.SCHEDULER, "This machine")
        # Not in the URL: a link must not choose where the graphs are sent.
        scheduler = st.text_input("Dask scheduler", key="draft-scheduler", placeholder=usual, help=about)
    return Protocol(choices, scheduler.strip(), count, problems)


def _listed_folds(source: Source, scheme: str) -> tuple[Fold, ...]:
    if scheme == "given":
        return source.given
    if scheme == "published":
        return read_splits(published_file(source.dataset).read_bytes(), source.dataset)
    about = 'As `{"folds": [{"train": [...], "validation": [...], "test": [...]}]}`, with graphs counted from 0.'
    if not (file := st.file_uploader("Folds file", "json", key="draft-folds", help=about)):
        raise InputError("Upload the file of folds, or choose other folds.")
    return read_splits(file.getvalue(), source.dataset)
