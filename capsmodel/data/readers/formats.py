"""Which reader a file needs. The content decides; the name only settles what the content leaves open."""

import re
from pathlib import PurePosixPath

from capsmodel.data.readers import (
    edge_data,
    edges,
    gml,
    graph6,
    json_graphs,
    markup,
    matrix,
    matrix_market,
    pajek,
    sdf,
    smiles,
)
from capsmodel.data.readers import table as tables
from capsmodel.data.readers.edge_header import SOURCES, TARGETS
from capsmodel.data.readers.options import Options
from capsmodel.data.readers.record import Reading
from capsmodel.data.readers.table import SMILES_LIKE, Table
from capsmodel.data.readers.text import decode
from capsmodel.errors import InputError

_BINARY = {
    rb"\x89PNG": "an image (PNG), not graph data",
    rb"\xff\xd8\xff": "an image (JPEG), not graph data",
    rb"GIF8[79]a": "an image (GIF), not graph data",
    rb"%PDF": "a PDF document, not graph data",
    rb"\xd0\xcf\x11\xe0": "an old Office document. Save it as .xlsx or CSV",
    rb"\x80[\x02-\x05]": "a Python pickle, which can run code and is never opened. Export GraphML instead",
    rb"\x93NUMPY|MATLAB \d|\x89HDF|PAR1": "a binary array or table. Save it as CSV or Matrix Market",
    rb"7z\xbc\xaf|Rar!|BZh\d1AY|\xfd7zXZ|.{257}ustar": "an archive that is not a zip. Unpack it, or zip its files",
}
# Text that would otherwise pass for an edge list.
_FOREIGN = {
    r"^[ \t]*(strict )?(di)?graph\b[^\n\[]{0,80}\s*\{": "Graphviz DOT",
    r"^p (edge|col|sp|max) \d+ \d+": "DIMACS",
    r"\A\s*dl\s+n\s*=": "UCINET DL",
    r"\Anodedef>": "GDF",
    r"\A\(tlp ": "Tulip",
    r"^LEDA\.GRAPH": "LEDA",
    r"^t # \d+\nv ": "gSpan",
    r"^@<TRIPOS>": "MOL2",
    r"^(ATOM  |HETATM)[ \d]{5} ": "PDB",
    r"\AInChI=": "InChI",
    r"\Aversion https://git-lfs": "a Git LFS pointer",
}


def suffix(name: str) -> str:
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def parse(content: bytes, name: str, options: Options) -> Reading | Table:
    """A table is left as it is, since what it holds may depend on the files beside it."""
    for signature, what in _BINARY.items():
        if re.match(signature, content, re.S):
            raise InputError(f"The file is {what}.")
    text = decode(content, options.encoding)
    top = text.lstrip()[:100_000]
    first_line = top.partition("\n")[0].strip()
    if re.match(r"<(\?xml|!|[\w:]+(\s+[\w:]+\s*=|>\s*<|/>))", top):
        return markup.read(text)
    if re.match(r'\{\s*["}]|\[\s*[\[{\]]|//.*\s*[\[{]', top) or suffix(name) in (".json", ".cyjs"):
        return json_graphs.read(text, options)
    if matrix_market.START.match(top) or suffix(name) == ".mtx":
        return matrix_market.read(text)
    if pajek.START.search(top):
        return pajek.read(text)
    if sdf.START.search(top) or suffix(name) in (".sdf", ".mol"):
        return sdf.read(text, options)
    if gml.START.search(top):
        return gml.read(text)
    lone_words = not re.search(r"\S[ \t,;]+\S", top[:10_000]) and first_line.casefold() != "smiles"
    unnamed_graph6 = lone_words and graph6.recognises(first_line) and not SMILES_LIKE.fullmatch(first_line)
    if suffix(name) in (".g6", ".s6", ".d6", ".graph6") or (unnamed_graph6 and suffix(name) != ".smi"):
        return graph6.read(text)
    for pattern, what in _FOREIGN.items():
        if re.search(pattern, top[:10_000], re.M | re.I):
            raise InputError(f"The file is {what}, which is not read. Export GraphML, an edge list, SMILES or SDF.")
    if edge_data.START.search(top[:10_000]):
        return edge_data.read(text)
    return tables.from_text(text)


def read_table(table: Table, name: str, options: Options, nodes: Table | None = None) -> Reading:
    if not table.rows:
        raise InputError("The file is empty but for comments.")
    layout = options.layout or {".adjlist": "neighbours", ".sif": "neighbours"}.get(suffix(name))
    if layout == "neighbours" or (layout is None and all(row[0].endswith(":") for row in table.rows)):
        return edges.neighbours(table, skip=int(suffix(name) == ".sif"))  # Cytoscape's SIF names the relation second
    named_ends = table.find(SOURCES, TARGETS) is not None
    may_be_molecules = options.smiles or (layout is None and nodes is None)
    if may_be_molecules and (reading := smiles.read(table, options, suffix(name) in (".smi", ".smiles"))):
        return reading
    may_be_matrix = layout == "matrix" or (layout is None and suffix(name) not in (".edgelist", ".edges", ".ncol"))
    if may_be_matrix and (reading := matrix.read(table, options)):
        return reading
    if layout == "matrix":
        raise InputError("The table is not an adjacency matrix: it needs as many rows of numbers as columns.")
    if layout is None and not named_ends and table.find(("id", "nodeid"), ("label", "name", "element")) is not None:
        raise InputError("The table lists nodes but no edges. Give it together with its edge table.")
    return edges.read(table, options, nodes)
