"""The questions that settle an upload's target: its columns, their kind, and what is wanted."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import streamlit as st

from capsmodel.data.importing import Choices, chosen_rows, measurements, outcomes
from capsmodel.data.importing.measurements import Measurements
from capsmodel.data.importing.sheet import Sheet
from capsmodel.data.readers import AmbiguousError
from capsmodel.data.targets import KINDS
from dashboard.text import literal

NUMBERS, CUT = "Numbers", "Cut at a threshold"


def target_form(sheet: Sheet, choices: Choices, key: str) -> Choices | None:
    """`choices` with a target; None while a question is open."""
    about = "One column of classes, several of yes and no, or any number of measurements. Cells may be empty."
    offered = sorted(sheet.varying, key=set(sheet.candidates).__contains__, reverse=True)
    columns = tuple(st.multiselect("Columns to predict", offered, _usual(sheet), help=about, key=f"{key}-columns"))
    if not columns:
        return None
    key, row = f"{key}-{columns}", st.container(horizontal=True, vertical_alignment="bottom")
    kind, *others = kinds = _kinds(sheet, columns)
    if others:
        kind = row.segmented_control("Predict as", kinds, default=kind, required=True, key=f"{key}-kind")
    if kind not in (NUMBERS, CUT):
        outcome = outcomes.read(sheet, choices := replace(choices, classes=columns))
        usual = KINDS[outcome.kind].of(outcome.names, outcome.targets, outcome.wanted)
        about = "Rankings of new graphs put this first."
        wanted = row.selectbox(f"Wanted {usual.noun}", usual.names, usual.wanted, help=about, key=f"{key}-wanted")
        return replace(choices, wanted=None if wanted == usual.names[usual.wanted] else wanted)
    if (settled := _comparable(sheet, columns, key)) is None:
        return None
    only, found = settled
    about = "Rankings of new graphs put these first: low for an IC50, high for a pIC50."
    usual_side = found[0].wanted
    side = row.segmented_control(
        "Wanted", ["high", "low"], default=usual_side, format_func=str.capitalize, required=True, help=about, key=key
    )
    choices = replace(choices, only=only, wanted=None if side == usual_side else side)
    if kind == CUT:
        about = "Graphs at or above it form one class, and those below it the other."
        threshold = row.number_input("Threshold", value=_middle(found[0]), format="%g", help=about, key=f"{key}-at")
        return replace(choices, classes=columns, threshold=threshold)
    about = "The values span orders of magnitude, so without it the largest would rule the error."
    wide = all(own.spans_magnitudes for own in found)
    return replace(choices, values=columns, logarithm=wide and row.checkbox("Take the logarithm", True, help=about))


def _usual(sheet: Sheet) -> list[str]:
    with suppress(AmbiguousError):
        return [sheet.likely()]
    measured = list(filter(sheet.is_measurement, sheet.candidates))
    return measured * (len(measured) == 1) if measured else sheet.label_columns


def _kinds(sheet: Sheet, columns: Sequence[str]) -> list[str]:
    """What the columns can be, the likeliest first."""
    if all(map(sheet.is_yes_no, columns)) or not all(map(sheet.is_numeric, columns)):
        return ["Classes"]
    return ["Classes"] * (not columns[1:] and not sheet.is_measurement(columns[0])) + [NUMBERS, CUT]


def _comparable(sheet: Sheet, columns: Sequence[str], key: str) -> tuple[tuple[str, ...], list[Measurements]] | None:
    """Ask which rows to keep until the values are of one unit and type."""
    only: tuple[str, ...] = ()
    while True:
        try:
            return only, [measurements.read(chosen_rows(sheet, only), column) for column in columns]
        except AmbiguousError as doubt:
            question = f"{literal(doubt.question)} Which rows are to be kept?"
            answer = st.radio(question, doubt.answers, None, format_func=literal, key=f"{key}-{only}", horizontal=True)
            if answer is None:
                return None
            only += (doubt.answers[answer],)


def _middle(found: Measurements) -> float:
    """The median, unless no value lies below it."""
    known = found.values[np.isfinite(found.values)]
    above = known[known > known.min(initial=np.inf)]
    return float(max(np.median(known), above.min())) if len(above) else 0.0
