"""Excel sheets as tables."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence

from capsmodel import limits
from capsmodel.data.readers.archive import Archive
from capsmodel.data.readers.draft import CELLS
from capsmodel.data.readers.table import Table, collect
from capsmodel.errors import InputError

# A formula with no result stored beside it, which openpyxl would give as an empty cell. Empty text has the type "str".
_UNCOMPUTED = re.compile(
    rb'<c r="(\w+)"(?![^<>]*t="str")[^<>]*>\s*<f[^<>]*(?:/>|>[^<]*</f>)\s*(?:<v ?/>|<v></v>)?\s*</c>'
)


def _texts(rows: Iterable[Sequence[object]]) -> Iterator[list[str]]:
    cells = 0
    for row in rows:
        limits.check(cells := cells + len(row) + 1, CELLS // 10, "cells in one sheet")
        yield ["" if value is None else str(value) for value in row]


def read(content: bytes, archive: Archive) -> dict[str, Table]:
    """Every visible sheet that holds something, by name."""
    import openpyxl

    limits.check(max(map(archive.size, archive.names)), limits.UPLOAD_BYTES, "bytes in one sheet")
    for name in archive.names:
        if name.startswith("xl/worksheets/") and (formula := _UNCOMPUTED.search(archive.read(name))):
            advice = "Open the workbook in a spreadsheet program and save it."
            raise InputError(f"Cell {formula[1].decode()} has a formula that was never computed. {advice}")
    try:
        tables = {}
        for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some writers declare them wrongly
            if sheet.sheet_state == "visible":
                tables[sheet.title] = collect(_texts(sheet.iter_rows(values_only=True)))
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise InputError("The Excel workbook is damaged.") from error
    return {name: table for name, table in tables.items() if table.rows}
