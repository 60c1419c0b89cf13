"""Channel maps that never keep a page waiting, and a new graph's place on them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import streamlit as st

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.explain import maps
from capsmodel.explain.maps import Map
from capsmodel.plots import palette
from capsmodel.plots.charts.maps import Colouring, cells
from capsmodel.store.runs import Run
from dashboard.components.chart import chart
from dashboard.queries import channels, runs

PERPLEXITY = 30


def by_class(run: Run, graphs: Array) -> Colouring:
    colours = {name: palette.class_colour(index) for index, name in enumerate(run.class_names)}
    return Colouring("Class", np.array(run.class_names, dtype=object)[runs.dataset(run).targets[graphs]], colours)


def maps_now(vectors: Mapping[str, Array], perplexity: float) -> dict[str, Map]:
    """The maps as they stand, the most urgent first. Call `await_tsne` with them once they are drawn."""
    return dict(zip(vectors, channels.atlas().maps(list(vectors.values()), perplexity), strict=True))


def await_tsne(drawn: Sequence[Map], perplexity: float) -> None:
    """While some maps are still a PCA: a progress bar, and a reload when the first and when the last is ready."""

    @st.fragment(run_every=1)
    def watch() -> None:
        ready = [each.is_tsne for each in channels.atlas().maps([each.vectors for each in drawn], perplexity)]
        if all(ready) or ready[0] != drawn[0].is_tsne:
            st.rerun()
        if channels.atlas().busy:
            st.progress(
                sum(ready) / len(ready), f"t-SNE: {sum(ready)} of {len(ready)} maps. PCA stands in for the others."
            )
        else:
            st.caption("PCA stands in for t-SNE maps that could not be saved. Is the disk full?")

    if not all(each.is_tsne for each in drawn):
        watch()


def points_table(drawn: Mapping[str, Map], graphs: Array, colouring: Colouring) -> pd.DataFrame:
    return pd.concat(
        pd.DataFrame(each.points, columns=["x", "y"]).assign(
            map=name, method="t-SNE" if each.is_tsne else "PCA", graph=graphs, colour=colouring.values
        )
        for name, each in drawn.items()
    )


def place_on_maps(run: Run, fold: int, graph: Graph) -> None:
    """Where a graph from outside the dataset, already in its vocabulary, lands on every channel's map."""
    graphs = maps.sample(np.arange(len(runs.dataset(run))))
    known = {name: channel for name, channel in channels.channels(run, fold).items() if channel.role != "view"}
    own = maps.channels_of(runs.model(run, fold).capsules([graph]).layers)
    drawn = maps_now({name: channel.vectors[graphs] for name, channel in known.items()}, PERPLEXITY)
    colouring = by_class(run, graphs)
    figure = cells(
        {name: each.points for name, each in drawn.items()},
        colouring,
        columns=7,
        height=40 + 150 * -(-len(drawn) // 7),
        newcomer={name: each.place(own[name].vectors[0]) for name, each in drawn.items()},
    )
    caption = "Each dot is a graph of the dataset. The star sits among the five whose capsules are nearest to yours."
    chart(figure, lambda: points_table(drawn, graphs, colouring), key="place-on-maps", caption=caption)
    await_tsne(list(drawn.values()), PERPLEXITY)
