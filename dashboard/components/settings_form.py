"""A control for each setting of a method, made from its pydantic model. The URL holds it as `set.epochs=5`."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from capsmodel.training.settings import Settings
from dashboard import view
from dashboard.text import literal

PREFIX = "set."


def settings_form(preset: Settings, within: tuple[view.Param, ...]) -> dict[str, Any]:
    """The settings that differ from `preset`. What was typed stays until one of `within` changes.

    The result is not validated: give it to `Method.configure`. A field with limits of its own would keep a bad value
    in the browser, and hand over the last good one as if nothing had been typed.
    """
    fields = type(preset).model_json_schema()["properties"]
    if not fields:
        st.caption("This method has no settings.")
    switches = [name for name, field in fields.items() if field.get("type") == "boolean"]
    values = {}
    for names in ([name for name in fields if name not in switches], switches):
        with st.grid(6, min_column_width=170):
            for name in names:
                values[name] = _control(name, fields[name], getattr(preset, name), within)
    return {name: value for name, value in values.items() if value != getattr(preset, name)}


def fill(overrides: Mapping[str, Any]) -> None:
    """Make these the form's changes."""
    view.forget(PREFIX)
    for name, value in overrides.items():
        view.Param(PREFIX + name).set(str(value).lower() if isinstance(value, bool) else value)


def _control(name: str, field: Mapping[str, Any], usual: Any, within: tuple[view.Param, ...]) -> Any:
    label, key = literal(name.replace("_", " ").capitalize()), PREFIX + name
    about = f"{field.get('description', '')}\n\n`--set {name}=…`"
    if "enum" in field:
        return view.Choice(key, usual, within=within).selectbox(label, field["enum"], help=about)
    if field.get("type") == "boolean":
        return view.Flag(key, usual, within=within).toggle(label, help=about)
    if field.get("type") == "integer":
        return view.Number(key, int(usual), within=within).number_input(label, help=about)
    if field.get("type") == "number":
        step = float(f"1e{f'{usual or 0.01:e}'.partition('e')[2]}")
        return view.Number(key, float(usual), within=within).number_input(label, help=about, format="%g", step=step)
    text = view.Text(key, default := "" if usual is None else str(usual), within=within).text_input(label, help=about)
    return usual if text == default else text
