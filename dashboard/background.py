"""Work of some seconds that no page waits for. It runs in a thread, and the page reloads when it is done."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

import streamlit as st

from capsmodel import progress

T = TypeVar("T")
_GRACE = 0.3  # seconds: what is cached is shown without a second run of the page


class _Work:
    def __init__(self, make: Callable[[], Any]) -> None:
        self.future, self.stage = Future[Any](), ("", 0.0)
        threading.Thread(target=self._run, args=(make,), daemon=True).start()
        wait([self.future], _GRACE)

    def _run(self, make: Callable[[], Any]) -> None:
        try:
            with progress.watched(lambda *stage: setattr(self, "stage", stage)):
                self.future.set_result(make())
        except Exception as error:
            self.future.set_exception(error)


@st.cache_resource(max_entries=40, show_spinner=False)
def _work(key: Hashable, _make: Callable[[], Any]) -> _Work:
    return _Work(_make)


def result(key: Hashable, make: Callable[[], T], title: str) -> T | None:
    """What `make` gives, or else None and a progress bar. All visitors share the work of one `key`."""
    work = _work(key, make)
    if work.future.done():
        if work.future.exception():
            _work.clear(key, make)  # the next visit tries again
        made: T = work.future.result()
        return made

    @st.fragment(run_every=1)
    def watch() -> None:
        if work.future.done():
            st.rerun()
        step, share = work.stage
        st.progress(share, f"Working: {title}. {step}")

    watch()
    return None
