"""A target's colours, for maps and drawings."""

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.targets import Target
from capsmodel.plots import palette
from capsmodel.plots.charts.maps import FAINT, NOT_MEASURED, Colouring
from capsmodel.plots.drawing.shading import Shading, signed


def by_target(target: Target, targets: Array, column: int) -> Colouring:
    """Graphs by their class, or by what was measured in one column. A number is NaN where it was not."""
    if target.continuous:
        return Colouring(target.names[column], target.measured(targets)[:, column])
    truths = np.array([truth or NOT_MEASURED for truth in target.truths(targets, column)], dtype=object)
    if target.exclusive:
        return Colouring("Class", truths, {name: palette.class_colour(k) for k, name in enumerate(target.names)})
    colours = {NOT_MEASURED: FAINT, "no": palette.CLASSES[0], "yes": palette.CLASSES[1]}
    return Colouring(target.names[column], truths, colours)


def arguing(target: Target, contributions: Array, column: int) -> Shading:
    """Nodes by their `contributions` (N,) to one column."""
    name = target.names[column]
    if target.exclusive:
        return signed(f"Against ← → for {name}", contributions, palette.class_colour(column))
    title = f"Lowers ← → raises {name}" if target.continuous else f"Against ← → for {name}"
    return signed(title, contributions, palette.CLASSES[1], palette.CLASSES[0])
