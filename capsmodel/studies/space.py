"""The settings that a search tries: every point of a grid, or a random sample."""

import itertools
import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from capsmodel import limits
from capsmodel.errors import InputError
from capsmodel.training.method import Method

MAX_POINTS = 200


@dataclass(frozen=True)
class Range:
    """Numbers from `low` to `high`, drawn on a logarithmic scale when they span a factor of ten."""

    low: float
    high: float
    whole: bool

    def draw(self, source: random.Random) -> float:
        if self.high >= 10 * self.low > 0:
            value = math.exp(source.uniform(math.log(self.low), math.log(self.high)))
        else:
            value = source.uniform(self.low, self.high)
        return round(value) if self.whole else min(max(float(f"{value:.3g}"), self.low), self.high)


Space: TypeAlias = Mapping[str, Sequence[Any] | Range]


def read_axis(method: Method, name: str, text: str) -> Sequence[str] | Range:
    """A setting's values as people write them: "16, 32, 64", or the range "0.001..0.1"."""
    if ".." not in text:
        if not (values := [value.strip() for value in text.split(",") if value.strip()]):
            raise InputError(f"Give the values of {name} to try, with commas between them.")
        return values
    field = method.settings.model_fields.get(name)
    if field is None or field.annotation not in (int, float):
        raise InputError(f"{method.name} has no numeric setting {name!r} to take the range {text!r}.")
    try:
        low, high = sorted(map(float, text.split("..")))
    except ValueError:
        low = high = math.nan
    if not math.isfinite(low + high):
        raise InputError(f"A range of {name} must be two numbers, as in 1..10. Got {text!r}.")
    return Range(low, high, field.annotation is int)


def points(space: Space, samples: int | None, seed: int) -> list[dict[str, Any]]:
    """The whole grid, or `samples` random points of it; a grid is never sampled at the same point twice."""
    if samples is not None and not 1 <= samples <= MAX_POINTS:
        raise InputError(f"The number of samples must be from 1 to {MAX_POINTS}. Got {samples}.")
    lists = [axis for axis in space.values() if not isinstance(axis, Range)]
    size = math.prod(map(len, lists)) if len(lists) == len(space) else math.inf
    if samples is None and size == math.inf:
        raise InputError("A range is searched at random: say how many samples to draw.")
    if samples is None or samples >= size:
        limits.check(int(size), MAX_POINTS, "combinations of settings in a search")
        return [dict(zip(space, values, strict=True)) for values in itertools.product(*lists)]
    source, drawn = random.Random(seed), {}
    for _ in range(100 * samples):  # a narrow range of whole numbers may have fewer points than were asked for
        values = tuple(axis.draw(source) if isinstance(axis, Range) else source.choice(axis) for axis in space.values())
        drawn[values] = dict(zip(space, values, strict=True))
    return list(drawn.values())[:samples]
