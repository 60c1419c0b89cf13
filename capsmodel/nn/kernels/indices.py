"""One pass over indices for `capsmodel.nn.checks`, where NumPy's calls would take a twentieth of a training step."""

from capsmodel.arrays import Array
from capsmodel.nn.kernels.simd import kernel


@kernel("Tuple((i8, i8, b1))(i8[::1])", "Tuple((i8, i8, b1))(i4[::1])", allocates=False)
def survey(values: Array) -> tuple[int, int, bool]:
    """The least and the greatest of at least one value, and whether they never descend."""
    least = greatest = values[0]
    descents = 0
    for i in range(1, len(values)):
        least, greatest = min(least, values[i]), max(greatest, values[i])
        descents += values[i] < values[i - 1]
    return least, greatest, descents == 0
