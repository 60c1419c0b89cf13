"""Graphviz DOT. pydot's parser takes milliseconds an edge, and far longer where subgraphs nest."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product

from capsmodel import limits
from capsmodel.data.readers.draft import Draft, texts
from capsmodel.data.readers.record import Reading, Record
from capsmodel.data.readers.text import clean
from capsmodel.errors import InputError

_GAP = r"(?:\s|//.*|/\*[\s\S]*?\*/|^\#.*)*+"
_QUOTED = r'"((?:[^"\\]|\\[\s\S])*+)"'
START = re.compile(rf"{_GAP}(?:strict\s+)?(?:di)?graph\b{_GAP}(?:{_QUOTED}|[\w.]+)?{_GAP}\{{", re.I | re.M)
_TOKEN = re.compile(
    rf"{_GAP}(?:(--|->|[][{{}}=;,:+<])|{_QUOTED}|(-?[\d.]+(?![^\W\d])|[\w\x80-\U0010ffff]+)|(\S)|\Z)", re.M
)
_KEYWORDS = ("strict", "graph", "digraph", "subgraph", "node", "edge")
_DRAWING = re.compile(r"pos|width|height|style|(fill|font|bg|pen)\w+|rank\w*|bb|margin|\w+sep|overlap|splines|l?size")
_ANGLE = re.compile("[<>]")


def _tokens(text: str) -> Iterator[tuple[str, str, int]]:
    """The kind, text and position of each token. The kind is "name" or the sign or keyword itself."""
    position = 0
    while (match := _TOKEN.match(text, position)) and match.lastindex:
        (sign, quoted, bare, stray), position = match.groups(), match.end()
        if sign == "<":
            depth = 1
            while depth and (angle := _ANGLE.search(text, position)):
                depth, position = depth + (1 if angle[0] == "<" else -1), angle.end()
            words = re.sub(r"<[^<>]*>", " ", text[match.end() : position - 1])
            yield "name", " ".join(html.unescape(words).split()), position
        elif quoted is not None:
            yield "name", quoted.replace("\\\n", "").replace('\\"', '"'), position
        else:
            yield sign or stray or (bare.lower() if bare.lower() in _KEYWORDS else "name"), bare or "", position
    yield "end", "", position


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.tokens = text, _tokens(text)
        self.kind, self.word, self.position = next(self.tokens)
        self.draft = Draft()

    def take(self, *kinds: str) -> str | None:
        if (kind := self.kind) not in kinds:
            return None
        self.kind, self.word, self.position = next(self.tokens)
        return kind

    def expect(self, what: str, *kinds: str) -> str:
        if self.kind == "end":
            raise InputError("The DOT is incomplete: it is cut short before its closing brace.")
        if (kind := self.take(*kinds)) is None:
            line = self.text.count("\n", 0, self.position) + 1
            raise InputError(f"The DOT is malformed at line {line}: {what} was expected.")
        return kind

    def name(self) -> str:
        words: list[str] = []
        while not words or self.take("+"):
            words.append(self.word)
            self.expect("a name", "name")
        return clean("".join(words))

    def attributes(self) -> dict[str, str]:
        found = {}
        while self.take("["):
            while not self.take("]"):
                name = self.name()
                found[name] = self.name() if self.take("=") else "true"
                self.take(",", ";")
        return dict(
            texts({name: text for name, text in found.items() if not _DRAWING.fullmatch(name) and text != r"\N"})
        )

    def block(self, outer: dict[str, dict[str, str]], depth: int) -> list[str]:
        """The statements between braces. Returns the nodes that they name."""
        limits.check(depth, 100, "levels of nesting")
        self.expect("{", "{")
        defaults, members = {kind: dict(values) for kind, values in outer.items()}, dict[str, None]()
        while not self.take("}"):
            if kind := self.take("graph", "node", "edge"):
                defaults[kind] |= self.attributes()
            elif not self.take(";", ","):
                members |= dict.fromkeys(self.statement(defaults, depth))
        if not depth:
            self.draft.fields |= defaults["graph"]
        return list(members)

    def statement(self, defaults: dict[str, dict[str, str]], depth: int) -> list[str]:
        groups: list[list[str]] = []
        while not groups or self.take("->", "--"):
            if self.take("subgraph") or self.kind == "{":
                self.take("name")
                groups.append(self.block(defaults, depth + 1))
                continue
            groups.append([])
            while not groups[-1] or self.take(","):
                name = self.name()
                if len(groups) == 1 and self.take("="):
                    defaults["graph"] |= {} if _DRAWING.fullmatch(name) else {name: self.word}
                    self.name()
                    return []
                while self.take(":"):  # a port
                    self.name()
                self.draft.nodes.setdefault(name, dict(defaults["node"]))
                groups[-1].append(name)
        limits.check(len(self.draft.nodes), limits.NODES, "nodes in one graph")
        values = self.attributes()
        for name in groups[0] if len(groups) == 1 else ():
            self.draft.nodes[name] |= values
        for sources, targets in pairwise(groups):
            limits.check(len(self.draft.ends) // 2 + len(sources) * len(targets), limits.EDGES, "edges in one graph")
            said = defaults["edge"] | values
            for source, target in product(sources, targets):
                self.draft.edge(source, target, said, False if said.get("dir") in ("both", "none") else None)
        return [name for group in groups for name in group]

    def graph(self) -> Record:
        self.take("strict")
        directed = self.expect("graph or digraph", "graph", "digraph") == "digraph"
        name = self.name() if self.kind == "name" else ""
        self.draft = Draft("" if name == "G" else name, directed=directed)  # G is what most writers call every graph
        self.block({"graph": {}, "node": {}, "edge": {}}, 0)
        self.take(";")
        return self.draft.record() if self.draft.nodes else Record(None, "The graph has no nodes.")


def read(text: str) -> Reading:
    parser, records = _Parser(text), list[Record]()
    while parser.kind != "end":
        limits.check(len(records) + 1, limits.GRAPHS, "graphs")
        records.append(replace(parser.graph(), place=f"graph {len(records) + 1}"))
    return Reading("DOT", tuple(records))
