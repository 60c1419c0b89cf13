"""Parameters that are switched or typed. A control's further arguments are those of Streamlit's widget."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.view.param import Param

OnChange = Callable[[Any], object] | None


@dataclass(frozen=True)
class Flag(Param):
    default: bool = False

    def get(self) -> bool:
        if (asked := self.asked) not in (None, "true", "false"):
            self.gone(f"This link sets {self.name} to {str(asked)[:80]!r}, and it can only be true or false.")
        return self.default if asked is None else asked == "true"

    def toggle(self, label: str, on_change: OnChange = None, **look: Any) -> bool:
        value = self.get()
        st.toggle(label, value, **self._tie(value, on_change), **look)
        return value

    def expander(self, label: str, **look: Any) -> DeltaGenerator:
        """`get` says whether it is open."""
        value = self.get()
        return st.expander(label, value, **self._tie(value, None), **look)

    def _texts(self, value: Any) -> list[str]:
        return ["true" if value else "false"]


@dataclass(frozen=True)
class Number(Param):
    """Whole if its default is. The limits are included."""

    default: float = 0
    low: float | None = None
    high: float | None = None

    def get(self) -> Any:
        if (asked := self.asked) is None:
            return self.default
        try:
            value = type(self.default)(asked)
        except ValueError:
            value = math.nan
        ends = {"from": self.low, "up to": self.high}
        if not (-1e300 if self.low is None else self.low) <= value <= (1e300 if self.high is None else self.high):
            limits = "".join(f" {word} {end:g}" for word, end in ends.items() if end is not None)
            kind = "a whole number" if isinstance(self.default, int) else "a number"
            self.gone(f"This link sets {self.name} to {asked[:80]!r}, and it must be {kind}{limits}.")
        return value

    def number_input(self, label: str, on_change: OnChange = None, **look: Any) -> Any:
        value = self.get()
        low, high = (None if end is None else type(self.default)(end) for end in (self.low, self.high))
        st.number_input(label, low, high, value, **self._tie(value, on_change), **look)
        return value


@dataclass(frozen=True)
class Text(Param):
    default: str = ""

    def get(self) -> str:
        return self.default if (asked := self.asked) is None else asked

    def text_input(self, label: str, on_change: OnChange = None, **look: Any) -> str:
        st.text_input(label, value := self.get(), **self._tie(value, on_change), **look)
        return value

    def text_area(self, label: str, on_change: OnChange = None, **look: Any) -> str:
        st.text_area(label, value := self.get(), **self._tie(value, on_change), **look)
        return value
