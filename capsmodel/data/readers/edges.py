"""Edge lists and neighbour lists in a table, and the node table that may come with them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from operator import itemgetter

from capsmodel.data.readers.draft import Draft
from capsmodel.data.readers.edge_header import ARROWS, SOURCES, TARGETS, locate
from capsmodel.data.readers.options import Options
from capsmodel.data.readers.record import Reading, Record, each
from capsmodel.data.readers.table import HEAD, TOTALS, Row, Table, cell, column
from capsmodel.data.readers.text import is_missing, key, listed, number, whole
from capsmodel.errors import InputError

NODE_IDS = ("id", "nodeid", "node", "vertex", "vertexid", "name", "sharedname", "key", "index")
GRAPH_IDS = ("graphid", "graph", "graphname", "networkid", "subjectid", "moleculeid", "moleculename", "molid")


def is_node_table(table: Table) -> bool:
    return table.find(SOURCES, TARGETS) is None and table.find(["smiles"]) is None and table.find(NODE_IDS) is not None


def graph_names(table: Table) -> list[str]:
    """The graphs of an edge table that has a column for them."""
    if (start := table.find(SOURCES, TARGETS, GRAPH_IDS)) is None:
        return []
    table = table.below(start)
    return list(_by_graph(table.header(), table.body()))


def neighbours(table: Table, relation: bool = False) -> Reading:
    """Each row is a node and then its neighbours. Cytoscape's SIF names their `relation` in between."""
    draft = Draft()
    for row in table.rows:
        node, others = row[0].removesuffix(":"), [other for other in row[1 + relation :] if other]
        draft.nodes.update((name, {}) for name in (node, *others) if name)
        draft.ends += (end for other in others for end in (node, other))
        if relation:
            draft.edge_columns.setdefault("interaction", []).extend([cell(row, 1)] * len(others))
    return Reading("Neighbour list", (draft.record(),), table.notes)


def _screen(table: Table, ends: tuple[int, int]) -> tuple[Table, list[str]]:
    """The rows that name two nodes, and notes on the others."""
    width, pair = max(ends) + 1, itemgetter(*ends)
    rows = (
        table.rows if min(map(len, table.rows)) >= width else [row + ("",) * (width - len(row)) for row in table.rows]
    )
    names = set(chain.from_iterable(map(pair, rows)))
    words = {name for name in names if not name.isdecimal() and number(name) is None}
    numbered = 2 * len(words) < len(names)
    absent = {name for name in words if not name or (is_missing(name) and (numbered or name[0] == "#"))}
    if key(rows[-1][0]) in TOTALS and not any(rows[-1][0] in row for row in rows[:-1]):
        absent.add(rows[-1][0])
    skipped = [str(n) for n, row in zip(table.numbers, rows, strict=True) if absent & set(pair(row))] if absent else []
    notes = [f"Skipped for want of a source or a target: row {listed(skipped)}."] if skipped else []
    if numbered and 0 < len(words - absent) < 4:
        notes.append(f"Most nodes are numbers, but not {listed([repr(word) for word in sorted(words - absent)])}.")
    # Those that differ in case or spaces alone are found among the graphs of every format, by `oddities`.
    spellings = Counter(map(key, {" ".join(word.casefold().split()) for word in words - absent}))
    if alike := sorted((word for word in sorted(words - absent) if spellings[key(word)] > 1), key=key):
        notes.append(f"These names look alike but are separate nodes: {listed([repr(word) for word in alike], 6)}.")
    table = replace(table, rows=rows)
    return table.keeping([absent.isdisjoint(pair(row)) for row in rows]) if absent else table, notes


def _by_graph(header: Row, table: Table) -> dict[str, Table]:
    if (position := column(header, GRAPH_IDS)) is None:
        return {"": table}
    graphs = defaultdict(list)
    for index, row in enumerate(table.rows):
        graphs[whole(cell(row, position))].append(index)
    rows, numbers = table.rows, table.numbers
    return {name: Table([rows[k] for k in own], [numbers[k] for k in own]) for name, own in graphs.items()}


