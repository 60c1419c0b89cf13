"""One new graph: its verdict and explanation, or why it gets none."""

import streamlit as st

from capsmodel.analysis import predict
from capsmodel.analysis.predict import Prediction
from capsmodel.data.elements import labels_of, node_kind
from capsmodel.data.graph import Graph
from capsmodel.execution import control
from capsmodel.plots import palette
from capsmodel.store import catalogue
from capsmodel.store.runs import Run
from dashboard import layout, selection
from dashboard.components.gallery import Tile, gallery
from dashboard.components.graph_view import graph_view
from dashboard.components.inspect import explanation
from dashboard.components.maps import place_on_maps
from dashboard.components.verdict import verdict_card
from dashboard.queries import runs
from dashboard.text import literal

NEIGHBOURS = 5
STAND_IN_FOLDS = 3


def judgement(run: Run, fold: int, prediction: Prediction) -> None:
    graph = prediction.graph
    if prediction.objection:
        drawing, reason = st.columns([3, 2])
        with drawing:
            graph_view(graph, key="unjudged", caption="The graph as it was read.")
        with reason:
            _no_verdict(graph, prediction.objection)
        return

    def verdict() -> None:
        note = f"{prediction.agreeing} of {len(prediction.fold_lengths)} folds agree · explained by fold {fold + 1}"
        verdict_card(run.target, prediction.lengths, note=note)
        if prediction.warnings:
            st.warning("\n\n".join(map(literal, prediction.warnings)), icon=":material/warning:")
        if graph.edge_labels is None and node_kind(labels_of([graph])).endswith("atoms"):
            st.caption("The file gives no bond types, so every bond is drawn as a single one.")

    more = {
        "On the maps": lambda: place_on_maps(run, fold, graph),
        "Nearest training graphs": lambda: _neighbours(run, fold, graph),
    }
    explanation(run, fold, graph, key="classify", verdict=verdict, more=more)


def _neighbours(run: Run, fold: int, graph: Graph) -> None:
    dataset, (indices, distances) = runs.dataset(run), predict.neighbours(run, fold, graph, run.folds[fold].train)
    tiles = [Tile(graph, graph.name, "Your graph")]
    for index, distance in zip(indices[:NEIGHBOURS], distances, strict=False):
        near, target = dataset.graphs[index], dataset.targets[index]
        tiles.append(Tile(near, near.name, f"{run.class_names[target]} · {distance:.2f}", palette.class_colour(target)))
    caption = (
        "The training graphs nearest in this fold's capsule space, with class and distance. Click one to inspect it."
    )
    if clicked := gallery(tiles, key="nearest", caption=caption, clickable=True, width=195):
        selection.go("inspect", graph=indices[clicked - 1])


def _no_verdict(graph: Graph, objection: str) -> None:
    """The reason, and a model that fits: one of molecules, or one that reads structure alone."""
    social = catalogue.find("IMDB-BINARY")
    if node_kind(labels_of([graph])).endswith("atoms"):
        kind, name = "model of molecules", catalogue.DEFAULT
    else:
        kind, name = "structure-only model", social.name if social and social.available else "Motifs"
    with st.card("No verdict", height="content"):
        st.markdown(f"{literal(objection)} Any answer would be a guess.")
        st.markdown("CapsLens gives one class to a whole graph. It does not classify nodes or find communities.")
        if st.button(f"Use a {kind}", type="primary", icon=":material/swap_horiz:"):
            run = control.submit(catalogue.load(name), "capsgnn", max_folds=STAND_IN_FOLDS, reuse=True)
            selection.choose(run=run.id)
            st.rerun()
        st.caption(f"It is trained on {name} if need be, and knows only the classes of that dataset.")
        layout.link("datasets", "Train on graphs of your own")
