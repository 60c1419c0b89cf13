"""GraphML, with key defaults, nested graphs and the node text of yEd."""

from itertools import islice
from xml.etree.ElementTree import Element

from capsmodel.data.readers.draft import NESTED, Draft
from capsmodel.data.readers.record import Reading, Record, each, numbered
from capsmodel.errors import InputError

_DIRECTED = {"directed": True, "undirected": False, "true": True, "false": False, "1": True, "0": False}


def _drawn_text(data: Element) -> str:
    for element in islice(data.iter(), 100):
        text = element.get("Text") if element.tag == "Label" else element.text
        if element.tag in ("NodeLabel", "EdgeLabel", "Label", "Label.Text") and text and text.strip():
            return text
    return ""


def read(root: Element) -> Reading:
    names: dict[tuple[str, str | None], str] = {}
    defaults: dict[str, dict[str, str]] = {"graph": {}, "node": {}, "edge": {}}
    for key in root.findall("key"):
        for owner in defaults:
            if key.get("for", "all") in (owner, "all"):
                name = names[owner, key.get("id")] = key.get("attr.name") or key.get("id", "")
                if (default := key.findtext("default", "")).strip():
                    defaults[owner][name] = default

    def values(element: Element) -> dict[str, str]:
        found, drawn = dict(defaults[element.tag]), ""
        for data in element.findall("data"):
            if len(data):
                drawn = drawn or _drawn_text(data)
            else:
                found[names.get((element.tag, data.get("key")), data.get("key", ""))] = data.text or ""
        return found | ({"text" if found.get("label") else "label": drawn} if drawn else {})

    def one(graph: Element) -> Record:
        if graph.find(".//hyperedge") is not None:
            raise InputError("The graph has hyperedges, which join more than two nodes and cannot be read.")
        draft = Draft(fields=values(graph), directed=_DIRECTED.get(graph.get("edgedefault", "")))
        if not draft.name and graph.get("id") != "G":  # which is what most writers call every graph
            draft.name = graph.get("id", "")
        draft.changes[NESTED] = len(graph.findall(".//graph"))
        for node in graph.iter("node"):
            draft.node(node.get("id"), values(node))
        for edge in graph.iter("edge"):
            draft.edge(edge.get("source"), edge.get("target"), values(edge), _DIRECTED.get(edge.get("directed", "")))
        return draft.record()

    return Reading("GraphML", each(numbered("graph", root.findall("graph")), one))
