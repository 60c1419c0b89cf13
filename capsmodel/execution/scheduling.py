"""Which fold starts next."""

import os
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import psutil

from capsmodel.errors import InputError
from capsmodel.execution.queue import QueuedFold

PROCESSES = "CAPSMODEL_PROCESSES"
SHORT_SECONDS = 3.0
_PROCESS_BYTES = 400 * 2**20  # Python and torch, before any data
_CONTEXT_BYTES = 600 * 2**20  # what CUDA takes of a card for each process


@dataclass(frozen=True)
class Capacity:
    """What the folds that run in one place may take together."""

    slots: int
    spare: bool = False  # a short fold may start although long ones hold every slot
    memory: float = float("inf")
    card: float = float("inf")  # its memory, where there is one


def process_cap() -> int | None:
    cap = os.environ.get(PROCESSES, "").strip()
    if cap and not (cap.isdecimal() and int(cap) > 0):
        raise InputError(f"{PROCESSES} must be a whole number of at least 1. Got {cap!r}.")
    return int(cap) if cap else None


def local_slots() -> int:
    """How many folds this machine trains at once."""
    from dask.system import CPU_COUNT  # respects affinity and a container's quota

    return process_cap() or CPU_COUNT


def local_capacity(held_bytes: float) -> Capacity:
    """`held_bytes` is the memory that the worker's children have now."""
    memory = psutil.virtual_memory().available + held_bytes
    return Capacity(local_slots(), process_cap() is None, 0.9 * memory, 0.9 * card_bytes())


@cache
def card_bytes() -> float:
    """What is free on the fullest NVIDIA card before any fold starts. The driver says it, so torch is not imported."""
    query = ["nvidia-smi", "--query-gpu=memory.free", "--format=csv,noheader,nounits"]
    try:
        return 2**20 * min(
            map(float, subprocess.run(query, capture_output=True, check=True, timeout=10).stdout.split())
        )
    except (OSError, subprocess.SubprocessError, ValueError):
        return float("inf")


def choose(
    waiting: Sequence[QueuedFold],
    running: Sequence[QueuedFold],
    served: Mapping[str, float],
    capacity: Capacity,
    is_prepared: Callable[[QueuedFold], bool],
    may_use_card: Callable[[QueuedFold], bool] = lambda _: False,
) -> QueuedFold | None:
    """The next fold of the run that has been served the fewest seconds; among equals, of the oldest.

    So a run's first fold starts in the order of submission, and short runs pass a long one's remaining folds.
    """
    under_way = {queued.preparation for queued in running if queued.prepare_seconds > 1 and not is_prepared(queued)}
    ready = [queued for queued in waiting if queued.preparation not in under_way]
    if len(running) >= capacity.slots:
        if (
            not capacity.spare
            or len(running) > capacity.slots
            or any(queued.seconds <= SHORT_SECONDS for queued in running)
        ):
            return None
        ready = [queued for queued in ready if queued.seconds <= SHORT_SECONDS]
    ready.sort(key=lambda queued: (served.get(queued.run, 0.0), queued.id))
    free = capacity.memory - sum(queued.memory + _PROCESS_BYTES for queued in running)

    def on_card(queued: QueuedFold) -> float:
        return may_use_card(queued) * (queued.memory + _CONTEXT_BYTES)

    def fits(queued: QueuedFold) -> bool:
        room = max(capacity.card - sum(map(on_card, running)), 0)
        return queued.memory + _PROCESS_BYTES <= free and on_card(queued) <= room

    # Only short folds may pass one that waits for memory, or it could wait for ever.
    candidates = [*ready[:1], *(queued for queued in ready if queued.seconds <= SHORT_SECONDS)]
    return next((queued for queued in candidates if not running or fits(queued)), None)
