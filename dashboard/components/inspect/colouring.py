"""What to colour nodes by: where the model looked, or what each node argued for."""

from dataclasses import dataclass

import streamlit as st

from capsmodel.plots import palette
from capsmodel.plots.drawing.shading import Shading, relative, signed
from capsmodel.training.trace import Trace
from dashboard import selection
from dashboard.queries.traces import Explained
from dashboard.text import literal

CONTRIBUTIONS = "Contributions"
_MEAN = "Mean of all channels"


@dataclass(frozen=True)
class Looking:
    """The model's node measure in one channel, or averaged."""

    channel: int | None = None

    def shading(self, subject: Explained) -> Shading:
        measure = subject.trace.measure
        if self.channel is None:
            return relative(measure.name, measure.values.mean(axis=1))
        return relative(f"{measure.name}, {measure.channels[self.channel]}", measure.values[:, self.channel])

    def caption(self, subject: Explained) -> str:
        return f"{literal(subject.trace.measure.about)} 1× is the uniform share."


@dataclass(frozen=True)
class Arguing:
    """Contributions to one class, or to its lead over a `rival`."""

    target: int
    rival: int | None = None

    def shading(self, subject: Explained) -> Shading:
        names, shares = subject.run.class_names, subject.trace.contributions
        colour = palette.class_colour(self.target)
        if self.rival is None:
            return signed(f"Against ← → for {names[self.target]}", shares[:, self.target], colour)
        title = f"For {names[self.rival]} ← → for {names[self.target]}"
        return signed(title, shares[:, self.target] - shares[:, self.rival], colour, palette.class_colour(self.rival))

    def caption(self, subject: Explained) -> str:
        trace = subject.trace
        total, padding = (
            parts[self.target] - (0 if self.rival is None else parts[self.rival])
            for parts in (trace.contributions.sum(axis=0), trace.remainder)
        )
        whole = "the capsule's length" if self.rival is None else "the gap between the two lengths"
        summed = f"The nodes ({total:+.2f}) and the padding ({padding:+.2f})" if trace.remainder.any() else "The nodes"
        return f"{summed} sum to **{total + padding:.2f}**, {whole}. {literal(trace.contributions_about)}"


def colouring_picker(subject: Explained, key: str) -> Looking | Arguing:
    """Two controls, for a horizontal container."""
    name, names = subject.trace.measure.name, subject.run.class_names
    kind = st.segmented_control(
        "Colour nodes by",
        [False, True],
        format_func=lambda signed: CONTRIBUTIONS if signed else literal(name),
        default=False,
        required=True,
        key=f"{key}-signed",
        label_visibility="collapsed",
        persist_state="session",
    )
    if not kind:
        return Looking(_channel(subject.trace))
    target = st.selectbox(
        "Class",
        [-1, *range(len(names))],
        format_func=lambda k: "Prediction against runner-up" if k < 0 else f"For or against {names[k]}",
        key=f"{key}-class",
        label_visibility="collapsed",
        width=250,
    )
    return Arguing(*subject.rivals) if target < 0 else Arguing(target)


def _channel(trace: Trace) -> int | None:
    channels = trace.measure.channels
    if len(channels) == 1:
        return None
    titles = {name: name for name in (_MEAN, *channels)}
    chosen = selection.picker("channel", "Channel", titles, label_visibility="collapsed", width=250)
    return None if chosen == _MEAN else channels.index(chosen)
