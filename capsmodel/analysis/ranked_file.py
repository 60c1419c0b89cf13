"""The table of a ranking that arrives in parts, which wait on disk until the ranks among them all are known."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from capsmodel.analysis.ranking import Ranking, heading, ranks
from capsmodel.arrays import Array
from capsmodel.atomic import writing
from capsmodel.data.spreadsheet import csv_bytes


class RankedFile:
    """It keeps two numbers for each row in memory."""

    def __init__(self, spill: IO[bytes]) -> None:
        self._spill, self.ranked_by = spill, ""
        self._parts: list[tuple[int, list[str], list[str]]] = []  # bytes, and the names of both kinds of column
        self._keys: list[Array] = []

    def add(self, part: Ranking) -> None:
        size = self._spill.write(csv_bytes(part.table()))
        self._parts.append((size, list(part.given.columns), [*part.results.columns, "ranked by"]))
        self._keys.append(part.keys)
        self.ranked_by = part.ranked_by

    def write(self, file: IO[bytes]) -> None:
        """A part may lack columns: those of overlong rows, or the figures if none of its rows has a verdict."""
        given = list(dict.fromkeys(name for _, names, _ in self._parts for name in names))
        results = max((names for *_, names in self._parts), key=len)
        columns = [*given, *(heading(name, given) for name in results)]
        overall, start = ranks(np.concatenate(self._keys)), 0
        file.write(csv_bytes(pd.DataFrame(columns=columns)))
        self._spill.seek(0)
        for size, own, figures in self._parts:
            names = [*own, *(heading(name, given) for name in figures)]
            content = io.BytesIO(self._spill.read(size))
            table = pd.read_csv(content, header=0, names=names, dtype=str, keep_default_na=False)
            if "rank" in results:
                table[heading("rank", given)] = overall[start : start + len(table)]
            file.write(table.reindex(columns=columns).to_csv(index=False, header=False).encode())
            start += len(table)


@contextmanager
def ranked_file(path: Path) -> Iterator[RankedFile]:
    """`path` is replaced at the end, whole or not at all."""
    with tempfile.TemporaryFile() as spill:
        yield (ranked := RankedFile(spill))
        with writing(path) as file:
            ranked.write(file)
