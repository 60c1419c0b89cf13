"""The studies on offer, and the variants that each one trains."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from capsmodel.errors import InputError


@dataclass(frozen=True)
class Variant:
    """One run of a study."""

    name: str
    method: str
    overrides: Mapping[str, Any] = field(default_factory=dict)
    against: str | None = None  # the variant that it is compared with, fold by fold
    published_as: str | None = None  # its title among the published figures
    published_parameters: int | None = None
    size: str | None = None  # its place on the axis of a chart against size


@dataclass(frozen=True)
class Design:
    title: str
    question: str
    claim: str  # what the paper found
    variants: tuple[Variant, ...] = ()  # none for a search, whose variants come from a space of settings
    judged_on: str = "test"  # the graphs whose accuracy the paper reports

    @property
    def is_search(self) -> bool:
        return not self.variants

    def varied(self, name: str) -> Mapping[str, Any]:
        """The settings that make the variant `name`. A search's variant is named by them."""
        if self.is_search:
            return dict(assignment.split("=", 1) for assignment in name.split(", "))
        return next(variant.overrides for variant in self.variants if variant.name == name)


def _modules() -> tuple[Variant, ...]:
    base = {"attention": True, "routing": True, "reconstruction": True, "coordinates": False}
    changes = {
        "With coordinates": ("Coord", {"coordinates": True}),
        "No attention": ("Avg", {"attention": False}),
        "No routing": ("noRout", {"routing": False}),
        "No reconstruction": ("noRecon", {"reconstruction": False}),
        "No attention or routing": ("Avg-noRout", {"attention": False, "routing": False}),
    }
    return Variant("CapsGNN", "capsgnn", base, published_as="CapsGNN"), *(
        Variant(name, "capsgnn", base | change, "CapsGNN", f"CapsGNN-{suffix}")
        for name, (suffix, change) in changes.items()
    )


def _scalars() -> tuple[Variant, ...]:
    # Xinyi and Chen 2019, Table 3: the parameters of the capsule and the scalar network at each size.
    published = [(208, 216), (367, 370), (688, 692), (1328, 1336), (448, 452), (704, 712), (1216, 1232), (2240, 2246)]
    variants = []
    for (width, count), (capsules, scalars) in zip(itertools.product((2, 4), (2, 4, 8, 16)), published, strict=True):
        size = f"{width}-4-{count}"
        # No decoder: it would outweigh the rest, the twin has none, and the paper's counts leave no room for one.
        shape = {"layers": 3, "node_width": width, "graph_width": 4, "graph_capsules": count, "reconstruction": False}
        variants += [
            Variant(f"Capsules {size}", "capsgnn", shape, f"Scalars {size}", published_parameters=capsules, size=size),
            Variant(f"Scalars {size}", "capsgnn-scalar", shape, published_parameters=scalars, size=size),
        ]
    return tuple(variants)


def _ablation() -> tuple[Variant, ...]:
    variants = []
    for ordering in ("betweenness", "canonical"):
        capsules, cnn = f"PatchyCapsules ({ordering})", f"Patchy CNN ({ordering})"
        variants += [
            Variant(capsules, "patchycaps", {"ordering": ordering}, against=cnn, published_as=capsules),
            Variant(cnn, "patchy-cnn", {"ordering": ordering}, published_as=cnn),
        ]
    return tuple(variants)


PATCHY_GRID: Mapping[str, Sequence[Any]] = {
    "epochs": (100, 150, 200),
    "learning_rate": (0.0005, 0.001, 0.005),
    "decay": (0.25, 0.4, 0.75, 1.5),
    "schedule": ("inverse",),
}

DESIGNS = {
    "modules": Design(
        "CapsGNN's modules",
        "What do attention, routing, reconstruction and coordinates each add?",
        "Attention and routing together add 1 to 3 points on the biological sets and nothing on the social ones "
        "(Xinyi and Chen 2019, Table 8).",
        _modules(),
        judged_on="validation",
    ),
    "scalars": Design(
        "Capsules against scalars",
        "Do small capsule networks beat dense layers with as many parameters?",
        "On NCI1, capsules have the higher test accuracy at all eight sizes, and the gap in training accuracy closes "
        "as the networks grow (Xinyi and Chen 2019, Figure 3).",
        _scalars(),
    ),
    "patchy-ablation": Design(
        "Patchy ablation",
        "Capsules or a CNN on the same patches, ranked by betweenness or canonically?",
        "Capsules beat the CNN and take about eight times as long; betweenness beats the canonical order on six of "
        "seven sets (Mallea et al. 2019, Tables II and III).",
        _ablation(),
    ),
    "patchy-grid": Design(
        "Patchy grid",
        "Which of the paper's 36 schedules suits PatchyCapsules?",
        "The paper ran this grid on MUTAG, chose by test accuracy, and gives no figures for it (Mallea et al. 2019).",
        judged_on="validation",
    ),
    "search": Design("Search", "Which settings suit this method on these graphs?", "", judged_on="validation"),
}


def design(kind: str) -> Design:
    if kind not in DESIGNS:
        raise InputError(f"The study must be one of {', '.join(DESIGNS)}. Got {kind!r}.")
    return DESIGNS[kind]
