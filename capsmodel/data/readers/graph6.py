"""graph6, sparse6 and digraph6: one graph a line."""

import re

import numpy as np

from capsmodel import limits
from capsmodel.data.readers.draft import from_pairs
from capsmodel.data.readers.record import Links, Reading, Record, each
from capsmodel.errors import InputError

_LINE = re.compile(r"(?:>>\w+6<<)?([:&]?)(~~[?-~]{6}|~[?-~]{3}|[?-}])([?-~]*)")


def _split(line: str) -> tuple[str, int, str] | None:
    """The sign of the dialect, the node count and the edge data, if they fit together."""
    if not (match := _LINE.fullmatch(line)):
        return None
    sign, size, data = match.groups()
    digits = size[{1: 0, 4: 1, 8: 2}[len(size)] :]
    nodes = sum((ord(digit) - 63) << 6 * place for place, digit in enumerate(reversed(digits)))
    bits = nodes * nodes if sign else nodes * (nodes - 1) // 2
    if sign != ":" and (len(data) != (bits + 5) // 6 or (data and (ord(data[-1]) - 63) % 2 ** (-bits % 6))):
        return None  # the last character is padded with zeros
    return sign, nodes, data


def recognises(line: str) -> bool:
    return line.startswith(">>") or _split(line) is not None


def _graph(line: str) -> Record:
    if (parts := _split(line)) is None:
        raise InputError("The line is not graph6: it has a foreign character or the wrong length.")
    sign, nodes, data = parts
    limits.check(nodes, limits.NODES, "nodes in one graph")
    if sign == ":":
        import networkx as nx

        limits.check(len(data) * 6 // (nodes.bit_length() + 1) - nodes, limits.EDGES, "edges in one graph")
        ends = np.array(list(nx.from_sparse6_bytes(line.encode()).edges()), np.int64).reshape(-1, 2)
        return from_pairs(nodes, Links(ends, mutual=True), {})
    # networkx visits every pair of nodes in Python.
    sixes = np.frombuffer(data.encode(), np.uint8) - 63
    limits.check(int(np.bitwise_count(sixes).sum()) // (2 if sign else 1), limits.EDGES, "edges in one graph")
    filled = np.flatnonzero(sixes)
    byte, bit = np.nonzero(np.unpackbits(sixes[filled, None], axis=1)[:, 2:])
    position = 6 * filled[byte] + bit
    if sign:
        return from_pairs(nodes, np.column_stack(np.divmod(position, max(nodes, 1))), {}, directed=True)
    column = ((1 + np.sqrt(1 + 8 * position)) // 2).astype(np.int64)
    ends = np.column_stack([position - column * (column - 1) // 2, column])
    return from_pairs(nodes, Links(ends, mutual=True), {})


def read(text: str) -> Reading:
    limits.check(text.strip().count("\n") + 1, limits.GRAPHS, "graphs")
    lines = ((f"line {number}", line.strip()) for number, line in enumerate(text.split("\n"), 1) if line.strip())
    return Reading("graph6", each(lines, _graph))
