"""Scenes and their legends as SVG. Ink is `currentColor`, and users' text only ever goes in through `element`."""

import html
import re
from collections.abc import Iterable, Sequence

from capsmodel.plots.drawing import edges
from capsmodel.plots.drawing.figure import Figure
from capsmodel.plots.drawing.marks import Stroke, text_width
from capsmodel.plots.drawing.scene import Scene
from capsmodel.plots.drawing.shading import FULL, Shading, Sorting

FONT = "Helvetica, Arial, sans-serif"
LEGEND_HEIGHT = 44
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SCALE_WIDTH, _STEPS = 220, 44


def element(tag: str, children: Iterable[str] = (), text: str = "", /, **attributes: object) -> str:
    """`children` are markup and `text` is not. An attribute's underscores become hyphens."""
    written = "".join(f' {name.replace("_", "-")}="{_value(value)}"' for name, value in attributes.items())
    return f"<{tag}{written}>{''.join(children)}{html.escape(_NOT_XML.sub('�', text))}</{tag}>"


def _value(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else html.escape(str(value))


def picture(scene: Scene, room: float, surface: str = "#ffffff", **attributes: object) -> str:
    """The drawing on `surface`, for a box about `room` pixels wide, in which lines and nodes can still be seen."""
    pixel = max(scene.frame[2], 1.6 * scene.frame[3]) / room
    lines = [_stroke(stroke, 0.7 * pixel) for stroke in scene.strokes]
    discs, covers = [], []
    for x, y, radius, colour, opacity, outline, outline_width, dashed in scene.discs:
        r = round(radius * max(1, 0.18 * pixel), 1)
        rim = {"stroke": "currentColor", "stroke_opacity": outline, "stroke_width": outline_width} if outline else {}
        dashes = {"stroke_dasharray": "3 3"} if dashed else {}
        discs.append(element("circle", cx=x, cy=y, r=r, fill=colour, fill_opacity=opacity, **rim, **dashes))
        covers.append(f"M{x - r:.1f} {y}a{r} {r} 0 0 0 {2 * r} 0a{r} {r} 0 0 0 {-2 * r} 0")
    cover = element("path", d="".join(covers), style=f"fill: {surface}")  # tints are translucent
    texts = []
    for text in scene.texts:
        if scene.is_molecule or text.size / pixel > (4.5 if text.is_aside else 2.2):
            x, y = scene.discs[text.disc].x + text.x, scene.discs[text.disc].y + text.y
            look = {"font_size": text.size, "text_anchor": text.anchor, "fill": text.colour or "currentColor"}
            look |= {"opacity": 0.8} if text.is_aside else {"font_weight": 600}
            look |= {"transform": f"rotate({text.angle} {x:.1f} {y:.1f})"} if text.angle else {}
            texts.append(element("text", (), text.text, x=x, y=y + 0.35 * text.size, **look))
    layers = [*discs, *lines] if scene.is_molecule else [*lines, cover, *discs]
    return element("svg", [*layers, *texts], viewBox=" ".join(map(str, scene.frame)), **attributes)


def _stroke(stroke: Stroke, thinnest: float = 0.0) -> str:
    colour = stroke.colour or "currentColor"
    if not stroke.width:
        return element("path", d=stroke.path, fill=colour, opacity=stroke.opacity)
    ends = {"stroke_dasharray": "7 4"} if stroke.dashed else {"stroke_linecap": "round"}
    width = max(stroke.width, thinnest)
    return element(
        "path", d=stroke.path, fill="none", stroke=colour, stroke_width=width, opacity=stroke.opacity, **ends
    )


def legends(shading: Shading | None, figures: Sequence[Figure]) -> list[tuple[float, list[str]]]:
    """The width and the elements of each legend that these drawings need."""
    if isinstance(shading, Sorting):
        found = [_key(kind, colour) for kind, colour in shading.colours.items()]
    else:
        found = [_colour_scale(shading)] if shading and shading.legend else []
    if limit := max(map(edges.heaviest, figures)):
        signed = any(figure.part.weights is not None and (figure.part.weights < 0).any() for figure in figures)
        found.append(_weight_scale(limit, (-1, -0.25, 0.25, 1) if signed else (0.25, 0.5, 1)))
    return found


def legend_markup(shading: Shading | None, figures: Sequence[Figure]) -> str:
    """The legends for a page, each an SVG of its own so that they can wrap."""
    look = {"height": LEGEND_HEIGHT, "font_size": 12, "fill": "currentColor"}
    return "".join(element("svg", parts, width=width, **look) for width, parts in legends(shading, figures))


def _key(kind: str, colour: str) -> tuple[float, list[str]]:
    """What follows a colon goes on a second line."""
    first, _, second = kind.partition(": ")
    second = second if len(second) <= 18 else second[:17] + "…"
    lines = [element("text", (), first, x=15, y=22, font_weight=600), element("text", (), second, x=15, y=38)]
    width = max(text_width(first, 12.5), text_width(second, 12)) + 24
    return width, [element("circle", cx=5, cy=18, r=5, fill=colour), *lines]


def _colour_scale(shading: Shading) -> tuple[float, list[str]]:
    parts, cell = [element("text", (), shading.title, y=12, font_weight=600)], _SCALE_WIDTH / _STEPS
    for step in range(_STEPS):
        tone = step / (_STEPS - 1) if not shading.opposite else 2 * step / (_STEPS - 1) - 1
        look = {"fill": shading.opposite if tone < 0 else shading.colour, "opacity": FULL * abs(tone)}
        parts.append(element("rect", x=step * cell, y=19, width=cell, height=8, shape_rendering="crispEdges", **look))
    for at, label in shading.ticks:
        x, anchor = at * _SCALE_WIDTH, {0.0: "start", 1.0: "end"}.get(at, "middle")
        if anchor == "middle":
            parts.append(element("rect", x=x, y=17, width=1, height=12))
            x = min(max(x, 60), _SCALE_WIDTH - 62)
        parts.append(element("text", (), label, x=x, y=40, text_anchor=anchor, opacity=0.7))
    return max(_SCALE_WIDTH, text_width(shading.title, 12.5)) + 24, parts


def _weight_scale(limit: float, shares: Sequence[float]) -> tuple[float, list[str]]:
    parts = [element("text", (), "Edge weight", y=12, font_weight=600)]
    labels = [f"{share * limit:.3g}" for share in shares]
    step = max(44, *(text_width(label, 12) + 8 for label in labels))
    for place, (share, label) in enumerate(zip(shares, labels, strict=True)):
        parts.append(_stroke(edges.weighted(share, f"M{place * step + 3} 23h29")))
        parts.append(element("text", (), label, x=place * step, y=40, opacity=0.7))
    return step * len(shares) + 16, parts
