"""Channel maps that never keep a page waiting, and a new graph's place on them."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
import streamlit as st

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.explain import maps
from capsmodel.explain.maps import Map
from capsmodel.plots.charts.maps import Colouring, cells, on_paper
from capsmodel.plots.targets import by_target
from capsmodel.store.runs import Run
from dashboard.components.chart import chart
from dashboard.components.run_picker import TARGET
from dashboard.export import titled
from dashboard.queries import channels, runs

USUAL_PERPLEXITY = 30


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


def points_table(run: Run, drawn: Mapping[str, Map], graphs: Array, colouring: Colouring) -> Callable[[], pd.DataFrame]:
    dataset = runs.dataset(run)

    def table() -> pd.DataFrame:
        about = {"graph": graphs, "name": [dataset.graphs[index].name for index in graphs]}
        rows = pd.DataFrame(about).assign(**{f"colour: {colouring.title}": colouring.values})
        return pd.concat(
            rows.assign(map=name, method="t-SNE" if each.is_tsne else "PCA", x=each.points[:, 0], y=each.points[:, 1])
            for name, each in drawn.items()
        )

    return table


def place_on_maps(run: Run, fold: int, graph: Graph) -> None:
    """Where a graph from outside the dataset, already in its vocabulary, lands on every channel's map."""
    dataset, target = runs.dataset(run), run.target
    graphs = maps.sample(np.arange(len(dataset)))
    known = {name: channel for name, channel in channels.channels(run, fold).items() if channel.role != "view"}
    own = maps.channels_of(runs.model(run, fold).capsules([graph]).layers)
    drawn = maps_now({name: channel.vectors[graphs] for name, channel in known.items()}, USUAL_PERPLEXITY)
    colouring = by_target(target, dataset.targets[graphs], target.column_of(TARGET.optional(target.names)))
    stars = {name: each.place(own[name].vectors[0]) for name, each in drawn.items()}
    points = {name: each.points for name, each in drawn.items()}
    chart(
        cells(points, colouring, columns=7, height=40 + 150 * -(-len(drawn) // 7), newcomer=stars),
        points_table(run, drawn, graphs, colouring),
        key="place-on-maps",
        title=titled("On the maps", run, fold, graph=graph),
        paper=lambda: on_paper(points, colouring, stars),
        caption="Each dot is a graph of the dataset. The star sits among the five whose capsules are nearest to yours.",
    )
    await_tsne(list(drawn.values()), USUAL_PERPLEXITY)
