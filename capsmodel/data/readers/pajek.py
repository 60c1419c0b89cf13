"""Pajek networks and projects: arcs, edges, their list forms, matrices and partitions."""

import re
from dataclasses import dataclass
from itertools import dropwhile

from capsmodel import limits
from capsmodel.data.readers.draft import Draft
from capsmodel.data.readers.record import Reading, Record, each, numbered
from capsmodel.data.readers.text import number
from capsmodel.errors import InputError

START = re.compile(r"^[ \t]*\*vertices\b", re.I | re.M)
_HEADING = re.compile(r"^[ \t]*\*(\w+)(.*)", re.M)
_WORD = re.compile(r'"([^"]*)"|(\S+)')
_EDGES = ("arc", "edg", "mat")
_SHAPES = ("ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman")


@dataclass(frozen=True)
class _Section:
    kind: str
    title: str
    body: str

    def rows(self) -> list[list[str]]:
        limits.check(self.body.count("\n") // 2, limits.EDGES, "edges in one graph")
        lines = (line for line in map(str.strip, self.body.split("\n")) if line and line[0] not in "%#")
        return [[a or b for a, b in _WORD.findall(line)] if '"' in line else line.split() for line in lines]


def _vertex(words: list[str]) -> dict[str, str]:
    """The label, and the name and value pairs that follow the coordinates and the shape."""
    rest = list(dropwhile(lambda word: number(word) is not None or word.lower() in _SHAPES, words[2:]))
    return dict(zip(["label", *rest[::2]], [*words[1:2], *rest[1::2]], strict=False))


def _relation(title: str) -> dict[str, str]:
    """The relation that a heading such as `*Arcs :2 "likes"` names."""
    named = re.match(r':\s*(\d+)\s*"?([^"]*)', title)
    return {"relation": named[2].strip() or named[1]} if named else {}


def _network(sections: list[_Section]) -> Record:
    draft = Draft(sections[0].title.strip('" ') if sections[0].kind == "network" else "")
    vertices = next((section for section in sections if section.kind == "vertices"), None)
    if vertices is None or not (sizes := re.match(r"(\d{1,18})(?:\s+(\d{1,18}))?", vertices.title)):
        raise InputError("A Pajek network needs a *Vertices line with the number of vertices.")
    count, first_mode = int(sizes[1]), int(sizes[2] or 0)
    limits.check(count, limits.NODES, "nodes in one graph")
    rows = vertices.rows()
    first = 0 if any(words[0] == "0" for words in rows) else 1
    nodes: dict[str, dict[str, str]] = {str(node): {} for node in range(first, first + count)}
    ids = list(nodes)
    known = {words[1]: words[0] for words in rows if len(words) > 1} | {node: node for node in nodes}

    def find(word: str) -> str:
        if (node := known.get(word) or known.get(word.lstrip("-0"))) not in nodes:
            raise InputError(f"The Pajek file names vertex {word!r}, but declares {count:,} vertices.")
        return node

    titles = (re.match(r":\s*(\d+)", section.title) for section in sections)
    relations = {title[1]: _relation(title.string)["relation"] for title in titles if title}
    for words in rows:
        nodes[find(words[0])] = _vertex(words)
    for previous, section in zip([vertices, *sections], sections, strict=False):
        rows = section.rows()
        directed, relation = section.kind.startswith("arcs"), _relation(section.title)
        if section.kind in ("arcs", "edges"):
            for words in rows:
                own = relation
                if words[0].endswith(":") and words[0] not in known:  # "2: 1 3" is an edge of relation 2
                    own, words = {"relation": relations.get(words[0][:-1], words[0][:-1])}, words[1:]
                source, target = (find(word) if word else None for word in [*words, "", ""][:2])
                weight = {"weight": words[2]} if len(words) % 2 and len(words) > 2 else {}
                rest = words[2 + len(weight) :]
                label = {"label": rest[rest.index("l") + 1]} if "l" in rest[:-1:2] else {}
                draft.edge(source, target, weight | label | own, directed)
        elif section.kind in ("arcslist", "edgeslist"):
            for words in rows:
                for word in words[1:]:
                    draft.edge(find(words[0]), find(word), relation, directed)
        elif section.kind == "matrix":
            cells, width = [number(word) for words in rows for word in words], count - first_mode
            if None in cells or len(cells) != (first_mode or count) * width:
                raise InputError(f"The Pajek matrix must have {first_mode or count} rows of {width} numbers.")
            for index in (index for index, cell in enumerate(cells) if cell):
                ends = ids[index // width], ids[first_mode + index % width]
                draft.edge(*ends, {"weight": cells[index], **relation}, False if first_mode else None)
        elif section.kind == "vertices" and previous.kind in ("partition", "vector") and len(rows) == count:
            for values, words in zip(nodes.values(), rows, strict=True):
                values[previous.title.strip('" ') or previous.kind] = words[0]
    for node, values in nodes.items():
        draft.node(node, values)
    return draft.record()


def read(text: str) -> Reading:
    parts = _HEADING.split(text)
    networks: list[list[_Section]] = []
    for kind, title, body in zip(map(str.lower, parts[1::3]), parts[2::3], parts[3::3], strict=True):
        if kind == "network" or not networks or (kind == "vertices" and networks[-1][-1].kind[:3] in _EDGES):
            networks.append([])
        networks[-1].append(_Section(kind, title.strip(), body))
    return Reading("Pajek", each(numbered("network", networks), _network))
