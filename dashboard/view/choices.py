"""Parameters that choose among what a page offers. A control's further arguments are those of Streamlit's widget.

Options are values, or values with their titles. The URL holds `str(value)`, and titles are shown as plain text.
"""

import re
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from dashboard.text import literal
from dashboard.view import address
from dashboard.view.param import GoneError, Param
from dashboard.view.values import OnChange

T = TypeVar("T")


@dataclass(frozen=True)
class Choice(Param):
    """Where the URL is silent: what has followed the user, else the `default`, else the first option.

    A default that depends on the data is given to the control. `gone` is the message for a link to something else.
    A choice that `adapts` goes back to its default where the user's change of another control takes its option away.
    """

    adapts: bool = field(default=False, kw_only=True)

    def among(self, options: Collection[T], default: T | None = None, gone: str = "") -> T:
        """The chosen one of `options`, without a control."""
        value = self.optional(options, gone)
        if value is None and (recent := self.recent) is not None:
            value = _named(recent, options)
        if value is None:
            usual = (each for each in (default, self.default) if each is not None and each in options)
            value = next(usual, next(iter(options)))
        self._pin(value)
        return value

    def optional(self, options: Iterable[T], gone: str = "") -> T | None:
        """The option that the URL names, if it names one."""
        if (asked := self.asked) is None:
            return None
        if (value := _named(asked, options)) is None:
            if not (self.adapts and address.visit().moved):
                self.gone(gone)
            self.set(None)
        return value

    def selectbox(self, label: str, options: Collection[T], default: T | None = None, **look: Any) -> T:
        def draw(titles: list[str], title: str | None, **rest: Any) -> None:
            st.selectbox(label, titles, None if title is None else titles.index(title), **rest)

        return self._control(draw, options, default, **look)

    def radio(self, label: str, options: Collection[T], default: T | None = None, **look: Any) -> T:
        def draw(titles: list[str], title: str | None, **rest: Any) -> None:
            st.radio(label, titles, None if title is None else titles.index(title), literal, **rest)

        return self._control(draw, options, default, **look)

    def segmented(self, label: str, options: Collection[T], default: T | None = None, **look: Any) -> T:
        def draw(titles: list[str], title: str | None, **rest: Any) -> None:
            st.segmented_control(label, titles, default=title, required=True, format_func=literal, **rest)

        return self._control(draw, options, default, **look)

    def table(self, table: pd.DataFrame, options: Iterable[T], chosen: T | None, **look: Any) -> None:
        """A table with an option in each row, and a tick on `chosen`, which came from `among` or `optional`."""
        values = list(options)
        ticked = [values.index(chosen)] if chosen in values else []
        # A tick is a row's number, which holds only for these rows in this order.
        key = self._key(ticked, f"-table-{zlib.crc32(repr(values).encode())}", lambda state: state.selection.rows)

        def changed() -> None:
            rows, address.visit().moved = st.session_state[key].selection.rows, True
            self.set(values[rows[0]] if rows else None)
            address.redraw_page()

        st.dataframe(
            table,
            key=key,
            on_select=changed,
            selection_mode="single-row-required" if ticked and self.follows else "single-row",
            selection_default={"selection": {"rows": ticked}},
            **{"hide_index": True, **look},
        )

    def _control(
        self,
        draw: Callable[..., None],
        options: Collection[T],
        default: T | None,
        gone: str = "",
        on_change: OnChange = None,
        **look: Any,
    ) -> T:
        values = _by_title(options)
        try:
            value = self.among(options, default, gone)
        except GoneError:  # an empty control is the way to something else
            draw(list(values), None, **self._tie(None, on_change, values.get), **look)
            raise
        title = next(title for title, each in values.items() if each == value)
        draw(list(values), title, **self._tie(title, on_change, values.get), **look)
        return value


@dataclass(frozen=True)
class Choices(Param):
    """Any number of options, in the order in which they were chosen."""

    @property
    def texts(self) -> list[str]:
        """What the URL says, unchecked."""
        return [text for text in address.read().get(self.name, []) if text]

    def among(self, options: Iterable[T], default: Iterable[T] = ()) -> list[T]:
        if self.asked is None:
            return list(default)
        known = {str(option): option for option in options}
        if strange := [text for text in self.texts if text not in known]:
            self.gone(f"This link asks for {self.name} {strange[0][:80]!r}, which is not here.")
        return [known[text] for text in dict.fromkeys(self.texts)]

    def multiselect(
        self, label: str, options: Collection[T], default: Collection[T] = (), on_change: OnChange = None, **look: Any
    ) -> list[T]:
        values, chosen = _by_title(options), self.among(options, default)
        titles = {value: title for title, value in values.items()}
        shown = [titles[value] for value in chosen]

        def decode(picked: list[str]) -> list[T] | None:
            return [values[title] for title in picked] if picked or default else None

        st.multiselect(label, list(values), shown, **self._tie(shown, on_change, decode), **look)
        return chosen

    def _texts(self, value: Any) -> list[str]:
        return [str(each) for each in value] or [""]


def _named(text: str, options: Iterable[T]) -> T | None:
    return next((option for option in options if str(option) == text), None)


def _by_title(options: Collection[T]) -> dict[str, T]:
    """A widget tells its options apart by their titles, so a repeated one is numbered."""
    values: dict[str, T] = {}
    for place, value in enumerate(options, 1):
        title = str(options[value] if isinstance(options, Mapping) else value)
        values[f"{title} ({place})" if title in values else title] = value
    return values


def tabs(views: Mapping[str, Callable[[], object]], name: str = "tab") -> None:
    """A tab for each view, with `tab=what-if` in the URL for "What if". Only the open one is called."""
    slugs = {title: re.sub(r"\W+", "-", title.lower()) for title in views}
    param = Choice(name, next(iter(slugs.values())), adapts=True)
    slug = param.among(slugs.values())
    title = next(title for title in views if slugs[title] == slug)
    tie = param._tie(title, None, slugs.get)
    # Streamlit counts the default as part of the tabs' identity, so it is kept for as long as the key is.
    if (first := st.session_state.get(f"view-opened-{name}", [None]))[0] != (tie["key"], list(views)):
        st.session_state[f"view-opened-{name}"] = first = (tie["key"], list(views)), title
    with st.tabs(list(views), default=first[1], **tie)[list(views).index(title)]:
        views[title]()


def on_point(key: str, act: Callable[[Mapping[str, Any]], object]) -> dict[str, Any]:
    """Options for the chart `key`, which make a click call `act` with Plotly's point."""

    def clicked() -> None:
        for point in st.session_state[key].selection.points[:1]:
            act(point)
            address.redraw_page()

    return {"on_select": clicked, "selection_mode": "points"}
