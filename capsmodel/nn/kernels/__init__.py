"""Compiled CPU kernels on NumPy arrays. They check nothing, so call them through `capsmodel.nn.ops`."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from capsmodel.arrays import Array

# A result, and the function that turns its gradient into those of the arrays that were given by position.
Differentiated: TypeAlias = tuple[Array, Callable[[Array], Sequence[Array]]]
