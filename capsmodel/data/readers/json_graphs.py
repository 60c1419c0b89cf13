"""Graphs in JSON: node-link and its relatives, Cytoscape, and the layout of the CapsGNN port."""

import json
import re
from typing import Any

from capsmodel import limits
from capsmodel.data.readers import edge_index
from capsmodel.data.readers.draft import ITEMS, Draft, check_totals
from capsmodel.data.readers.options import AmbiguousError, Options
from capsmodel.data.readers.record import Reading, Record, each, numbered
from capsmodel.data.readers.text import listed, whole
from capsmodel.errors import InputError

START = re.compile(r'\{\s*["}]|\[\s*[\[{\]]|//.*\s*[\[{]')
_EDGE_KEYS = ("links", "edges", "adjacency")
_GRAPH_KEYS = {"nodes", "elements", "edge_index", *_EDGE_KEYS}


def _documents(text: str) -> list[Any]:
    """The document, or one for each line of JSON Lines."""
    limits.check(text.count("[") + text.count("{"), ITEMS, "JSON lists and objects")
    decoder, documents, position = json.JSONDecoder(), [], 0
    try:
        while position < len(text):
            document, position = decoder.raw_decode(text, position)
            documents.append(document)
            limits.check(len(documents), limits.GRAPHS, "graphs")
            while text[position : position + 1].isspace():
                position += 1
    except RecursionError:
        raise InputError("The JSON is nested too deeply to be a graph.") from None
    except json.JSONDecodeError as error:
        cut = error.pos >= len(text) or error.msg.startswith("Unterminated")
        cause = "incomplete (cut short)" if cut else f"malformed ({error.msg})"
        raise InputError(f"The JSON is {cause} at line {error.lineno}, column {error.colno}.") from error
    except InputError:
        raise
    except ValueError as error:
        raise InputError("The JSON has a number that is too long to read.") from error
    return documents


def _id(value: Any) -> str | None:
    if isinstance(value, dict):  # D3 replaces the ends of a link by the nodes themselves
        value = value.get("id", value.get("name", value.get("index")))
    return None if value is None else whole(str(value)) if isinstance(value, float) else str(value)


def _flat(item: dict[str, Any]) -> dict[str, Any]:
    """The values of a node or an edge, wherever its writer keeps them."""
    if isinstance(item.get("data"), dict) and not item.keys() & {"id", "source"}:  # Cytoscape: the rest is display
        return item["data"] | ({"classes": item["classes"]} if item.get("classes") else {})
    inner = (item.get(name) for name in ("data", "attributes", "metadata", "properties"))
    return {name: value for values in (*inner, item) if isinstance(values, dict) for name, value in values.items()}


def _is_graph(value: Any) -> bool:
    return isinstance(value, dict) and any(isinstance(value.get(name), list | dict) for name in _GRAPH_KEYS)


def _is_element(value: Any) -> bool:
    """Whether this is one node or edge, and not a graph."""
    if isinstance(value, list):
        return bool(value) and not isinstance(value[0], list | dict)
    return isinstance(value, dict) and not _is_graph(value) and bool(_flat(value).keys() & {"id", "source", "from"})


def _graphs(value: Any) -> list[Any]:
    if _is_graph(value) or (isinstance(value, list) and value and _is_element(value[0])):
        return [value]
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        return []
    if (inner := value.get("graphs", value.get("graph"))) is not None:
        graphs = _graphs(inner) if isinstance(inner, dict) and not _is_graph(inner) else inner
        if not isinstance(graphs, list):
            return [graphs]
        # Lists beside the graphs, and as long, say something of each.
        beside = {k: v for k, v in value.items() if isinstance(v, list) and v is not inner and len(v) == len(graphs)}
        items = ({"edges": graph} if isinstance(graph, list) else graph for graph in graphs)
        return [{k: v[n] for k, v in beside.items()} | g if isinstance(g, dict) else g for n, g in enumerate(items)]
    if value and all(isinstance(part, list) and part and _is_graph(part[0]) for part in value.values()):
        return [{"set": name} | graph if _is_graph(graph) else graph for name, part in value.items() for graph in part]
    if value and all(isinstance(row, list | dict) and all(str(end) in value for end in row) for row in value.values()):
        edges = [{"source": node, "target": end} for node, row in value.items() for end in row]
        return [{"nodes": list(value), "edges": edges}]  # each node with its neighbours
    named = {name: {"edges": item} if isinstance(item, list) else item for name, item in value.items()}
    return [{"name": name} | graph for name, graph in named.items() if _is_graph(graph)]


