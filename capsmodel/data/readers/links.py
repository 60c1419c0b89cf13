"""What becomes of the edges that a file lists: their weight, label, attributes and direction, and the cut by weight."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from capsmodel import progress
from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.data.readers import link_columns
from capsmodel.data.readers.draft import REPEATS
from capsmodel.data.readers.link_columns import Roles, numbers
from capsmodel.data.readers.options import Options
from capsmodel.data.readers.record import Links, Reading, Record
from capsmodel.data.readers.text import listed, whole
from capsmodel.errors import InputError

UNWEIGHTED, CUT = "Edges without a weight, which count as 1: {:,}.", "Edges cut for their weight: {:,}."


def _weights(links: Links, name: str, ids: Sequence[str]) -> tuple[Array, int]:
    """The weights, and how many edges have none. In a table with a header that is a fault; elsewhere it means 1."""
    texts, values = links.columns[name], numbers(links.columns[name])
    gaps = np.flatnonzero(np.isnan(values))
    for edge in gaps.tolist():
        if (text := str(texts[edge])) or links.headed:
            source, target = (ids[end] for end in links.ends[edge])
            where = f"the edge from {source} to {target}" if links.rows is None else f"row {links.rows[edge]}"
            fault = f"is not a number: {text[:40]!r}" if text else "is empty"
            raise InputError(f"The weight of {where}, in the column {name!r}, {fault}. Mend it, or give --weight none.")
    if not isinstance(texts, np.ndarray):
        commas = [text for text in texts if "," in text]
        if 0 < len(commas) < len(texts) and all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text) for text in commas):
            raise InputError(
                f"In {name!r}, the comma of {commas[0]} could mark decimals or thousands. Save it without."
            )
    return np.nan_to_num(values, nan=1), len(gaps)


def _with_roles(graph: Graph, links: Links, roles: Roles, directed: bool) -> tuple[Graph, Mapping[str, int]]:
    weight, label = (next(filter(links.columns.__contains__, names), None) for names in (roles.weights, roles.labels))
    attributes = roles.attributes if all(name in links.columns for name in roles.attributes) else ()
    if not (directed or weight or label or attributes):
        return graph, {}
    listing = np.arange(len(links.ends))
    mutual = listing[np.broadcast_to(links.mutual, len(listing))] if directed else listing[:0]
    listing, ends = np.concatenate([listing, mutual]), np.concatenate([links.ends, links.ends[mutual, ::-1]])
    weights, gaps = _weights(links, weight, graph.node_ids) if weight else (None, 0)
    values = np.column_stack([numbers(links.columns[name]) for name in attributes]) if attributes else None
    spelled = {text: whole(str(text)) for text in set(links.columns[label])} if label else {}
    built = Graph.from_pairs(
        graph.num_nodes,
        ends,
        [spelled[links.columns[label][edge]] for edge in listing.tolist()] if label else None,
        weights=None if weights is None else weights[listing],
        edge_attributes=None if values is None or np.isnan(values).any() else values[listing],
        directed=directed,
    )
    changes = {UNWEIGHTED: gaps}
    if built.arcs is not None and not len(mutual):  # opposite edges are no repeats
        changes[REPEATS] = int((ends[:, 0] != ends[:, 1]).sum() - built.arcs.sum())
    details = {name: getattr(built, name) for name in ("edge_labels", "weights", "edge_attributes", "arcs")}
    return replace(graph, **{name: value for name, value in details.items() if value is not None}), changes


def cut(graph: Graph, min_weight: float | None, strongest: float | None) -> Graph:
    """The graph with its strong edges only, whatever their sign. Edges that tie with the weakest one kept stay too."""
    if graph.weights is None or not graph.num_edges or (min_weight is None and strongest is None):
        return graph
    strength, least = np.abs(graph.weights), np.float32(min_weight or 0)
    if strongest is not None:
        ranked = np.sort(strength[:, 0] if graph.arcs is None else strength[graph.arcs])
        least = max(least, ranked[-max(1, round(strongest * len(ranked)))])
    kept = strength >= least
    if graph.arcs is not None:
        kept &= graph.arcs
        graph = replace(graph, arcs=kept, weights=graph.weights * kept)
    return graph.with_edges(np.flatnonzero(kept.any(axis=1)))


def apply(reading: Reading, options: Options) -> Reading:
    """Give the graphs what the file says of their edges. Molecules and TU sets bring their own."""
    listings = [record.links for record in reading.records if record.links is not None]
    roles = link_columns.choose(listings, options)

    def finish(record: Record) -> Record:
        if (graph := record.graph) is None or record.links is None:
            return record
        try:
            graph, changes = _with_roles(graph, record.links, roles, options.directed)
        except InputError as error:
            return replace(record, graph=None, error=str(error), links=None, columns={}, changes={})
        if roles.weights and graph.weights is None:
            ways = np.ones((graph.num_edges, 2), bool) if graph.arcs is None else graph.arcs
            graph, changes = replace(graph, weights=ways.astype(np.float32)), {**changes, UNWEIGHTED: graph.num_edges}
        if roles.attributes and not graph.num_edges:
            graph = replace(graph, edge_attributes=np.zeros((0, len(roles.attributes)), np.float32))
        kept = cut(graph, options.min_weight, options.strongest)
        changes = {**record.changes, **changes, CUT: graph.num_edges - kept.num_edges}
        changes[REPEATS] = min(changes[REPEATS], record.changes[REPEATS])
        return replace(record, graph=kept, links=None, changes=changes)

    if not roles.weights and options.precedent is None and (options.min_weight or options.strongest):
        raise InputError("The edges have no weights to cut by. Name their column with --weight.")
    recipe = replace(
        reading.recipe,
        weight=next(iter(roles.weights), None),
        edge_label=next(iter(roles.labels), None),
        edge_attributes=reading.recipe.edge_attributes or roles.attributes,
        directed=options.directed,
        min_weight=options.min_weight,
        strongest=options.strongest,
    )
    records = tuple(map(finish, progress.track(reading.records, "Reading edges")))
    return replace(
        reading,
        records=records,
        notes=(*reading.notes, *_notes(records, roles, options)),
        recipe=recipe,
        weight_choices=roles.numeric,
        orientable=reading.orientable
        or any(record.directed or (record.links and record.links.oriented) for record in reading.records),
    )


def _notes(records: Sequence[Record], roles: Roles, options: Options) -> list[str]:
    def quoted(names: Sequence[str]) -> str:
        return listed([repr(name) for name in names], 8)

    said = {
        "The edges have weights." if roles.weights == ("weight",) else "Edge weights come from {}.": roles.weights,
        "Edge labels come from {}.": roles.labels,
        "Edge attributes kept: {}.": roles.attributes,
        "Edge attributes not used: {}.": roles.unused,
    }
    notes = [sentence.format(quoted(names)) for sentence, names in said.items() if names]
    graphs = [record.graph for record in records if record.graph is not None]
    if any(graph.arcs is not None for graph in graphs):
        notes.append("Edges keep their direction.")
    elif any(record.directed for record in records):
        why = ", like the dataset's." if options.precedent else ": --directed keeps their direction."
        notes.append(f"The file's edges are directed, and were read as undirected{why}")
    complete = all(2 * graph.num_edges == graph.num_nodes * (graph.num_nodes - 1) > 6 for graph in graphs)
    if roles.weights and complete and not options.precedent:
        notes.append("Every pair of nodes is joined: --min-weight or --strongest drops the weak edges.")
    return notes
