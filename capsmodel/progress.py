"""How far a long job has come, for whoever is watching."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Watcher: TypeAlias = Callable[[str, float], None]  # what is being done, and the share of it that is done
PAUSE = 2.0  # seconds before the first report, and between reports
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def reporter(what: str) -> Callable[[float], None]:
    """Takes the share that is done, as often as it likes. A job that is soon over reports nothing."""
    watcher, last = _watcher.get(), time.monotonic()

    def report(done: float) -> None:
        nonlocal last
        if watcher is not None and time.monotonic() - last >= PAUSE:
            watcher(what, done)
            last = time.monotonic()

    return report


def track(items: Collection[T], what: str) -> Iterator[T]:
    """The items, with reports on the loop over them."""
    report = reporter(what)
    for done, item in enumerate(items):
        report(done / len(items))
        yield item
