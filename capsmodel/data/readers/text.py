"""Bytes as text, and text as names and numbers."""

import math
import re
import unicodedata

import chardet

from capsmodel.errors import InputError

# Left to try every encoding, the library can take the punctuation of SMILES or graph6 for a sign of EBCDIC.
_ENCODINGS = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "cp1251",
    "gb18030",
)
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
# Digits and signs may be full-width, and a minus the typographer's.
_WIDE_NUMBER = re.compile(r"(?=\D*\d)[\d .,+<>=eE\u2212\u3000\uff0b-\uff0e\uff1c-\uff1e\uff25\uff45-]+")
_MISSING = re.compile(r"|na|n/a|nan|null|none|[-+]?inf(inity)?|[-?.]|#[a-z/0]+[!?]|#n/a", re.I)


def guess_encoding(content: bytes) -> str:
    """chardet names none for text that starts as a binary format does, or that has a stray control character."""
    return chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)["encoding"] or "utf-8"


def decode(content: bytes, encoding: str | None = None) -> str:
    """The text with plain line ends, and without a code fence that was copied along with it."""
    name = encoding or guess_encoding(content)
    try:
        if len(re.findall(r"[\x00-\x08\x0e-\x19]", content[:4096].decode(name, "replace"))) > 4:
            raise InputError("The file is binary data, not a graph format that CapsLens reads.")
        text = content.decode(name).replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").rstrip("\x1a")
    except LookupError:
        raise InputError(f"There is no text encoding {name!r}. Try utf-8, cp1252 or shift-jis.") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"Line {line} is not {name} text. Name the file's encoding with --encoding.") from error
    if text.startswith("```"):
        text = text.partition("\n")[2].rstrip().removesuffix("```")
    if not text or text.isspace():
        raise InputError("The file is empty.")
    return text


def clean(cell: str) -> str:
    """One spelling for text that looks the same."""
    if cell.isascii():
        return cell.strip().strip("\x00")
    cell = unicodedata.normalize("NFC", cell).strip().strip("\x00\u200b\ufeff")
    return unicodedata.normalize("NFKC", cell).replace("\u2212", "-") if _WIDE_NUMBER.fullmatch(cell) else cell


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
