"""Tables as files for a spreadsheet."""

import re

import pandas as pd

_FORMULA = re.compile(r"[\t\r]|\s*[-=+@\uff0b\uff0d\uff1d\uff20]")  # the signs may be full-width
_SIGNED_NUMBER = re.compile(r" *[-+][.,]?\d[\d.,]*([eE][-+]?\d+)?%? *", re.ASCII)


def csv_bytes(table: pd.DataFrame) -> bytes:
    """CSV that a spreadsheet opens as it is: UTF-8 with a mark, and no cell or heading read as a formula."""
    return table.map(_as_text).rename(columns=_as_text).to_csv(index=False).encode("utf-8-sig")


def _as_text(cell: object) -> object:
    formula = isinstance(cell, str) and _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell)
    return f"'{cell}" if formula else cell
