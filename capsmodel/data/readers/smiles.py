"""Molecules as SMILES, CXSMILES or InChI: a line each, or a column of a table."""

from dataclasses import replace
from itertools import takewhile

from capsmodel import limits, progress
from capsmodel.data.graph import Graph
from capsmodel.data.readers.edge_header import SOURCES, TARGETS
from capsmodel.data.readers.options import AmbiguousError, Options
from capsmodel.data.readers.record import Reading, Record
from capsmodel.data.readers.table import HEAD, SMILES_LIKE, Row, Table, cell, column
from capsmodel.data.readers.text import key, number
from capsmodel.errors import InputError

_STRUCTURES = ("structure", "molecule", "molecules", "mol", "smi", "smile", "compound", "drug", "ligand")
_NAMES = ("name", "compoundname", "moleculename", "title", "id", "compoundid", "moleculeid", "molid", "compound")


def _is_smiles(text: str) -> bool:
    if text.startswith("InChI="):
        return True
    if not SMILES_LIKE.fullmatch(text.partition(" |")[0]) or (text.isalpha() and text.islower()):  # such as "bob"
        return False
    from capsmodel.data.molecules import parse_smiles  # an edge list seldom gets this far

    return parse_smiles(text) is not None


def _molecule(text: str, name: str, options: Options) -> Graph:
    from rdkit import Chem, rdBase

    from capsmodel.data import molecules

    if not text.startswith("InChI="):
        return molecules.from_smiles(text, name, options.cleaning)
    limits.check(len(text), 20 * molecules.ATOMS, "characters in one InChI")
    with rdBase.BlockLogs():
        molecule = Chem.MolFromInchi(text, logLevel=None) if text.isascii() else None
    if molecule is None:
        raise InputError(f"{text[:60]!r} is not a valid InChI.")
    return molecules.from_molecule(molecule, name, options.cleaning)


def _by_name(table: Table, wanted: str | None, notation: str) -> tuple[int, int] | None:
    """The header's row and the column that it names for this notation."""
    above = takewhile(lambda row: not any(len(text) > 2 and _is_smiles(text) for text in row), table.rows[:HEAD])
    found = [
        (key(name) == notation, len(row), -start, name)
        for start, row in enumerate(table.rows[:HEAD] if wanted else above)
        for name in row
        if (key(name) == key(wanted) if wanted else notation in key(name) and not key(name).endswith("key"))
    ]
    if not found:
        if wanted:
            raise InputError(f"The table has no column {wanted!r}.")
        return None
    best = max(found)  # a title that mentions SMILES is narrower than the header
    names, start = [entry[3] for entry in found if entry[:3] == best[:3]], -best[2]
    if len(names) > 1 and not all(key(name).startswith(("canonical", "isomeric", "connectivity")) for name in names):
        raise AmbiguousError("Several columns hold SMILES.", "smiles", {name: name for name in names})
    row = table.rows[start]
    return start, row.index(names[0]) + table.below(start).has_row_numbers()


def _by_content(table: Table, certain: bool) -> tuple[int, int] | None:
    """The first row and the column that hold SMILES. Nodes called B, C and N are no molecules."""
    head = table.rows[: 2 * HEAD]
    for position in range(min(HEAD, max(map(len, head)))):
        values = [cell(row, position) for row in head]
        valid = [value for value in values if _is_smiles(value)]
        others = {text for row in head for k, text in enumerate(row[:3]) if k != position}
        lone_named = len(head) == 1 and position == 0 and len(cell(head[0], 1)) > 2
        long = lone_named or any(len(value) > 2 for value in valid)
        likely = long and 2 * len(valid) >= len(values) and len(others & set(valid)) <= len(valid) // 4
        if valid and (certain or likely):
            return values.index(valid[0]), position
    return None


def read(table: Table, options: Options, certain: bool) -> Reading | None:
    """None for a table without molecules. `certain` says that the file's name promises them."""
    if len(table.rows) == 1 and all(len(text) > 2 and _is_smiles(text) for text in table.rows[0]):
        table = replace(table, rows=[(text,) for text in table.rows[0]], numbers=[*table.numbers] * len(table.rows[0]))
    certain = certain or all(len(row) == 1 for row in table.rows[:HEAD])
    headed = True
    if (found := _by_name(table, options.smiles, "smiles")) is None:
        if table.find(SOURCES, TARGETS) is not None:
            return None
        found = _by_name(table, None, "inchi")
    if found is None:
        if (found := _by_content(table, certain)) is None:
            if not (certain and SMILES_LIKE.match(table.rows[0][0])):
                return None
            found = 0, 0
        # Above the first molecule stands a header, or a molecule with a mistake.
        above, first = table.rows[found[0] - 1], table.rows[found[0]]
        titled = any(number(a) is None and number(b) is not None for a, b in zip(above, first, strict=False) if a)
        headed = found[0] > 0 and (titled or key(cell(above, found[1])) in _STRUCTURES)
        found = (found[0] - 1 if headed else 0), found[1]
    table, position = table.below(found[0]), found[1]
    rows, numbers = table.rows[headed:], table.numbers[headed:]
    limits.check(len(rows), limits.GRAPHS, "graphs")
    if not rows:
        raise InputError("The table has a header but no molecules.")
    header = table.header() if headed else _made_up_header(table, position)
    name = column(tuple(text * (k != position) for k, text in enumerate(header)), _NAMES)
    name = next((k for k, text in enumerate(header) if key(text).endswith("id")), None) if name is None else name

    def one(row: Row, line: int) -> Record:
        if table.spaced and len(row) > len(header):  # the spaces were part of the name
            at = len(header) - 1 if name is None else name
            end = at + len(row) - len(header) + 1
            row = (*row[:at], " ".join(row[at:end]), *row[end:])
        fields = {text: cell(row, k) for k, text in enumerate(header) if k < max(len(row), len(table.rows[0]))}
        record = Record(None, place=f"row {line}", fields=fields)
        if len(row) > len(header):
            extra = {f"column {k + 1}": row[k] for k in range(len(header), len(row))}
            return replace(record, fields=fields | extra, error="The row has more cells than the header.")
        try:
            text = cell(row, position)
            return replace(record, graph=_molecule(text, cell(row, name) or text, options))
        except InputError as error:
            return replace(record, error=str(error))

    notes = (*table.notes, f"Molecules are in the column {header[position]!r}.") if headed else table.notes
    kind = "InChI" if cell(rows[0], position).startswith("InChI=") else "SMILES"
    return Reading(kind, tuple(map(one, progress.track(rows, "Reading molecules"), numbers)), notes)


def _made_up_header(table: Table, position: int) -> Row:
    width = max(map(len, table.rows))
    if table.spaced and position == 0:  # all that follows is the name, but for a number at the end of every line
        valued = all(len(row) > 2 and number(row[-1]) is not None for row in table.rows) and len(table.rows) > 1
        width = min(width, 2 + valued)
    names = [f"column {k + 1}" for k in range(width)]
    names[position] = "smiles"
    other = int(position == 0)
    if width > 1 and 2 * len({cell(row, other) for row in table.rows}) > len(table.rows):  # else it is a class
        names[other] = "name"
    return tuple(names)
