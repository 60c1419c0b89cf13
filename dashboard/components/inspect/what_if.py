"""Edit the graph or switch off a capsule, and see the scores before and after."""

from dataclasses import dataclass, field

import numpy as np
import streamlit as st

from capsmodel.errors import InputError
from capsmodel.explain.editing import Edit, Edited, Join, Part, Relabel, RemoveNode, SwitchOff, apply
from capsmodel.plots.drawing.scene import node_name
from capsmodel.plots.drawing.shading import on_one_scale
from dashboard.components.graph_view import graph_view
from dashboard.components.inspect.colouring import Arguing
from dashboard.components.verdict import verdict_card
from dashboard.queries import runs, traces
from dashboard.queries.traces import Explained
from dashboard.text import literal

_REMOVE, _RELABEL, _EDGE, _CAPSULE = "Remove a node", "Relabel a node", "Add or remove an edge", "Switch off a capsule"


@dataclass
class _Draft:
    """One visitor's edits of one graph."""

    edits: list[tuple[Edit, str]] = field(default_factory=list)  # each with its description
    picked: list[int] = field(default_factory=list)  # nodes of the unedited graph, the latest last
    refusal: str = ""

    def add(self, original: Explained, edit: Edit, description: str) -> None:
        try:
            apply(original.graph, [*(earlier for earlier, _ in self.edits), edit])
            self.edits.append((edit, description))
        except InputError as error:
            self.refusal = str(error)

    def undo(self) -> None:
        del self.edits[-1:]


def what_if(original: Explained, key: str) -> None:
    slot = f"{key}-edits-{original.run.id}-{original.fold}-{traces.fingerprint(original.graph)}"
    draft = st.session_state.setdefault(slot, _Draft())
    edited = apply(original.graph, [edit for edit, _ in draft.edits])
    subject = traces.after_edits(original, edited) if draft.edits else original
    drawing, details = st.columns([2, 1], gap="medium")
    with drawing:
        with st.container(horizontal=True):
            ringed = _editor(original, subject, edited, draft, key)
        colouring = Arguing(*original.rivals)
        graph_view(
            subject.figure,
            on_one_scale([colouring.shading(subject), colouring.shading(original)])[0],
            key=f"{key}-edited",
            ringed=[edited.place(node) for node in ringed],
            unseen=~subject.trace.seen,
            on_click=lambda node: draft.picked.append(int(edited.kept[node])) if node >= 0 else None,
            caption="Click a node to choose it, or two for an edge. Colours are the contributions after your edits.",
        )
    with details:
        before = original.trace.lengths if draft.edits else None
        verdict_card(original.run.class_names, subject.trace.lengths, before=before, note=f"Fold {original.fold + 1}")
        _history(draft, key)


def _editor(original: Explained, subject: Explained, edited: Edited, draft: _Draft, key: str) -> list[int]:
    """The controls for the next edit. Returns the nodes that it would touch."""
    graph, channels = subject.graph, subject.trace.voting_channels
    labels = sorted(runs.model(subject.run, subject.fold).known_labels - {""}) if graph.labels else []
    kinds = [kind for kind in (_REMOVE, _RELABEL, _EDGE, _CAPSULE) if labels or kind != _RELABEL]
    kind = st.selectbox("Edit", kinds, key=f"{key}-edit", label_visibility="collapsed", width=200)
    names = {int(edited.kept[node]): node_name(graph, node) for node in subject.figure.nodes}
    nodes = [] if kind == _CAPSULE else _node_pickers(draft, names, 2 if kind == _EDGE else 1, key)
    edit: Edit | None
    if kind == _REMOVE:
        edit, action, description = RemoveNode(nodes[0]), "Remove", f"Removed {names[nodes[0]]}"
    elif kind == _RELABEL:
        label = st.selectbox("New label", labels, format_func="to {}".format, label_visibility="collapsed", width=120)
        edit, action, description = Relabel(nodes[0], label), "Relabel", f"Relabelled {names[nodes[0]]} as {label}"
    elif kind == _EDGE:
        joined = (graph.edges == np.sort([edited.place(node) for node in nodes])).all(axis=1).any()
        edit, action = (Part if joined else Join)(*nodes), "Remove edge" if joined else "Add edge"
        description = f"{'Parted' if joined else 'Joined'} {names[nodes[0]]} and {names[nodes[1]]}"
    else:
        working = [channel for channel in range(len(channels)) if channel not in edited.silenced]
        off = st.selectbox(
            "Capsule", working, format_func=channels.__getitem__, label_visibility="collapsed", width=220
        )
        edit, action = None if off is None else SwitchOff(off), "Switch off"
        description = f"Switched off {channels[off or 0]}"
    st.button(action, type="primary", disabled=not edit, on_click=draft.add, args=(original, edit, description))
    return nodes


def _node_pickers(draft: _Draft, names: dict[int, str], count: int, key: str) -> list[int]:
    """Select boxes that show the latest `count` picks, whether those were made here or in the drawing."""
    spare = [*names][:2] * 2
    draft.picked = [*spare, *(node for node in draft.picked if node in names)][-2:]
    for place, label in zip(range(-count, 0), ["Node", "Other node"], strict=False):
        box = f"{key}-{label}"
        st.session_state[box] = draft.picked[place]
        st.selectbox(
            label,
            list(names),
            format_func=names.__getitem__,
            key=box,
            on_change=lambda place=place, box=box: draft.picked.__setitem__(place, st.session_state[box]),
            label_visibility="collapsed",
            width=150,
        )
    return draft.picked[-count:]


def _history(draft: _Draft, key: str) -> None:
    if draft.refusal:
        st.warning(draft.refusal, icon=":material/block:")
        draft.refusal = ""
    with st.card("Edits", height="content") as card:
        if not draft.edits:
            st.caption("None yet. Edits change only this view, never the dataset or the model.")
            return
        card.header_extras.button("Undo", key=f"{key}-undo", icon=":material/undo:", on_click=draft.undo)
        card.header_extras.button("Reset", key=f"{key}-reset", on_click=draft.edits.clear)
        st.markdown("\n".join(f"1. {literal(description)}" for _, description in draft.edits))
