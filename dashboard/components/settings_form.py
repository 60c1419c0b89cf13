"""A widget for each setting of a method, made from its pydantic model."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from capsmodel.training.settings import Settings
from dashboard.text import literal


def settings_form(preset: Settings, key: str, start: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The settings that now differ from `preset`. The form opens with `start` in place of the preset's values.

    The result is not validated: give it to `Method.configure`.
    """
    fields = type(preset).model_json_schema()["properties"]
    if not fields:
        st.caption("This method has no settings.")
    switches = [name for name, field in fields.items() if field.get("type") == "boolean"]
    values = {}
    for names in ([name for name in fields if name not in switches], switches):
        with st.grid(6, min_column_width=170):
            for name in names:
                value = (start or {}).get(name, getattr(preset, name))
                # With the value in the key, a new preset shows its own values and leaves the other changes alone.
                values[name] = _widget(name, fields[name], value, f"{key}-{name}-{value}")
    return {name: value for name, value in values.items() if value != getattr(preset, name)}


def _widget(name: str, field: Mapping[str, Any], value: Any, key: str) -> Any:
    label = literal(name.replace("_", " ").capitalize())
    common: Any = {"key": key, "help": f"{field.get('description', '')}\n\n`--set {name}=…`"}
    if "enum" in field:
        return st.selectbox(label, field["enum"], field["enum"].index(value), **common)
    if field.get("type") == "boolean":
        return st.toggle(label, value, **common)
    if field.get("type") not in ("integer", "number"):
        return st.text_input(label, value, **common)
    number: Any = int if field["type"] == "integer" else float
    low, high = (field.get(end, field.get(f"exclusive{end.title()}")) for end in ("minimum", "maximum"))
    bounds = [None if bound is None else number(bound) for bound in (low, high)]
    if number is float:
        common |= {"format": "%g", "step": float(f"1e{f'{value or 0.01:e}'.partition('e')[2]}")}
    return st.number_input(label, *bounds, value=number(value), **common)
