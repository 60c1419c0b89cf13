"""Checks of shapes and indices. Kernels check no bounds, so nothing reaches one without these."""

import torch
from torch import Tensor

from capsmodel.nn.kernels.indices import survey

_INDICES = (torch.int64, torch.int32)


def check_shape(name: str, tensor: Tensor, *shape: int | None) -> torch.Size:
    """The tensor's shape, which must be `shape`. None stands for any size."""
    found = tensor.shape
    if found == shape:
        return found
    if len(found) == len(shape):
        for size, wanted in zip(found, shape, strict=True):
            if wanted is not None and size != wanted:
                break
        else:
            return found
    described = ", ".join("any" if size is None else str(size) for size in shape)
    raise ValueError(f"{name} must have the shape ({described}). Got ({', '.join(map(str, found))}).")


def check_indices(name: str, indices: Tensor, low: int, high: float) -> None:
    """All must be whole numbers from `low`, and under `high`."""
    if indices.dtype not in _INDICES:
        raise ValueError(f"{name} must be int64 or int32. Got {indices.dtype}.")
    if indices.numel():
        least, greatest, _ = survey(indices.numpy(force=True).ravel())
        if least < low or greatest >= high:
            raise ValueError(f"{name} must lie in [{low}, {high}). Got {least} to {greatest}.")


def check_ptr(name: str, ptr: Tensor, total: int) -> None:
    """`ptr` must cut `total` rows into consecutive groups, of which some may be empty."""
    if ptr.dtype not in _INDICES or ptr.dim() != 1 or not ptr.numel():
        raise ValueError(f"{name} must be a vector of int64 or int32. Got {ptr.dtype} of shape {tuple(ptr.shape)}.")
    bounds = ptr.tolist()
    if bounds[0] != 0 or bounds[-1] != total or bounds != sorted(bounds):
        raise ValueError(f"{name} must ascend from 0 to {total}. Got {ptr}.")
