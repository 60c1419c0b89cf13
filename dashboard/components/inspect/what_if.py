"""Edit the graph or switch off a capsule, and see the scores before and after."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from capsmodel.errors import InputError
from capsmodel.explain import editing
from capsmodel.explain.editing import Edit, Edited, Join, Part, Relabel, RemoveNode, SwitchOff
from capsmodel.plots.drawing.figure import node_name
from capsmodel.plots.drawing.shading import on_one_scale
from dashboard import actions, view
from dashboard.components.graph_view import graph_view
from dashboard.components.inspect.colouring import Arguing
from dashboard.components.inspect.scope import NODE, OF_GRAPH
from dashboard.components.verdict import verdict_card
from dashboard.queries import runs, traces
from dashboard.queries.traces import Explained
from dashboard.text import literal

EDITS = view.Choices("edit", within=OF_GRAPH)
KIND = view.Choice("change", default="remove", adapts=True)
OTHER_END = view.Choice("to", within=OF_GRAPH, adapts=True)
NEW_LABEL = view.Choice("relabel", within=OF_GRAPH, adapts=True)
CAPSULE = view.Choice("capsule", within=OF_GRAPH, adapts=True)
_KINDS = {
    "remove": "Remove a node",
    "relabel": "Relabel a node",
    "edge": "Add or remove an edge",
    "weight": "Set an edge's weight",
    "capsule": "Switch off a capsule",
}


def what_if(original: Explained, key: str) -> None:
    try:
        edits = [editing.from_text(text) for text in EDITS.texts]
        edited = _applied(original, edits)
    except InputError as error:
        EDITS.gone(f"The edits in this link do not fit this graph and model. {error}")
    subject = traces.after_edits(original, edited) if edits else original
    drawing, details = st.columns([2, 1], gap="medium")
    with drawing:
        with st.container(horizontal=True):
            nodes = _editor(original, subject, edited, edits)

        def pick(node: int) -> None:
            if node >= 0:
                for param, picked in zip((NODE, OTHER_END), [*nodes[1:], int(edited.kept[node])], strict=False):
                    param.set(picked)

        colouring = Arguing(*original.question)
        graph_view(
            subject.figure,
            on_one_scale([colouring.shading(subject), colouring.shading(original)])[0],
            key=f"{key}-edited",
            title=original.titled(colouring.name(original) + ", after edits" * bool(edits)),
            chosen=[edited.place(node) for node in nodes],
            unseen=~subject.trace.seen,
            on_click=pick,
            caption="Click a node to choose it, or two for an edge. Colours are the contributions after your edits.",
        )
    with details:
        before, note = original.trace.lengths if edits else None, original.run.fold_title(original.fold)
        verdict_card(original.target, subject.trace.lengths, original.column, before=before, note=note)
        _history(original, edits)


def _labels(subject: Explained) -> list[str]:
    return sorted(runs.model(subject.run, subject.fold).known_labels - {""}) if subject.graph.labels else []


def _applied(original: Explained, edits: Sequence[Edit]) -> Edited:
    for edit in edits:
        if isinstance(edit, Relabel) and edit.label not in _labels(original):
            raise InputError(f"This fold's model does not know the label {edit.label[:40]!r}.")
        if isinstance(edit, SwitchOff) and edit.channel not in range(len(original.trace.voting_channels)):
            raise InputError(f"The model has no capsule {edit.channel}.")
    return editing.apply(original.graph, edits)


def _editor(original: Explained, subject: Explained, edited: Edited, edits: Sequence[Edit]) -> list[int]:
    """The controls for the next edit. Returns the nodes that it would touch."""
    graph, labels = subject.graph, _labels(original)
    working = {p: name for p, name in enumerate(subject.trace.voting_channels) if p not in edited.silenced}
    names = {int(edited.kept[node]): node_name(graph, node) for node in subject.figure.nodes}
    weighted = graph.weights is not None
    applies = {"relabel": labels and names, "weight": weighted and names, "capsule": working}
    kinds = {kind: title for kind, title in _KINDS.items() if applies.get(kind, names)}
    if not kinds:
        return []
    kind = KIND.selectbox("Edit", kinds, label_visibility="collapsed", width=200)
    nodes = [] if kind == "capsule" else [NODE.selectbox("Node", names, label_visibility="collapsed", width=150)]
    edit: Edit
    if kind == "remove":
        edit, action = RemoveNode(nodes[0]), "Remove"
    elif kind == "relabel":
        titles = {label: f"to {label}" for label in labels}
        edit = Relabel(nodes[0], NEW_LABEL.selectbox("New label", titles, label_visibility="collapsed", width=120))
        action = "Relabel"
    elif kind == "capsule":
        edit = SwitchOff(CAPSULE.selectbox("Capsule", working, label_visibility="collapsed", width=220))
        action = "Switch off"
    else:
        ends = {node: f"{'and' if graph.arcs is None else 'to'} {name}" for node, name in names.items()}
        second = next((node for node in names if node != nodes[0]), None)
        nodes.append(OTHER_END.selectbox("Other node", ends, second, label_visibility="collapsed", width=170))
        start, end = map(edited.place, nodes)
        row = editing.edge_between(graph, start, end)
        if kind == "edge":
            edit, action = (Join(nodes[0], nodes[1]), "Add edge") if row is None else (Part(*nodes), "Remove edge")
        else:
            now = (
                editing.mean_weight(graph)
                if row is None or graph.weights is None
                else graph.weights[row, int(start > end)]
            )
            field = view.Number("new-weight", float(f"{now:.4g}"), -1e12, 1e12, within=(NODE, OTHER_END, *OF_GRAPH))
            weight = field.number_input("Weight", format="%g", step=0.1, label_visibility="collapsed", width=130)
            edit, action = Join(nodes[0], nodes[1], weight), "Set"
    actions.button(action, partial(_add, original, [*edits, edit]), on=(len(edits), edit), type="primary")
    return nodes


def _add(original: Explained, edits: Sequence[Edit]) -> None:
    edited = _applied(original, edits)
    _keep(edits)
    for param in (NODE, OTHER_END):
        if str(param.asked) not in map(str, edited.kept):
            param.set(None)
    CAPSULE.set(None)


def _keep(edits: Sequence[Edit]) -> None:
    EDITS.set([editing.to_text(edit) for edit in edits] or None)


def _history(original: Explained, edits: Sequence[Edit]) -> None:
    with st.card("Edits", height="content") as card:
        if not edits:
            st.caption("None yet. Edits change only this view, never the dataset or the model.")
            return
        with card.header_extras:
            actions.button("Undo", partial(_keep, edits[:-1]), on=len(edits), icon=":material/undo:")
            actions.button("Reset", partial(_keep, []), on=len(edits))
        st.markdown("\n".join(f"1. {literal(_described(original, edit))}" for edit in edits))


def _described(original: Explained, edit: Edit) -> str:
    if isinstance(edit, SwitchOff):
        return f"Switched off {original.trace.voting_channels[edit.channel]}"
    name = partial(node_name, original.graph)
    if isinstance(edit, RemoveNode):
        return f"Removed {name(edit.node)}"
    if isinstance(edit, Relabel):
        return f"Relabelled {name(edit.node)} as {edit.label}"
    ends = ("between {} and {}" if original.graph.arcs is None else "from {} to {}").format(
        name(edit.node), name(edit.other)
    )
    if isinstance(edit, Part):
        return f"Removed the edge {ends}"
    return f"Added an edge {ends}" if edit.weight is None else f"Set the weight {ends} to {edit.weight:g}"
