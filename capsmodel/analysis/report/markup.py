"""The report's few kinds of element. Text goes through `element`, which escapes it."""

from collections.abc import Iterable, Mapping, Sequence

from capsmodel.plots.drawing.svg import element


class Markup(str):
    """A cell that is not text."""


def section(title: str, *parts: str) -> str:
    return element("section", [element("h2", (), title), *parts])


def paragraph(text: str, kind: str = "plain") -> str:
    return element("p", (), text, **{"class": kind})


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    head = element("tr", [element("th", (), heading) for heading in headings])
    body = [element("tr", [_cell(cell) for cell in row]) for row in rows]
    return element("table", [element("thead", [head]), element("tbody", body)])


def facts(known: Mapping[str, object]) -> str:
    return element("dl", [element("dt", (), name) + element("dd", (), str(value)) for name, value in known.items()])


def grid(kind: str, pictures: Iterable[tuple[str, str]]) -> str:
    """Each picture is markup, with its caption."""
    cells = [element("figure", [picture, element("figcaption", (), caption)]) for picture, caption in pictures]
    return element("div", cells, **{"class": f"grid {kind}"})


def _cell(cell: object) -> str:
    return element("td", [cell]) if isinstance(cell, Markup) else element("td", (), str(cell))