def _parts(graph: Any) -> tuple[dict[str, Any], list[Any], list[Any]]:
    """What is said of the graph, its nodes and its edges."""
    whole_graph = graph if isinstance(graph, dict) else {"elements": graph}
    fields = _flat({**whole_graph, "properties": whole_graph.get("graph")})
    inner = whole_graph.get("elements", whole_graph)
    if isinstance(inner, list):
        nodes: Any = [item for item in inner if isinstance(item, dict) and not _flat(item).keys() & {"source", "from"}]
        are_nodes = set(map(id, nodes))
        return fields, nodes, [item for item in inner if id(item) not in are_nodes]
    nodes = inner.get("nodes") or []
    if isinstance(nodes, dict):
        nodes = [{**(item if isinstance(item, dict) else {"label": item}), "id": name} for name, item in nodes.items()]
    edges = inner.get("links") or inner.get("edges") or []
    if "adjacency" in inner:  # networkx's adjacency_data
        rows = zip(nodes, inner["adjacency"], strict=True)
        edges = [{**edge, "source": node["id"], "target": edge["id"]} for node, row in rows for edge in row]
    elif not inner.keys() & set(_EDGE_KEYS) and "elements" not in whole_graph:
        raise InputError('The JSON has "nodes" but neither "links" nor "edges".')
    return fields, nodes, list(edges.values()) if isinstance(edges, dict) else edges


def _graph(graph: Any, options: Options) -> Record:
    fields, nodes, edges = _parts(graph)
    check_totals(1, len(nodes), len(edges))
    directed = fields.get("directed") if isinstance(fields.get("directed"), bool) else None
    fields = {k: v[0] if k in ("y", "target") and isinstance(v, list) and len(v) == 1 else v for k, v in fields.items()}
    draft = Draft(fields={k: v for k, v in fields.items() if not isinstance(v, list)}, directed=directed)
    if edges and all(isinstance(edge, list) and len(edge) == len(edges) > 2 for edge in edges) and not nodes:
        if options.layout is None:
            answers = {"An edge list": "edges", "An adjacency matrix": "matrix"}
            raise AmbiguousError("The lists could be an edge list or an adjacency matrix.", "layout", answers)
        if options.layout == "matrix":
            nodes = list(range(len(edges)))
            edges = [[i, j, cell] for i, row in enumerate(edges) for j, cell in enumerate(row) if cell]
    for position, node in enumerate(nodes):
        if isinstance(node, list) and len(node) == 2 and isinstance(node[1], dict):  # networkx's nodes(data=True)
            node = {**node[1], "id": node[0]}
        values = _flat(node) if isinstance(node, dict) else {"id": node}
        draft.node(_id(values.pop("id" if "id" in values else "key", position)), values)
    labels: Any = graph.get("labels", graph.get("features", {})) if isinstance(graph, dict) else {}
    labels = labels if isinstance(labels, dict | list) else {}  # a single value is the graph's
    for node, label in labels.items() if isinstance(labels, dict) else enumerate(labels):
        draft.nodes[str(node)] = draft.nodes.get(str(node), {}) | {"labels": str(label)}
    for edge in edges:
        if isinstance(edge, list):
            if len(edge) > 3:
                raise InputError("An edge must be a pair of nodes, with at most a weight after them.")
            edge = dict(
                zip(("source", "target", "data" if isinstance(edge[-1], dict) else "weight"), edge, strict=False)
            )
        values = _flat(edge)
        draft.edge(_id(values.pop("source", values.get("from"))), _id(values.pop("target", values.get("to"))), values)
    _resolve_ends(draft)
    return draft.record()


def _resolve_ends(draft: Draft) -> None:
    """D3's links may name nodes by position or by name, and not by id."""
    used = set(draft.ends)
    if used <= draft.nodes.keys():
        return
    by_name = {values.get("name", values.get("label")): node for node, values in draft.nodes.items()}
    by_position = {str(position): node for position, node in enumerate(draft.nodes)}
    for how, index in (("name", by_name), ("position", by_position)):
        if used <= index.keys() and len(index) == len(draft.nodes):
            draft.ends = [index[end] for end in draft.ends]
            draft.changes[f"Edges name nodes by {how}, not by id."] = 1
            return


def read(text: str, options: Options) -> Reading:
    def one(graph: Any) -> Record:
        try:
            return _graph(graph, options)
        except InputError:
            raise
        except (TypeError, AttributeError, LookupError, ValueError, RecursionError) as error:
            raise InputError('The JSON is not a graph: it needs lists of "nodes" and of "links" or "edges".') from error

    documents = _documents(text.strip())
    graphs = _graphs(documents[0] if len(documents) == 1 else documents)
    if not graphs:
        keys = [repr(name) for name in documents[0]] if isinstance(documents[0], dict) else []
        seen = f" It has {listed(keys)}." if keys else ""
        raise InputError(f'The JSON holds no graph: it has no "nodes", "edges", "elements" or "edge_index".{seen}')
    if isinstance(graphs[0], dict) and "edge_index" in graphs[0]:
        return edge_index.read(graphs)
    cytoscape = '"elements"' in text or (isinstance(graphs[0], list) and '"data"' in text)
    kinds = {"Cytoscape": cytoscape, "Node-link": '"nodes"' in text, "CapsGNN": '"labels"' in text, "Edge list": True}
    kind = next(kind for kind, fits in kinds.items() if fits)
    return Reading(f"{kind} JSON", each(numbered("graph", graphs), one))
