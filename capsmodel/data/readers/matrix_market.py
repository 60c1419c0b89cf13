"""Matrix Market, coordinate or array, with the loose banners of the Network Repository."""

import io
import re

import numpy as np
import scipy  # which loads its parts on first use

from capsmodel import limits
from capsmodel.data.readers.draft import from_arcs
from capsmodel.data.readers.record import Reading
from capsmodel.errors import InputError

START = re.compile(r"\s*%+ ?MatrixMarket", re.I)
_NO_NUMBER = re.compile(r"(?<!\S)(?![-+]?(?:\d++\.?\d*+|\.\d++)(?:[dDeE][-+]?\d++)?(?!\S))\S+", re.ASCII)


def read(text: str) -> Reading:
    banner, _, rest = text.strip().partition("\n")
    kind = START.sub("", banner).lower().split() if START.match(banner) else ["matrix", "coordinate", "real", "general"]
    body = re.sub(r"^[ \t]*(%.*)?\n", "", (rest if START.match(banner) else text) + "\n", flags=re.M)
    if not (sizes := re.match(r"[ \t]*(\d{1,18})[ \t]+(\d{1,18})(?:[ \t]+(\d{1,18}))?[ \t]*\n", body)):
        raise InputError("The Matrix Market file lacks the line with its numbers of rows, columns and entries.")
    nodes, columns = int(sizes[1]), int(sizes[2])
    if nodes != columns or not nodes:
        raise InputError(f"An adjacency matrix must be square, and this one is {nodes:,} by {columns:,}.")
    limits.check(nodes, limits.NODES, "nodes in one graph")
    entries = int(sizes[3] or nodes * (nodes - 1) // 2)
    limits.check(entries // (2 if "general" in kind else 1) if sizes[3] else 0, limits.EDGES, "edges in one graph")
    if entries > body.count("\n"):  # before scipy makes room for them
        raise InputError(f"The Matrix Market file is cut short: it promises {entries:,} entries.")
    if odd := _NO_NUMBER.search(body):
        raise InputError(f"The Matrix Market file has an entry that is not a number: {odd[0][:30]!r}.")
    # scipy takes no Fortran exponents or plus signs, and passes over what the banner does not announce.
    body = re.sub(r"(?<!\S)\+", "", body.translate(str.maketrans("dD", "ee")))
    valued = len(body[sizes.end() :].partition("\n")[0].split()) > 2
    kind = ["real" if word == "integer" or (word == "pattern" and valued) else word for word in kind]
    try:
        matrix = scipy.sparse.coo_array(
            scipy.io.mmread(io.StringIO(f"%%MatrixMarket {' '.join(kind)}\n{body}"), spmatrix=False)
        )
    except (ValueError, OverflowError) as error:
        raise InputError(f"The Matrix Market file is malformed: {error}") from error
    present = matrix.data != 0
    changes = {"Stored zeros read as no edge: {:,}.": int((~present).sum())}
    ids = tuple(map(str, range(1, nodes + 1)))
    ends, weights = np.column_stack(matrix.coords)[present], matrix.data[present]
    weights = np.abs(weights) if np.iscomplexobj(weights) else weights
    return Reading("Matrix Market", (from_arcs(nodes, ends, weights, changes=changes, ids=ids),))
