"""What the colour and size of nodes mean."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from capsmodel.arrays import Array
from capsmodel.plots import palette

FULL = 0.8  # the opacity of the strongest tint: short of the pure colour, so that bonds and symbols stay legible on it


@dataclass(frozen=True, eq=False)
class Shading:
    """A number per node: no colour at `floor`, the full `colour` at `limit`, and `opposite` at -`limit`."""

    title: str
    values: Array  # (N,)
    limit: float
    colour: str = palette.ACCENT
    opposite: str | None = None
    floor: float = 0.0
    unit: str = ""
    uniform: float | None = None  # a value to mark on the legend as "uniform"
    legend: bool = True

    @property
    def tones(self) -> Array:
        """The values on a scale from -1 to 1."""
        return np.clip((self.values - self.floor) / (self.limit - self.floor or 1), -1, 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Places along the legend, from 0 to 1, and what is written there."""
        ends = [(0.0, self.describe(-self.limit if self.opposite else self.floor)), (1.0, self.describe(self.limit))]
        if self.opposite:
            return [*ends, (0.5, "0")]
        return [*ends, ((self.uniform - self.floor) / (self.limit - self.floor), "uniform")] if self.uniform else ends

    @property
    def heading(self) -> str:
        """For a column of the values."""
        return f"{self.title} ({self.unit} uniform)" if self.uniform else self.title

    def tint(self, node: int) -> str:
        return self.opposite if self.opposite and self.values[node] < 0 else self.colour

    def reading(self, node: int) -> str:
        return self.describe(self.values[node])

    def describe(self, value: float) -> str:
        if not self.opposite:
            return f"{value:.2f}{self.unit}"
        decimals = max(3, 1 - math.floor(math.log10(self.limit or 1)))  # the shares of a large graph are tiny
        return f"{value:+.{decimals}f}"


@dataclass(frozen=True, eq=False, kw_only=True)
class Sorting(Shading):
    """Each node has the colour of its kind, as strongly as its value says."""

    kinds: Sequence[str]  # (N,)
    colours: Mapping[str, str]  # by kind, as the legend lists them; other kinds are grey

    def tint(self, node: int) -> str:
        return self.colours.get(self.kinds[node], palette.MUTED)

    def reading(self, node: int) -> str:
        return self.kinds[node].partition(":")[0]


def relative(title: str, shares: Array, limit: float | None = None) -> Shading:
    """Shares of a total of 1, such as attention, as multiples of the uniform share."""
    values = shares * len(shares)
    # The scale has a least width, so that flat attention looks flat.
    floor = 0.0 if limit else min(0.8, float(values.min()))
    return Shading(title, values, limit or max(1.2, _top(values)), floor=floor, unit="×", uniform=1.0)


def signed(
    title: str, values: Array, colour: str, opposite: str = palette.MUTED, limit: float | None = None
) -> Shading:
    """Evidence for (`colour`) and against (`opposite`). Give drawings one `limit` to put them on one scale."""
    return Shading(title, values, limit or _top(np.abs(values)), colour, opposite)


def on_one_scale(shadings: Sequence[Shading]) -> list[Shading]:
    limit = max((shading.limit for shading in shadings), default=0)
    floor = min((shading.floor for shading in shadings), default=0)
    return [replace(shading, floor=floor, limit=limit) for shading in shadings]


def _top(values: Array) -> float:
    """The largest value; in a large graph, one outlier in a hundred may go off the scale."""
    return float(np.quantile(values, 0.99, method="higher") or values.max())
