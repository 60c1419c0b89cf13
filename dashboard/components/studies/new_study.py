"""The form that starts a study, with its forecast."""

from typing import Any

import streamlit as st

from capsmodel import registry
from capsmodel.errors import InputError
from capsmodel.studies import planning, records
from capsmodel.studies.designs import DESIGNS
from capsmodel.training.settings import Settings
from dashboard import view
from dashboard.components.settings_form import settings_form
from dashboard.components.train import fields
from dashboard.components.train.new_run import guarded
from dashboard.components.train.protocol import protocol_fields
from dashboard.text import literal

STUDY = view.Choice("study", follows=True)
NEW = view.Flag("new")
KIND = view.Choice("kind")
VARY = view.Choices("vary", within=(KIND, fields.MODEL))
SAMPLES = view.Text("samples")
view.Choice(fields.PRESET.name, within=KIND)  # each kind of study has its own usual preset


def new_study() -> None:
    guarded(_form)


def _form() -> None:
    row, methods = st.container(horizontal=True, vertical_alignment="bottom"), registry.methods()
    with row:
        kind = KIND.selectbox("Kind", {kind: design.title for kind, design in DESIGNS.items()}, width=220)
        design, source = DESIGNS[kind], fields.pick_dataset()
        method = methods[design.variants[0].method if design.variants else "patchycaps"]
        if kind == "search":
            method = fields.pick_model(
                source.dataset, [name for name in methods if methods[name].settings.model_fields]
            )
        preset = fields.pick_preset(method, None if kind == "search" else "paper")
        scheme = fields.pick_scheme(source)
    usual = method.configure(source.dataset.statistics, preset)
    space = _space(usual) | {"method": method.name} if kind == "search" else {}
    outlook = st.container()
    with fields.SETTINGS.expander("Settings of all runs", icon=":material/tune:"):
        protocol = protocol_fields(source, scheme, method)
        overrides = settings_form(usual, (KIND, fields.MODEL))

    def start() -> None:
        STUDY.set(records.start(plan, protocol.scheduler).id)
        NEW.set(False)

    with outlook:
        if space and not space["vary"]:
            st.caption("Choose the settings to vary.")
            return
        try:
            if protocol.problems:
                raise InputError(protocol.problems[0])
            if space:
                space["samples"] = _count(space["samples"])
            with st.spinner("Counting the fits…"):
                choices = {"preset": preset, "overrides": overrides, **space, **protocol.choices}
                plan = planning.plan(kind, source.dataset, **choices)
        except InputError as error:
            fields.show_failure(str(error))
            fields.start_button(row, "Start study", None)
        else:
            st.caption(literal(f"{design.question} {plan.forecast}"))
            fields.start_button(row, "Start study", start)


def _space(usual: Settings) -> dict[str, Any]:
    """What a search tries, as it was typed."""
    known, suggested = type(usual).model_json_schema()["properties"], planning.suggest(usual)
    with st.container(horizontal=True):
        vary = {}
        for name in VARY.multiselect("Settings to vary", list(known), list(suggested), width=436):
            options = [True, False] if known[name].get("type") == "boolean" else known[name].get("enum")
            first = suggested.get(name) or ", ".join(map(str, options or [getattr(usual, name)]))
            about = f"{known[name].get('description', '')}\n\nA list, `16, 32, 64`, or a range to sample, `0.001..0.1`."
            axis = view.Text(f"vary.{name}", first, within=(KIND, fields.MODEL))
            vary[name] = axis.text_input(literal(name), help=about, width=200)
        about = "Leave this empty to try every combination."
        samples = SAMPLES.text_input("Random samples", placeholder="Whole grid", help=about, width=150)
    return {"vary": vary, "samples": samples}


def _count(text: str) -> int | None:
    try:
        return int(text) if text.strip() else None
    except ValueError:
        raise InputError(f"Random samples must be a whole number. Got {text!r}.") from None
