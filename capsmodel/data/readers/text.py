"""Bytes as text, and text as names and numbers."""

import math
import re
import unicodedata

import chardet

from capsmodel.errors import InputError

# Left to try every encoding, the library can take the punctuation of SMILES or graph6 for a sign of EBCDIC.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1251", "gb18030")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_MISSING = re.compile(r"|na|n/a|nan|null|none|[-+]?inf(inity)?|[-?.]|#[a-z/0]+[!?]|#n/a", re.I)


def decode(content: bytes, encoding: str | None = None) -> str:
    """The text with plain line ends, and without a code fence that was copied along with it."""
    name = encoding or chardet.detect(content, include_encodings=ENCODINGS, max_bytes=len(content) + 1)["encoding"]
    try:
        text = content.decode(name or "latin-1").replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
    except LookupError:
        raise InputError(f"There is no text encoding {name!r}. Try utf-8, cp1252 or shift-jis.") from None
    except UnicodeError as error:
        raise InputError(f"The file is not {name} text ({error}). Name its encoding with --encoding.") from error
    if name is None or len(re.findall(r"[\x00-\x08\x0e-\x19]", text[:4096])) > 4:
        raise InputError("The file is binary data, not a graph format that CapsLens reads.")
    if text.startswith("```"):
        text = text.partition("\n")[2].rstrip().removesuffix("```")
    if not text or text.isspace():
        raise InputError("The file is empty.")
    return text


def clean(cell: str) -> str:
    """One spelling for text that looks the same."""
    return (cell if cell.isascii() else unicodedata.normalize("NFC", cell)).strip().strip("\x00\u200b\ufeff")


def key(name: str) -> str:
    """A column name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def number(cell: str) -> float | None:
    """The finite number in a cell, with a decimal point or comma."""
    if len(cell) > 40 or not _NUMBER.fullmatch(cell):
        return None
    value = float(cell.replace(",", "."))
    return value if math.isfinite(value) else None


def whole(cell: str) -> str:
    """12 for 12.0 and 1.2e+01, as programs write whole numbers. Any other text stays as it is."""
    if not re.fullmatch(r"-?\d+([.,]0+|(\.\d+)?[eE][-+]\d+)", cell) or (value := number(cell)) is None:
        return cell
    return str(int(value)) if value.is_integer() and abs(value) < 2**53 else cell


def is_missing(cell: str) -> bool:
    """Whether the cell is one of the ways in which spreadsheets and R write "no value"."""
    return _MISSING.fullmatch(cell) is not None


def listed(items: list[str], most: int = 5) -> str:
    return ", ".join(item[:40] for item in items[:most]) + (f" and {len(items) - most:,} more" * (len(items) > most))
