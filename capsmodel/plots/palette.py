"""Colours. Each works on the light and the dark background, so nothing here asks which one is showing.

Scales fade to transparent for the same reason. The hues follow Okabe and Ito's set for colour-blind readers.
"""

CLASSES = ("#3b8ad9", "#e8890c", "#14a383", "#cf6ba9", "#b3a018", "#62c0ea", "#d5502b", "#8f7566")
ACCENT = "#7468ea"  # the product's own: attention, capsule models, whatever is chosen
MUTED = "#8088a0"  # context: baselines, reference lines, evidence against a class
WRONG = "#e0455e"  # mistakes


def class_colour(index: int) -> str:
    """The colour of the class at `index` of `Dataset.class_names`, on every page."""
    return CLASSES[index % len(CLASSES)]


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity:.3f})"


def sequential(colour: str = ACCENT) -> list[tuple[float, str]]:
    """A Plotly colour scale from nearly nothing to `colour`."""
    return [(0, faded(colour, 0.06)), (1, faded(colour, 1))]


def diverging(low: str = CLASSES[0], high: str = CLASSES[1]) -> list[tuple[float, str]]:
    """A Plotly colour scale from `low` through nearly nothing to `high`."""
    return [(0, faded(low, 1)), (0.5, faded(low, 0.04)), (0.5, faded(high, 0.04)), (1, faded(high, 1))]