def _names(table: Table, ends: tuple[int, int]) -> Row:
    """What the columns of a table without a header are called. A number after the ends is the weight."""
    names = [f"column {k + 1}" for k in range(min(HEAD, max(map(len, table.rows), default=0)))]
    after = [text for row in table.rows[:HEAD] if (text := cell(row, ends[1] + 1))]
    if after and 2 * sum(number(text) is not None for text in after) >= len(after):
        names[ends[1] + 1] = "weight"
    # The arrow of "a -> b" is no label.
    return tuple("" if cell(table.rows[0], k) in ARROWS else name for k, name in enumerate(names))


def _add_edges(draft: Draft, header: Row, rows: Sequence[Row], ends: tuple[int, int]) -> None:
    draft.ends = list(chain.from_iterable(map(itemgetter(*ends), rows)))
    if respelled := {end: spelled for end in set(draft.ends) if (spelled := whole(end)) != end}:
        draft.ends = [respelled.get(end, end) for end in draft.ends]
    for position, name in enumerate(header):
        if position in ends:
            continue
        values = [cell(row, position) for row in rows]
        kinds = {text: ARROWS.get(text.lower()) for text in set(values) if text}
        if kinds and None not in kinds.values():  # Gephi's column Type, or the arrow itself
            draft.exceptions = {k: bool(kinds[text]) for k, text in enumerate(values) if text}
        elif name:
            draft.edge_columns[name] = values


def _add_nodes(draft: Draft, header: Row, rows: Sequence[Row]) -> None:
    """The id column is the one that holds most of the names that the edges use."""
    used = set(draft.ends)
    places = [k for name in (*NODE_IDS, "label") if (k := column(header, [name])) is not None]
    position = max(places, key=lambda k: len(used & {whole(cell(row, k)) for row in rows}))
    for row in rows:
        if name := whole(cell(row, position)):
            draft.node(name, {text: cell(row, k) for k, text in enumerate(header) if k != position})
    if used and used.isdisjoint(draft.nodes):
        raise InputError("The node table has none of the nodes that the edge table names.")


def read(table: Table, options: Options, nodes: Table | None = None, promised: bool = False) -> Reading:
    table, header, ends = locate(table, options, promised)
    if not table.rows:
        raise InputError("The table has a header but no edges.")
    table, notes = _screen(table, ends)
    if not table.rows:
        raise InputError("No row of the table has both a source and a target.")
    if header:
        notes.insert(0, f"Edges run between the columns {header[ends[0]]!r} and {header[ends[1]]!r}.")
    elif ends != (0, 1):
        notes.insert(0, f"Edges run between columns {ends[0] + 1} and {ends[1] + 1}.")
    node_header: Row = ()
    node_rows = {}
    if nodes is not None:
        nodes = nodes.below(nodes.find(NODE_IDS) or 0)
        node_header = nodes.header()
        node_rows = {name: part.rows for name, part in _by_graph(node_header, nodes.body()).items()}
    graphs, names_of_columns = _by_graph(header, table), header or _names(table, ends)

    def one(name: str) -> Record:
        own = graphs.get(name, Table((), ()))
        rows = own.rows
        described = [(header, rows), (node_header, node_rows.get(name, ()))] if name else []
        constant = {h: {cell(row, k) for row in body} for head, body in described for k, h in enumerate(head)}
        draft = Draft(name, {h: values.pop() for h, values in constant.items() if len(values) == 1})
        _add_edges(draft, names_of_columns, rows, ends)
        if node_rows:
            _add_nodes(draft, node_header, node_rows.get(name, node_rows.get("", ())))
        return draft.record(own.numbers, headed=bool(header))

    names = [*graphs, *(name for name in node_rows if name and name not in graphs)]
    if "" in graphs and len(names) > 1 and len(graphs) == 1:
        raise InputError("The node table has a column for the graph, and the edge table needs one too.")
    reading = Reading(
        "Edge list", each(((f"graph {name}".strip(), name) for name in names), one), (*table.notes, *notes)
    )
    return reading if nodes is None else replace(reading, format="Edge table with node table")
