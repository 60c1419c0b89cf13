"""Where a network trains."""

from dataclasses import dataclass
from functools import cache

import torch

from capsmodel.errors import InputError

_NO_CARD = "torch sees no CUDA card"


@dataclass(frozen=True)
class Placement:
    device: torch.device
    name: str  # "cpu", or the card's
    note: str | None = None  # why a card that is there was passed over


def place(asked: str) -> Placement:
    """`asked` is "cpu", "cuda", or "auto": the card if it works, or else the CPU."""
    if asked == "cpu":
        return Placement(torch.device("cpu"), "cpu")
    if (fault := _card_fault()) is None:
        return Placement(torch.device("cuda"), torch.cuda.get_device_name())
    if asked == "cuda":
        raise InputError(f"The device cuda cannot be used: {fault}. Choose auto or cpu.")
    return Placement(torch.device("cpu"), "cpu", None if fault == _NO_CARD else f"Trained on the CPU: {fault}.")


@cache
def _card_fault() -> str | None:
    """Torch calls a card available even where it has no kernels for it, so the card must compute something."""
    if not torch.cuda.is_available():
        return _NO_CARD
    try:
        square = torch.ones(2, 2, device="cuda")
        (square @ square).sum().item()
    except RuntimeError as error:
        return f"the card failed a trial ({str(error).splitlines()[0]})"
    return None
