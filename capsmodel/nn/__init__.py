"""The layers that capsule networks are made of. `CapsulePooling` drops into any torch-geometric model."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from capsmodel.nn.pooling import CapsulePooling

__all__ = ["CapsulePooling"]


def __getattr__(name: str) -> Any:
    """Import torch only when a layer is asked for: maps and kernel baselines use `nn.kernels` without it."""
    if name not in __all__:
        raise AttributeError(f"module 'capsmodel.nn' has no attribute {name!r}")
    from capsmodel.nn.pooling import CapsulePooling

    return CapsulePooling
