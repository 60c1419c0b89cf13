"""One new graph: its verdict with an explanation or its nearest training graphs, or why it gets none."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from capsmodel.analysis import predict
from capsmodel.data.elements import labels_of, node_kind
from capsmodel.data.graph import Graph
from capsmodel.estimators.prediction import Prediction
from capsmodel.execution import control
from capsmodel.plots import palette
from capsmodel.plots.drawing.figure import lay_out
from capsmodel.store import catalogue
from capsmodel.store.runs import Run
from dashboard import actions, layout
from dashboard.components.classify.answer import answer
from dashboard.components.classify.choices import download
from dashboard.components.gallery import Tile, gallery
from dashboard.components.graph_view import graph_view
from dashboard.components.inspect import explanation
from dashboard.components.maps import place_on_maps
from dashboard.components.run_picker import RUN, pick_target
from dashboard.export import titled
from dashboard.queries import classify, runs
from dashboard.queries.classify import Batch
from dashboard.text import literal

NEIGHBOURS = 5
STAND_IN_FOLDS = 3


def alone(run: Run, fold: int, batch: Batch) -> None:
    """The page for a file with one graph."""
    (prediction,) = classify.predictions(run, batch)
    column = run.target.wanted if prediction.objection else pick_target(run)
    judgement(run, fold, prediction, column)
    if not prediction.objection:
        download(run, batch, column)


def judgement(run: Run, fold: int, prediction: Prediction, column: int) -> None:
    graph = prediction.graph
    verdict, nearest = partial(answer, run, fold, prediction, column), partial(_neighbours, run, fold, graph, column)
    if run.has_capsules and not prediction.objection:
        more = {"On the maps": partial(place_on_maps, run, fold, graph), "Nearest training graphs": nearest}
        explanation(run, fold, graph, key="classify", column=column, verdict=verdict, more=more)
        return
    drawing, card = st.columns([2, 1], gap="medium")
    caption = "The graph as it was read."
    if not prediction.objection:
        caption += f" {literal(run.title)} cannot say which nodes decided; capsule models can."
    with drawing:
        figure = lay_out(graph, names=runs.dataset(run).node_names)
        graph_view(figure, key="unexplained", title=graph.name or "Your graph", caption=caption, height=320)
    with card:
        if prediction.objection:
            _no_verdict(prediction)
            return
        verdict()
    st.subheader("Nearest training graphs", anchor=False)
    nearest()


def _neighbours(run: Run, fold: int, graph: Graph, column: int) -> None:
    dataset, target = runs.dataset(run), run.target
    indices, distances = (each[:NEIGHBOURS] for each in predict.neighbours(run, fold, graph, run.parts(fold).train))
    near, truths = [dataset.graphs[index] for index in indices], target.truths(dataset.targets[indices], column)
    tiles = [Tile(graph, graph.name, "Your graph", names=dataset.node_names)]
    for other, truth, distance in zip(near, truths, distances, strict=True):
        colour = palette.class_colour(target.column_of(truth)) if target.exclusive else None
        note = f"{truth or 'not measured'} · distance {distance:.2f}"
        tiles.append(Tile(other, other.name, note, colour, names=dataset.node_names))
    known = "class" if target.exclusive else f"measured {target.names[column]}"
    if run.has_capsules:
        space = "in capsule space"
    else:
        space = "as this method sees them" if runs.layers(run, fold) else "by their counts of labels and degrees"

    def inspect(place: int) -> None:
        if place:  # the first is the user's own
            layout.go("inspect", graph=indices[place - 1])

    gallery(
        tiles,
        key="nearest",
        title=titled("Nearest training graphs", run, fold, graph=graph),
        caption=f"The training graphs nearest to yours {space}, with their {literal(known)}."
        + " Click one to inspect it." * run.has_capsules,
        on_click=inspect if run.has_capsules else None,
        width=195,
        table=pd.DataFrame({"graph": [other.name for other in near], known: truths, "distance": distances}),
    )


def _no_verdict(prediction: Prediction) -> None:
    """The reason, and a model that fits: one of molecules, or one that reads structure alone."""
    with st.card("No verdict", height="content"):
        if np.isnan(prediction.lengths).any():  # over a limit, which a model of other data would not help with
            st.markdown(literal(prediction.objection))
            return
        social = catalogue.find("IMDB-BINARY")
        if node_kind(labels_of([prediction.graph])).endswith("atoms"):
            kind, name = "model of molecules", catalogue.DEFAULT
        else:
            kind, name = "structure-only model", social.name if social and social.available else "Motifs"

        def train() -> None:
            RUN.set(control.submit(catalogue.load(name), "capsgnn", max_folds=STAND_IN_FOLDS, reuse=True).id)

        st.markdown(f"{literal(prediction.objection)} Any answer would be a guess.")
        st.markdown("CapsLens judges a whole graph. It does not classify nodes or find communities.")
        actions.button(f"Use a {kind}", train, on=name, type="primary", icon=":material/swap_horiz:")
        st.caption(f"It is trained on {name} if need be, and knows only the classes of that dataset.")
        layout.link("datasets", "Train on graphs of your own")
