"""Delimited text as a table: its separator, its quoting and its comments."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from capsmodel import limits
from capsmodel.data.readers.draft import ITEMS
from capsmodel.data.readers.edge_header import SOURCES, TARGETS
from capsmodel.data.readers.table import HEAD, SMILES_LIKE, Table, collect
from capsmodel.data.readers.text import key
from capsmodel.errors import InputError

_COMMENT = ("#", "%", "//")
_CX = r" \|[^|\s][^|\n]*\|(?![^\s,;])"  # what CXSMILES adds after a space


def _cells(lines: Iterable[str], separator: str, quoted: bool = True) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, quotechar='"' if quoted else None)


def _separator(sample: list[str]) -> str:
    """The one that divides most lines into the same number of cells."""
    sample = [re.sub(_CX, "", re.sub(r'"[^"\t]*"?', "quoted", line)) for line in sample]
    bare = [re.sub(r"InChI=\S+", "InChI", line) for line in sample]
    if bare[:2] != sample[:2] and not re.search("[,;]", bare[0]):  # the commas are the InChIs' own
        sample = bare
    spaced = [line.split(" ")[0] for line in sample if re.match(r"[^\s,;]+ +[^\s,;][^\t]*$", line)]
    named_smiles = sum(len(word) > 3 and bool(SMILES_LIKE.fullmatch(word)) for word in spaced)
    decimal_commas = sum(bool(re.fullmatch(r"([^\s,;]+ +){2}[\d ,-]+\n?", line)) for line in sample)
    if 2 * max(named_smiles, decimal_commas) > len(sample):
        return " "

    def fit(separator: str) -> float:
        widths = Counter(len(row) for row in _cells(sample, separator) if len(row) > 1)
        # Spaces also stand inside cells, so they win only where most lines have no other separator.
        if separator == " ":
            return 0.5 * len(sample)
        # Tabs hardly ever do, so rows of differing length do not count against them.
        return widths.total() + (widths.total() if separator == "\t" else max(widths.values(), default=0)) / 100

    return max("\t;,| ", key=fit)


def _is_quoted(text: str, separator: str) -> bool:
    """Whether quotation marks enclose cells. Between tabs they may be plain text, as in 5"-yl."""
    if '"' not in text or separator == " ":
        return True
    sign = re.escape(separator)
    for match in re.finditer(rf'(?<![^{sign}\n]) *"((?:[^"]++|"")*+)(" *(?![^{sign}\n]))?', text):
        if not match[2] and ("\n" in match[1] or match.end() == len(text)):
            if separator == "\t" and not text.lstrip().startswith('"'):
                return False
            line = text.count("\n", 0, match.start()) + 1
            raise InputError(f"A quotation mark in line {line} is never closed.")
    return True


def _names(line: str, separator: str) -> list[str]:
    return [key(name) for name in next(_cells([line], separator), [])]


def _has_known_names(names: list[str]) -> bool:
    ends = any(name in SOURCES for name in names) and any(name in TARGETS for name in names)
    return ends or any(name.endswith(("smiles", "inchi")) for name in names)


def _as_header(comment: str, below: str, separator: str) -> str | None:
    """The header, if the last comment above a table is one, or only looks like a comment because it starts with #."""
    if _has_known_names(cells := _names(below, separator)):
        return None
    if comment.startswith(f"#{separator}") and separator != " ":
        return f'"#"{comment[1:]}' if len(_names(comment, separator)) >= len(cells) else None
    names = _names(bare := comment.lstrip("#% "), separator)
    return bare if _has_known_names(names) and (len(names) == len(cells) or names[0] == "smiles") else None


def read(text: str) -> Table:
    limits.check(text.count("\n"), ITEMS, "lines")
    declared = re.match(r'"?sep=(.)"?[,;]*\n', text)
    text = text[declared.end() - 1 :] if declared else text
    if re.match(r"\s*\([^()\n]*,[^()\n]*\),?\n", text):  # a Python tuple on each line
        text = re.sub(r"[()']", "", text)
    comments, separator = 0, ""

    def lines() -> Iterator[str]:
        nonlocal comments
        started = False
        for line in io.StringIO(text):
            if line.lstrip().startswith(_COMMENT):
                # Below the top of a CSV file, "#tag" is a value.
                divided = separator in ",;" or (separator == "\t" and "\t" in line)
                if not (started and divided and line[1:2].strip()):
                    comments, line = comments + 1, ""
            started = started or bool(line.strip())
            yield line

    try:
        sample = [line[:10_000] for line in islice(filter(str.strip, lines()), 2 * HEAD)]
        comments, separator = 0, declared[1] if declared else _separator(sample)
        top = re.match(r"(?:\s*+([#%].*)\n)++", text)
        if top and sample and (header := _as_header(top[1], sample[0], separator)):
            text = text[: top.start(1)] + header + text[top.end(1) :]
        if separator == " " and " |" in text:
            text = re.sub(rf'(?<!\S)([^\s"]+{_CX})', r'"\1"', text)
        table = collect(_cells(lines(), separator, _is_quoted(text, separator)), separator)
    except csv.Error as error:
        raise InputError(f"The file is not a table: {error}.") from error
    return replace(table, notes=(f"Comment lines skipped: {comments:,}.",) if comments else ())
