"""The choice between an op's kernel and its definition, and the one place where kernels meet autograd."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import torch
from torch import Tensor

from capsmodel.arrays import Array
from capsmodel.nn.kernels import Differentiated

# Kernels where they can run and else "tensors"; tensor operations; those with every vote of a routing built.
Engine: TypeAlias = Literal["auto", "tensors", "votes"]

_ENGINES = get_args(Engine)
_engine: ContextVar[Engine] = ContextVar("engine", default="auto")
current_engine = _engine.get


@contextmanager
def engine(name: Engine) -> Iterator[None]:
    """Compute the ops of this block, and their gradients, with that engine. Other threads keep their own."""
    if name not in _ENGINES:
        raise ValueError(f"The engine must be one of {', '.join(_ENGINES)}. Got {name!r}.")
    token = _engine.set(name)
    try:
        yield
    finally:
        _engine.reset(token)


def kernels_take(*tensors: Tensor) -> bool:
    for each in tensors:
        if not (each.is_cpu and each.dtype is torch.float32 and each.layout is torch.strided and each.numel()):
            return False
    return _engine.get() == "auto"


def array(tensor: Tensor, dtype: type | None = None) -> Array:
    """The tensor's own memory when it is contiguous and of that type, otherwise a copy that is."""
    return np.ascontiguousarray(tensor.numpy(), dtype)


def run(kernel: Callable[..., Differentiated], *tensors: Tensor, **constants: Any) -> Tensor:
    """Call `kernel` as one step of autograd, which gives each of the `tensors` a gradient."""
    return _Step.apply(kernel, constants, *tensors)


class _Step(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, kernel: Callable[..., Differentiated], constants: dict[str, Any], *tensors: Tensor) -> Tensor:
        values, ctx.pull_back = kernel(*map(array, tensors), **constants)
        result = torch.from_numpy(values)
        ctx.save_for_backward(result, *tensors)
        return result

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        if torch.is_grad_enabled():
            raise RuntimeError('Kernels have no second derivatives. Run the forward pass under ops.engine("tensors").')
        _ = ctx.saved_tensors  # raises if memory that the kernel kept has been changed in place
        return None, None, *map(torch.from_numpy, ctx.pull_back(array(gradient)))
