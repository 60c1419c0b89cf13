"""A column of numbers, with the bounds, units and types that it or the columns beside it give."""

import math
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.importing.sheet import BOUND_SIGNS, Sheet, plain
from capsmodel.data.readers import AmbiguousError
from capsmodel.data.readers.text import key, listed, number
from capsmodel.errors import InputError

LARGEST = 1e18  # its square still fits a network's single precision
WIDE_SPAN = 1_000  # from this ratio of the largest value to the smallest, a logarithm is offered
_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "≈": "~", "＜": "<", "＞": ">", "'": "", '"': "", " ": ""})
_RELATIONS = {"": "=", "=": "=", "==": "=", "~": "=", "<": "<", "<<": "<", "<=": "<=", ">": ">", ">>": ">", ">=": ">"}
_UNMEASURED = re.compile(r"n\.?[dt]\.?|not (determined|tested|measured)|none|-+|[–—]", re.I)
_POTENCY = r"([iealgc][cd]|gi)\d\d|k[idb]|mic"
_WORDS = {
    "relation": re.compile(r"[<>=~]{1,2}"),
    "unit": re.compile(r"[fpnum]m|[pnum]?(g|mol)[/.][umd]?(l|kg)(-1)?|%"),
    "type": re.compile(rf"(p|log)?({_POTENCY})|potency|inhibition|activity"),
}
_ROLES = {
    "relation": re.compile(r"relation(ship)?|qualifier|operator|modifier"),
    "unit": re.compile(r"units?$|^units?|uom$"),
    "type": re.compile(r"type$|endpoint$"),
}


@dataclass(frozen=True, eq=False)
class Measurements:
    values: Array  # (B,), NaN where a cell has no number
    relations: Array  # (B,): "=", "<", "<=" or ">"
    texts: list[int]  # the rows with text in place of a number
    wanted: str  # "low" for a concentration such as IC50, else "high"
    notes: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def sides(self) -> Array:
        """As `Numbers.between` takes them."""
        return np.select([self.relations == "=", self.relations == ">"], [0, 1], -1)

    @property
    def spans_magnitudes(self) -> bool:
        known = self.values[np.isfinite(self.values)]
        return bool(len(known) and 0 < WIDE_SPAN * known.min() <= known.max())

    def reach(self, threshold: float) -> Array:
        """1 at or above the threshold, 0 below it, and NaN where a bound such as ">5" leaves that open."""
        above = np.isin(self.relations, ("=", ">")) & (self.values >= threshold)
        below = ((self.relations != ">") & (self.values < threshold)) | (
            (self.relations == "<") & (self.values == threshold)
        )
        return np.select([above, below], [1, 0], np.nan)


def _parse(text: str) -> tuple[float, str | None]:
    """The number and its relation; None for the relation of what is neither a number nor a way to say none."""
    bare = text.lstrip(BOUND_SIGNS)
    value, relation = number(bare.replace("−", "-")), _RELATIONS.get(text.removesuffix(bare).translate(_SIGNS))
    if value is None or relation is None:
        return math.nan, "=" if not text or _UNMEASURED.fullmatch(text) else None
    return value, relation


def _role(sheet: Sheet, name: str) -> str | None:
    """What a column says of the numbers in another, by its heading or its content."""
    if sheet.is_numeric(name) or not (texts := sheet.distinct(name)):
        return None
    for role, words in _WORDS.items():
        if 2 * sum(bool(words.fullmatch(plain(text).translate(_SIGNS))) for text in texts) >= len(texts):
            return role
    named = (role for role, words in _ROLES.items() if words.search(key(name)))
    return next((role for role in named if key(name) in ("unit", "units") or _namesakes(sheet, name, role)), None)


def _namesakes(sheet: Sheet, name: str, role: str) -> list[str]:
    """The numeric columns that are called like this one, as Standard Value is like Standard Units."""
    stem = _ROLES[role].sub("", key(name))
    bare = {other: re.sub(r"values?", "", key(re.sub(r"[(\[].*", "", other))) for other in sheet.names}
    return [other for other in sheet.names if bare[other] == stem and other != name and sheet.is_numeric(other)]


