"""The class of each record of a file, from one of its columns."""

import re
from collections.abc import Sequence

from capsmodel.data.readers import AmbiguousError, Reading
from capsmodel.data.readers.text import is_missing, key, listed, number, whole
from capsmodel.errors import InputError

MOST_CLASSES = 100
MOST_NUMBERED_CLASSES = 20  # a column with more numbers than this is a measurement
_USUAL = ("class", "classlabel", "graphlabel", "target", "y", "active", "label", "activity", "outcome", "folder")
_NEVER = re.compile(r".*smiles.*|file|name|sharedname|.*id|directed|multigraph|selected")


def columns(reading: Reading) -> list[str]:
    """What the file says of whole graphs and that differs between them."""
    names = dict.fromkeys(name for record in reading.records for name in record.fields)
    return [name for name in names if len(set(values(reading, name))) > 1 or key(name) in _USUAL]


def values(reading: Reading, column: str) -> list[str]:
    """A value for each graph, "" where it is missing. Spellings that differ in case alone become the first."""
    texts = [whole(record.fields.get(column, "")) for record in reading.records if record.graph is not None]
    spelling = {text.casefold(): text for text in reversed(texts)}
    # These two may be classes in their own right.
    return [
        "" if is_missing(text) and text.lower() not in ("-", "none") else spelling[text.casefold()] for text in texts
    ]


def is_measurement(texts: Sequence[str]) -> bool:
    numbers = {value for text in texts if (value := number(text.lstrip("<>=~ "))) is not None}
    many = len(numbers) > MOST_NUMBERED_CLASSES or (len(numbers) > 2 and any(value % 1 for value in numbers))
    return many and 2 * len(numbers) > len(set(texts))


def choose(reading: Reading, wanted: str | None, numeric: bool = False) -> str:
    """The column called `wanted`, or else the only likely one."""
    names = columns(reading)
    if wanted is not None:
        if found := [name for name in names if name == wanted] or [name for name in names if key(name) == key(wanted)]:
            return found[0]
        raise InputError(
            f"The file has no column {wanted!r} with differing values. It has: {listed(names, 20) or 'none'}."
        )
    texts = {name: values(reading, name) for name in names if not _NEVER.fullmatch(key(name))}
    measured = {name for name in texts if is_measurement(texts[name])}
    sorting = {name for name in texts if 1 < len(set(texts[name])) <= max(2, len(texts[name]) // 2)} - measured
    likely = list(texts)
    usual = {name for name in texts if key(name) in _USUAL}
    # Each preference narrows the choice, unless it would leave nothing. Folders may also stand for train and test.
    for preferred in (measured if numeric else measured | sorting, usual, usual & sorting, usual - {"folder"}):
        likely = [name for name in likely if name in preferred] or likely
    if len(likely) > 1:
        raise AmbiguousError("Several columns could hold the class.", "class", {name: name for name in likely[:10]})
    if not likely:
        raise InputError("The graphs have no classes. Give a class column or attribute, or a folder for each class.")
    return likely[0]


def assign(reading: Reading, column: str, threshold: float | None) -> list[str]:
    """A class name for each graph, "" where it has none."""
    texts = values(reading, column)
    if threshold is None:
        if is_measurement(texts):
            raise InputError(f"The column {column!r} is numeric. Give a threshold that divides it into two classes.")
        if len(set(texts)) > MOST_CLASSES:
            raise InputError(
                f"The column {column!r} has {len(set(texts)):,} values; {MOST_CLASSES} classes is the limit."
            )
        return texts
    commas = [text for text in texts if "," in text]
    if commas and all(re.fullmatch(r"\D*[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text) for text in commas):
        raise InputError(f"In {column!r}, the comma of {commas[0]} could mark decimals or thousands. Save it without.")
    names = {False: f"{column} < {threshold:g}", True: f"{column} >= {threshold:g}", None: ""}
    return [names[_reaches(text, threshold)] for text in texts]


def _reaches(text: str, threshold: float) -> bool | None:
    """None for text that is no number, or a bound such as ">5" that leaves it open."""
    bare = text.lstrip("<>=~ ")
    if (value := number(bare)) is None:
        return None
    if text.startswith(">"):
        return True if value >= threshold else None
    if text.startswith("<"):
        return False if value < threshold or (value == threshold and "=" not in text) else None
    return value >= threshold
