"""Vectors of eight floats for numba, whose own vectoriser gives up on loops as short as a capsule.

LLVM lowers the type to whatever the processor has (AVX, SSE or NEON). Nothing here checks bounds, and the last axis
of an array must be contiguous.
"""

import hashlib
import math
import operator
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from llvmlite import ir
from numba import types
from numba.core.caching import FunctionCache
from numba.extending import intrinsic, models, overload, register_model

LANES = 8

F = TypeVar("F", bound=Callable[..., Any])
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_EXPONENT_BIAS = 127
_FLAGS = ("contract", "nsz")
_SOURCES = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))).digest()


class _Cache(FunctionCache):
    """Numba's cache goes stale with a kernel's own file alone, and would keep the old code of what it calls."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = self._cache_file._source_stamp, _SOURCES


def kernel(*signatures: Any, allocates: bool = True) -> Callable[[F], F]:
    """Compile for one thread, without the GIL, and keep the result on disk. NaN still propagates.

    A kernel that `allocates` nothing skips reference counting, which costs more than a small slice's arithmetic.
    """
    options = {"nogil": True, "error_model": "numpy", "fastmath": {*_FLAGS, "reassoc", "arcp"}}

    def compiler(function: F) -> F:
        compiled = numba.njit(function, _nrt=allocates, **options)
        compiled._cache = _Cache(function)
        for signature in signatures:
            compiled.compile(signature)
        compiled.disable_compile(bool(signatures))
        return compiled

    return compiler


class _Vector(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Vector")


_vector = _Vector()


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


def _address(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    array = context.make_array(kinds[0])(context, builder, values[0])
    row, column = (context.cast(builder, values[axis], kinds[axis], types.intp) for axis in (1, 2))
    start = builder.bitcast(array.data, ir.IntType(8).as_pointer())
    start = builder.gep(start, [builder.mul(row, builder.extract_value(array.strides, 0))])
    return builder.bitcast(builder.gep(builder.bitcast(start, array.data.type), [column]), _FLOATS.as_pointer())


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(_INTEGERS, order))


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _add(builder: Any, left: Any, right: Any) -> Any:
    return builder.fadd(left, right, flags=_FLAGS)


def _multiply(builder: Any, left: Any, right: Any) -> Any:
    return builder.fmul(left, right, flags=_FLAGS)


def _constant(value: float) -> Any:
    return ir.Constant(_FLOATS, [value] * LANES)


def _everywhere(builder: Any, single: Any) -> Any:
    return _shuffle(builder, builder.insert_element(_constant(0), single, ir.IntType(32)(0)), [0] * LANES)


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column : column + LANES]`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature.args, values), align=4)

    return _vector(matrix, row, column), generate


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """`matrix[row, column : column + LANES] = vector`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[3], _address(context, builder, signature.args, values), align=4)
        return context.get_dummy_value()

    return types.void(matrix, row, column, vector), generate


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """The number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _everywhere(builder, context.cast(builder, values[0], signature.args[0], types.float32))

    return _vector(number), generate


@intrinsic
def spread(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column]` in every lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature.args, values), ir.FloatType().as_pointer())
        return _everywhere(builder, builder.load(address))

    return _vector(matrix, row, column), generate


@intrinsic
def load_columns(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """The columns of the square `matrix[row : row + LANES, column : column + LANES]`, as a tuple."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, top, left = values
        places = ((array, builder.add(top, top.type(offset)), left) for offset in range(LANES))
        vectors = [builder.load(_address(context, builder, signature.args, place), align=4) for place in places]
        half = LANES // 2
        orders = [_INTEGERS([start + i // 2 + i % 2 * LANES for i in range(LANES)]) for start in (0, half)]
        for _ in range(3):  # each perfect shuffle moves one bit of the row's number into the lane's
            vectors = [
                builder.shuffle_vector(vectors[k], vectors[k + half], order) for k in range(half) for order in orders
            ]
        return context.make_tuple(builder, signature.return_type, vectors)

    return types.UniTuple(_vector, LANES)(matrix, row, column), generate


def _lanewise(instruction: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return _vector(_vector, _vector), lambda context, builder, signature, values: instruction(builder, *values)

    return apply


def _teach(symbol: Any, instruction: Callable[[Any, Any, Any], Any]) -> None:
    apply = _lanewise(instruction)

    @overload(symbol)
    def for_vectors(left, right):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202 - must match the lambda
        return (lambda left, right: apply(left, right)) if left == right == _vector else None


_teach(operator.add, _add)
_teach(operator.iadd, _add)
_teach(operator.mul, _multiply)
_teach(operator.sub, lambda builder, left, right: builder.fsub(left, right, flags=_FLAGS))
_teach(operator.truediv, lambda builder, left, right: builder.fdiv(left, right))
maximum = _lanewise(_larger)  # NaN in the second argument comes through


@intrinsic
def sum_of_lanes(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        total = values[0]
        for step in (4, 2, 1):
            total = _add(builder, total, _shuffle(builder, total, [lane ^ step for lane in range(LANES)]))
        return builder.extract_element(total, ir.IntType(32)(0))

    return types.float32(_vector), generate


@intrinsic
def exp(_: Any, vector: Any) -> Any:
    """e^x for x up to 80, to about 2e-7 near zero. Below -60 it stays at e^-60, clear of slow subnormal numbers."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        power = builder.fmul(_larger(builder, _constant(-60), values[0]), _constant(math.log2(math.e)))
        # 2^power is a whole power of two, written straight into a float's exponent, times a series in the rest.
        exponent = builder.fptosi(builder.fadd(power, _constant(_EXPONENT_BIAS + 0.5)), _INTEGERS)
        nearest = builder.sub(exponent, ir.Constant(_INTEGERS, [_EXPONENT_BIAS] * LANES))
        fraction = builder.fsub(power, builder.sitofp(nearest, _FLOATS))
        series = _constant(math.log(2) ** 6 / math.factorial(6))
        for order in reversed(range(6)):
            term = _constant(math.log(2) ** order / math.factorial(order))
            series = _add(builder, _multiply(builder, series, fraction), term)
        whole = builder.shl(exponent, ir.Constant(_INTEGERS, [23] * LANES))
        return builder.fmul(series, builder.bitcast(whole, _FLOATS))

    return _vector(_vector), generate
