"""Which reader a file needs. A format is chosen on evidence for it: its own marks in the content, or its extension."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from capsmodel.data.readers import (
    arrays,
    delimited,
    dgcnn,
    dot,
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
from capsmodel.data.readers.archive import suffix
from capsmodel.data.readers.edge_evidence import lists_neighbours
from capsmodel.data.readers.edge_header import SOURCES, TARGETS
from capsmodel.data.readers.options import AmbiguousError, Options
from capsmodel.data.readers.record import Reading
from capsmodel.data.readers.table import SMILES_LIKE, Table
from capsmodel.data.readers.text import decode, guess_encoding
from capsmodel.errors import InputError

PICKLE = "a Python pickle, which can run code and is never opened. Export GraphML, or JSON with edge_index, instead"
# Each is long enough that no text starts with it.
_BINARY = {
    rb"\x89PNG": "an image (PNG), not graph data",
    rb"\xff\xd8\xff": "an image (JPEG), not graph data",
    rb"GIF8[79]a.{0,8}[\0-\x08]": "an image (GIF), not graph data",
    rb"%PDF-\d": "a PDF document, not graph data",
    rb"\xd0\xcf\x11\xe0": "an old Office document. Save it as .xlsx or CSV",
    rb"\x80[\x02-\x05]": PICKLE,
    rb"\x89HDF|PAR1\x15": "HDF5 or Parquet, which is not read. Save it as CSV, JSON or .npz",
    rb"7z\xbc\xaf|Rar!\x1a|BZh\d1AY&|\xfd7zXZ|.{257}ustar *\0": "an archive, but not a zip. Unpack it first",
}
# Text that would otherwise pass for an edge list.
_FOREIGN = {
    r"^p (edge|col|sp|max) \d+ \d+": "DIMACS",
    r"\A\s*dl\s+n\s*=": "UCINET DL",
    r"\Anodedef>": "GDF",
    r"\A\(tlp ": "Tulip",
    r"^LEDA\.GRAPH": "LEDA",
    r"^t # \d+.*\nv ": "gSpan",
    r"^@<TRIPOS>": "MOL2",
    r"^(ATOM  |HETATM)[ \d]{5} ": "PDB",
    r"\Aversion https://git-lfs": "a Git LFS pointer",
}
_XML = r"\s*<(\?xml|!|[\w:]+(\s+[\w:]+\s*=|>\s*<|/>))"
_EDGE_LISTS = (".edgelist", ".edges", ".ncol", ".el")
_MOLECULES = (".smi", ".smiles", ".cxsmiles", ".inchi")
_TABLES = (".csv", ".tsv", ".adjlist", ".sif", *_EDGE_LISTS, *_MOLECULES)


def parse(content: bytes, name: str, options: Options) -> Reading | Table:
    """A table is left as it is, since what it holds may depend on the files beside it."""
    if content.startswith(b"\x93NUMPY"):
        return arrays.read_npy(content, name, options)
    if re.match(rb"MATLAB \d\.\d MAT-file", content):
        return arrays.read_mat(content, options)
    for signature, what in _BINARY.items():
        if re.match(signature, content, re.S):
            raise InputError(f"The file is {what}.")
    if options.encoding is None and re.match(_XML.encode(), content):
        return markup.read(content)
    encoding = options.encoding or guess_encoding(content)
    part = _from_text(decode(content, encoding), suffix(name), options)
    if options.encoding is None and not (content.isascii() or encoding.lower().startswith("utf")):
        return replace(part, notes=(*part.notes, f"The text is not UTF-8, and was read as {encoding}: see --encoding."))
    return part


def _reader(text: str, extension: str, options: Options) -> Callable[[str], Reading] | None:
    """The reader whose marks the text has, or else the one that the extension names."""
    top = text.lstrip()[:100_000]
    first_line = top.partition("\n")[0].strip()
    lone_words = not re.search(r"\S[ \t,;]+\S", top[:10_000]) and not SMILES_LIKE.fullmatch(first_line)
    formats: list[tuple[Callable[[str], Reading], object, tuple[str, ...]]] = [
        (lambda text: markup.read(text.encode(), "utf-8"), re.match(_XML, top), ()),
        (graph6.read, lone_words and graph6.recognises(first_line), (".g6", ".s6", ".d6", ".graph6")),
        (dot.read, dot.START.match(top), (".dot", ".gv")),
        (partial(json_graphs.read, options=options), json_graphs.START.match(top), (".json", ".jsonl", ".cyjs")),
        (matrix_market.read, matrix_market.START.match(top), (".mtx",)),
        (pajek.read, pajek.START.search(top), ()),
        (partial(sdf.read, options=options), sdf.START.search(top), (".sdf", ".mol")),
        (gml.read, gml.START.search(top), (".gml",)),
        (dgcnn.read, dgcnn.recognises(text), ()),
        (edge_data.read, edge_data.START.search(top[:10_000]), ()),
    ]
    marked = [read for read, marks, _ in formats if marks]
    named = [read for read, _, extensions in formats if extension in extensions]
    # graph6 is any run of printable characters, which the marks of JSON can start.
    sure = [read for read in named if read in marked or (read is graph6.read and not re.search(r'[ "\d]', first_line))]
    return next(iter(sure + marked + named), None)


def _from_text(text: str, extension: str, options: Options) -> Reading | Table:
    if read := _reader(text, extension, options):
        if extension not in _TABLES or read in (dgcnn.read, edge_data.read):
            return read(text)
        try:  # a table's cells can hold another format's marks
            if (reading := read(text)).graphs:
                return reading
        except AmbiguousError:
            raise
        except InputError:
            if text.lstrip().startswith(("{", "[{", "[[", "<?xml", "%%")):
                raise
    for pattern, what in _FOREIGN.items():
        if re.search(pattern, text.lstrip()[:10_000], re.M | re.I):
            raise InputError(f"The file is {what}, which is not read. Export GraphML, an edge list, SMILES or SDF.")
    return delimited.read(text)


def read_table(table: Table, name: str, options: Options, nodes: Table | None = None) -> Reading:
    if not table.rows:
        raise InputError("The file is empty but for comments.")
    extension = suffix(name)
    layout = options.layout or {".adjlist": "neighbours", ".sif": "neighbours"}.get(extension)
    if layout == "neighbours" or (layout is None and lists_neighbours(table)):
        return edges.neighbours(table, relation=extension == ".sif")
    named_ends = table.find(SOURCES, TARGETS) is not None
    may_be_molecules = options.smiles or (layout is None and nodes is None and extension not in _EDGE_LISTS)
    if may_be_molecules and (reading := smiles.read(table, options, extension in _MOLECULES)):
        return reading
    may_be_matrix = layout == "matrix" or (layout is None and extension not in _EDGE_LISTS)
    if may_be_matrix and (reading := matrix.read(table, options)):
        return reading
    if layout == "matrix":
        raise InputError("The table is not an adjacency matrix: it needs as many rows of numbers as columns.")
    if layout is None and not named_ends and table.find(("id", "nodeid"), ("label", "name", "element")) is not None:
        raise InputError("The table lists nodes but no edges. Give it together with its edge table.")
    promised = extension in _EDGE_LISTS or nodes is not None
    return edges.read(table, options, nodes, promised)
