"""GML. networkx's parser refuses repeated labels, repeated edges and UTF-8, all of which are common."""

import html
import re
from typing import Any, TypeAlias

from capsmodel import limits
from capsmodel.data.readers.draft import ITEMS, Draft, check_totals
from capsmodel.data.readers.record import Reading, Record, each, numbered
from capsmodel.data.readers.text import whole
from capsmodel.errors import InputError

Items: TypeAlias = list[tuple[str, Any]]  # a value is text or more items
START = re.compile(r'(^|" )[ \t]*graph\s*\[', re.I | re.M)
_ITEM = re.compile(r'\s*+(?:#.*|(\])|([^\W\d][\w.-]*+)\s*+(?:(\[)|"([^"]*+)"|([^\s\[\]"]+))|(\S))')


def _parse(text: str) -> Items:
    stack: list[Items] = [[]]
    for match in _ITEM.finditer(text.rstrip()):
        closing, name, opening, quoted, bare, stray = match.groups()
        if opening:
            stack.append([])
            stack[-2].append((name, stack[-1]))
            limits.check(len(stack), 100, "levels of nesting")
        elif name:
            stack[-1].append((name, whole(bare) if quoted is None else html.unescape(quoted)))
        elif closing and len(stack) > 1:
            stack.pop()
        elif (closing or stray) and (len(stack) == 1 or text.find("]", match.end()) > 0):
            line = text.count("\n", 0, match.end()) + 1
            raise InputError(f"The GML is malformed at line {line}: a name and a value were expected.")
        elif stray:
            break
    if len(stack) > 1:
        raise InputError("The GML is incomplete: it is cut short before its closing bracket.")
    return stack[0]


def _blocks(items: Items, kind: str) -> list[Items]:
    return [value for name, value in items if name.lower() == kind and isinstance(value, list)]


def _values(items: Items) -> dict[str, str]:
    return {
        name.lower() if name.lower() in ("id", "source", "target", "directed") else name: value
        for name, value in items
        if isinstance(value, str)
    }


def _graph(items: Items) -> Record:
    fields = _values(items)
    directed = fields.pop("directed", "0") == "1"
    draft = Draft(fields=fields, directed=directed)
    for node in _blocks(items, "node"):
        drawn = [_values(block).get("text") for block in _blocks(node, "labelgraphics")]  # yEd
        values = ({"label": drawn[0]} if drawn else {}) | _values(node)
        draft.node(values.pop("id", None), values)
    for edge in map(_values, _blocks(items, "edge")):
        draft.edge(edge.pop("source", None), edge.pop("target", None), edge)
    return draft.record()


def read(text: str) -> Reading:
    def blocks(word: str) -> int:
        return sum(text.count(f"{word}{gap}") for gap in ("[", " [", "\n"))

    check_totals(max(blocks("graph"), 1), blocks("node"), blocks("edge"))
    limits.check(text.count("["), ITEMS, "GML blocks")
    return Reading("GML", each(numbered("graph", _blocks(_parse(text), "graph")), _graph))
