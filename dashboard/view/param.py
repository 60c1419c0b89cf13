"""One parameter of the view, and how a widget is tied to it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, NoReturn

import streamlit as st

from capsmodel.errors import CapsError
from dashboard.view import address

_PARTS: defaultdict[str, set[str]] = defaultdict(set)  # by name: the parameters that are declared `within` it


class GoneError(CapsError):
    """The address names something that is not there. The page ends with the message and a way on."""

    def __init__(self, message: str, param: "Param") -> None:
        super().__init__(message)
        self.param = param


@dataclass(frozen=True)
class Param:
    """A value at its `default` is left out of the URL.

    `within` is the parameter whose change clears this one, as a run's clears the fold. One that `follows` is written
    to the URL even where the page chose it, and is the default on the next page, if that page offers it.
    """

    name: str
    default: Any = None
    _: KW_ONLY
    within: "Param | tuple[Param, ...]" = ()
    follows: bool = False

    def __post_init__(self) -> None:
        for whole in self.within if isinstance(self.within, tuple) else [self.within]:
            _PARTS[whole.name].add(self.name)

    @property
    def asked(self) -> str | None:
        """What the URL says, unchecked."""
        texts = address.read().get(self.name)
        return texts[-1] if texts else None

    @property
    def recent(self) -> str | None:
        """What the URL says, or else what has followed the user here."""
        return _memory().get(self.name) if (asked := self.asked) is None else asked

    def set(self, value: Any) -> None:
        """Change the address, in a callback or before the value is read. None goes back to the default."""
        texts = None if value is None or value == self.default else self._texts(value)
        if texts != address.read().get(self.name):
            address.write(dict.fromkeys(_parts(self.name)) | {self.name: texts})
        self._remember(texts[-1] if texts else None)

    def gone(self, message: str = "") -> NoReturn:
        raise GoneError(message or f"This link asks for {self.name} {str(self.asked)[:80]!r}, which is not here.", self)

    def _texts(self, value: Any) -> list[str]:
        return [str(value)]

    def _pin(self, value: Any) -> None:
        if self.follows:
            address.write({self.name: self._texts(value)})
            self._remember(self._texts(value)[-1])

    def _remember(self, text: str | None) -> None:
        memory = _memory()
        if self.follows and memory.get(self.name) != text:
            for part in _parts(self.name):
                memory.pop(part, None)
            memory[self.name] = text

    def _key(self, shown: Any, kind: str = "", held: Callable[[Any], Any] = lambda state: state) -> str:
        """The key of a widget that should hold `shown`.

        Where the address has moved without the widget, the widget is replaced. Were its value set instead, the
        browser's next message could still carry the old one, which would count as a choice.
        """
        counts, name = st.session_state.setdefault("view-widgets", {}), f"view-{self.name}{kind}"
        key = f"{name}-{counts.setdefault(name, 0)}"
        if key not in st.session_state or held(st.session_state[key]) != shown:
            counts[name] += 1
        return f"{name}-{counts[name]}"

    def _tie(
        self, shown: Any, on_change: Callable[[Any], object] | None, decode: Callable[[Any], Any] = lambda shown: shown
    ) -> dict[str, Any]:
        """A widget's `key` and `on_change`. The caller's `on_change` gets the new value once it is in the address."""
        key = self._key(shown)

        def changed() -> None:
            address.visit().moved = True
            self.set(value := decode(st.session_state[key]))
            if on_change:
                on_change(value)
            address.redraw_page()

        return {"key": key, "on_change": changed}


def _memory() -> dict[str, str | None]:
    return st.session_state.setdefault("view-memory", {})


def _parts(name: str) -> set[str]:
    return {each for part in tuple(_PARTS[name]) for each in (part, *_parts(part))}
