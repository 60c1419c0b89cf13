"""GEXF 1.0 to 1.3, as Gephi and networkx write it."""

from xml.etree.ElementTree import Element

from capsmodel.data.readers.draft import NESTED, Draft
from capsmodel.data.readers.record import Reading, Record, each, numbered

_OWN = ("label", "weight", "kind")  # what the format itself says of a node or an edge


def _graph(graph: Element) -> Record:
    titles: dict[tuple[str, str | None], str] = {}
    defaults: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
    for group in graph.findall("attributes"):
        owner = group.get("class", "node")
        for attribute in group.findall("attribute"):
            title = titles[owner, attribute.get("id")] = attribute.get("title") or attribute.get("id", "")
            if (default := attribute.findtext("default")) is not None:
                defaults.setdefault(owner, {})[title] = default

    def values(element: Element) -> dict[str, str]:
        found = defaults[element.tag] | {name: text for name, text in element.items() if name in _OWN}
        for value in (value for group in element.findall("attvalues") for value in group):
            name = value.get("for") or value.get("id", "")
            found[titles.get((element.tag, name), name)] = value.get("value", "")
        return found

    draft = Draft(graph.get("name", ""), directed=graph.get("defaultedgetype") == "directed")
    draft.changes["All times of a dynamic graph were merged."] = graph.get("mode") == "dynamic"
    draft.changes[NESTED] = len(graph.findall(".//node/nodes"))
    for node in graph.iter("node"):
        draft.node(node.get("id"), values(node))
    for edge in graph.iter("edge"):
        directed = {"directed": True, "undirected": False, "mutual": False}.get(edge.get("type", ""))
        draft.edge(edge.get("source"), edge.get("target"), values(edge), directed)
    return draft.record()


def read(root: Element) -> Reading:
    return Reading("GEXF", each(numbered("graph", root.findall("graph")), _graph))
