"""The form that starts a run."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from capsmodel import plugins, registry
from capsmodel.data.dataset import Dataset
from capsmodel.errors import CapsError, InputError
from capsmodel.execution import control, scheduling, status
from capsmodel.store.runs import Run
from capsmodel.training.method import Method
from dashboard import view
from dashboard.components import settings_form
from dashboard.components.run_picker import RUN
from dashboard.components.train import fields
from dashboard.components.train.protocol import Protocol, protocol_fields
from dashboard.text import literal


def clone(run: Run) -> None:
    """Fill the form with this run's choices."""
    fields.follow(run)
    settings_form.fill(run.overrides)


def new_run() -> None:
    for error in registry.plugin_errors():
        fields.show_failure(str(error), plugins.own_traceback(error))
    guarded(_form)


def guarded(form: Callable[[], None]) -> None:
    """A form that fails says why, and the rest of the page goes on."""
    try:
        form()
    except view.GoneError:
        raise
    except (CapsError, OSError) as error:
        fields.show_failure(str(error))


def _form() -> None:
    row, outlook = st.container(horizontal=True, vertical_alignment="bottom"), st.container()
    with row:
        source = fields.pick_dataset()
        method = fields.pick_model(dataset := source.dataset, registry.methods())
        preset, scheme = fields.pick_preset(method), fields.pick_scheme(source)
    usual = method.configure(dataset.statistics, preset)
    with fields.SETTINGS.expander("Settings", icon=":material/tune:"):
        protocol = protocol_fields(source, scheme, method)
        overrides = settings_form.settings_form(usual, (fields.MODEL,))

    def start() -> None:
        choices = {"preset": preset, "overrides": overrides, "scheduler": protocol.scheduler, **protocol.choices}
        RUN.set(control.submit(dataset, method.name, **choices).id)

    with outlook:
        try:
            _forecast(dataset, method, preset, overrides, protocol)
        except InputError as error:
            fields.show_failure(str(error))
            fields.start_button(row, "Start training", None)
        else:
            fields.start_button(row, "Start training", start)


def _forecast(dataset: Dataset, method: Method, preset: str, overrides: Mapping[str, Any], protocol: Protocol) -> None:
    """Raises InputError for a run that cannot be started."""
    if protocol.problems:
        raise InputError(protocol.problems[0])
    cost = method.cost(dataset.statistics, method.configure(dataset.statistics, preset, overrides))
    folds, repeats = protocol.folds, protocol.repeats
    seconds = cost.prepare_seconds + cost.fold_seconds * -(-folds * repeats // scheduling.local_slots())
    fits = f"{folds} fold{'s' * (folds > 1)}" + f" with {repeats} seeds" * (repeats > 1)
    sentences = [method.summary, f"About {status.duration(seconds)} on this machine for {fits}."]
    sentences += ["For a spread, ask for Repeats under Settings."] * (folds * repeats == 1)
    sentences += [f"Changed: {', '.join(f'{name}={value}' for name, value in overrides.items())}."] * bool(overrides)
    st.caption(literal(" ".join(sentences)))
    if cost.warning:
        st.warning(literal(cost.warning), icon=":material/hourglass_top:")