def _describes(sheet: Sheet, name: str, role: str, column: str) -> bool:
    """Without a namesake, a unit goes with the number before it, and a relation or type with the number after it."""
    if namesakes := _namesakes(sheet, name, role):
        return column in namesakes
    numeric = {column, *filter(sheet.is_measurement, sheet.candidates)}
    at = sheet.names.index(name) + (-0.25 if role == "unit" else 0.25)
    return column == min(numeric, key=lambda other: abs(sheet.names.index(other) - at))


def read(sheet: Sheet, column: str) -> Measurements:
    """Raises AmbiguousError for values of several units or types."""
    cells = sheet.cells(column)
    commas = [text for text in cells if "," in text]
    if commas and all(re.fullmatch(r"\D*[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text) for text in commas):
        raise sheet.fault(column, [cells.index(commas[0])], "unclear: its comma could mark decimals or thousands")
    parsed = list(map(_parse, cells))
    values, relations = np.array([value for value, _ in parsed]), np.array([own or "=" for _, own in parsed], "U2")
    if huge := np.flatnonzero(np.abs(values) > LARGEST).tolist():
        raise sheet.fault(column, huge, f"beyond the limit of {LARGEST:g}")
    rows, notes, warnings, about = np.flatnonzero(np.isfinite(values)).tolist(), [], [], [column]
    for name in sheet.names:
        if name == column or (role := _role(sheet, name)) is None:
            continue
        beside, own = sheet.cells(name), _describes(sheet, name, role, column)
        if role == "relation":
            signs = {row: _RELATIONS.get(beside[row].translate(_SIGNS)) for row in rows if relations[row] == "="}
            if own and (unknown := [row for row, sign in signs.items() if sign is None]):
                raise sheet.fault(name, unknown, "no relation such as =, < or >")
            if own:
                relations[list(signs)] = list(signs.values())
                notes.append(f"{name!r} says which values of {column!r} are bounds.")
            elif bounds := [row for row, sign in signs.items() if sign not in (None, "=")]:
                where = f"{sheet.places(bounds)}. They were taken for another column's, so {column!r} counts as exact"
                warnings.append(f"{name!r} marks bounds in {where} there.")
            continue
        spelled = {plain(beside[row]): beside[row] for row in rows}
        counts = Counter(spelled[plain(beside[row])] for row in rows).most_common()
        answers = {f"{text or 'none'} ({count:,} rows)": f"{name}={text}" for text, count in counts[:10]}
        mixture = f"The rows with a value in {column!r} differ in {name!r}: {listed(list(answers))}."
        if len(counts) > 1 and own:
            answers["All: they are comparable"] = f"{name}=*"
            raise AmbiguousError(f"{mixture} Only values of one {role} can be compared.", "only", answers)
        if len(counts) > 1 and role == "type":
            warnings.append(f"{mixture} They are taken as one quantity; --only keeps the rows of one.")
        about += [text for text, _ in counts if own]
    texts = [row for row, (_, relation) in enumerate(parsed) if relation is None]
    return Measurements(values, relations, texts, _wanted(" ".join(about)), tuple(notes), tuple(warnings))


def _wanted(words: str) -> str:
    """The lower a potency is as a concentration, the stronger the compound. Its negative logarithm is the other way."""
    words = words.lower().replace("_", " ")
    negated = re.search(rf"\bp ?({_POTENCY}|chembl)\b|(-|neg\w* ?)log", words)
    return "low" if re.search(rf"\b(log)?({_POTENCY})\b|\bpotency [pnuµμ]m\b", words) and not negated else "high"


def require_numbers(sheet: Sheet, column: str, found: Measurements) -> None:
    """Refuse a column that has nothing to learn."""
    known = found.values[np.isfinite(found.values)]
    if not len(known):
        raise sheet.fault(column, found.texts, "no number") if found.texts else empty(column)
    if known.min() == known.max():
        raise InputError(f"The column {column!r} is constant: every value in it is {known[0]:g}.")


def empty(column: str) -> InputError:
    return InputError(f"The column {column!r} is empty in every row.")
