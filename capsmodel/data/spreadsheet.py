"""Tables as files for a spreadsheet."""

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """CSV that a spreadsheet opens as it is: UTF-8 with a mark, and no cell or heading read as a formula."""
    return table.map(_as_text).rename(columns=_as_text).to_csv(index=False).encode("utf-8-sig")


def _as_text(cell: object) -> object:
    if not isinstance(cell, str) or not cell.lstrip(" ").startswith(_FORMULA_STARTS):
        return cell
    is_number = cell[1:].replace(".", "", 1).isdecimal() and cell[0] in "+-"  # such as the class -1
    return cell if is_number else f"'{cell}"
