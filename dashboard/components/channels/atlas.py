"""Every channel's map, with one enlarged."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st

from capsmodel.arrays import Array
from capsmodel.explain import maps
from capsmodel.plots import palette
from capsmodel.plots.charts.maps import FAINT, NOT_MEASURED, Colouring
from capsmodel.plots.patterns import source_tile
from capsmodel.plots.targets import by_target
from capsmodel.store.runs import Run
from dashboard import layout, view
from dashboard.components.channels.choices import capsule_channels, graph_gallery, source_gallery
from dashboard.components.channels.map_views import map_grid, map_view
from dashboard.components.graph_picker import errors, graph_titles, truths
from dashboard.components.maps import USUAL_PERPLEXITY, await_tsne, maps_now, points_table
from dashboard.components.patterns import choices as pattern_choices
from dashboard.components.run_picker import CHANNEL, FOLD, RUN
from dashboard.export import titled
from dashboard.queries import channels, patterns, runs

LASSO_TILES = 24
COLOUR_BY = view.Choice("by", adapts=True)
CLASSES = view.Choices("classes", within=RUN)
PERPLEXITY = view.Choice("perplexity", default=USUAL_PERPLEXITY)
POINTER = view.Choice("pointer", default="click")
LASSO = view.Choices("lasso", within=(RUN, FOLD, CHANNEL, CLASSES, PERPLEXITY, POINTER))  # the graphs that are drawn
CAUGHT = view.Number("caught", 0, 0, within=LASSO)  # how many were inside it
_PERPLEXITY = "About how many neighbours t-SNE keeps near each graph. Low values show fine clusters."


def atlas(run: Run, fold: int, column: int) -> None:
    known, colourings = capsule_channels(run, fold), _colourings(run, fold, column)
    graphs, wanted = np.arange(run.graphs), []
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = CHANNEL.selectbox("Channel", list(known), width=260)
        colour_by = COLOUR_BY.selectbox("Colour by", list(colourings), width=160)
        if run.target.exclusive:
            wanted = CLASSES.multiselect("Classes", run.target.names, placeholder="All classes", width=300)
        perplexity = PERPLEXITY.selectbox("Perplexity", [5, 10, 20, 30, 50, 100], width=110, help=_PERPLEXITY)
        lasso = POINTER.segmented("Pointer", {"click": "Click", "lasso": "Lasso"}) == "lasso"
    graphs = maps.sample(graphs[np.isin(truths(run, column), wanted)] if wanted else graphs)
    if not len(graphs):
        layout.empty_state("No graph has these classes", "Choose others above.")
    drawn = maps_now({name: known[name].vectors[graphs] for name in (chosen, *known)}, perplexity)
    colouring = colourings[colour_by](graphs)

    left, right = st.columns([6, 5])
    sources = patterns.sources(run, fold) or {}
    with left:
        _enlarged(run, fold, column, chosen, drawn[chosen], graphs, colouring, lasso)
        if chosen in sources and not lasso:
            source_gallery(run, fold, chosen, sources[chosen])
    with right:
        map_grid(
            {name: drawn[name].points for name in known},
            colouring,
            points_table(run, drawn, graphs, colouring),
            title=titled("Maps of all channels", run, fold),
            caption="Every channel of this fold; a capsule is named after what feeds it. Click a map to enlarge it.",
            chosen=chosen,
            on_pick=CHANNEL.set,
            meanings={name: source_tile(own[0], runs.dataset(run).node_names) for name, own in sources.items() if own},
        )
    await_tsne(list(drawn.values()), perplexity)
    if lasso and (picked := LASSO.among(range(run.graphs))):
        caption = f"{len(picked)} of the {max(CAUGHT.get(), len(picked)):,} graphs in the lasso. Click one to open it."
        title = titled(f"A region of the map of {chosen}", run, fold)
        graph_gallery(run, fold, column, np.array(picked[:LASSO_TILES]), key="lasso", title=title, caption=caption)


def _enlarged(
    run: Run, fold: int, column: int, name: str, drawn: maps.Map, graphs: Array, colouring: Colouring, lasso: bool
) -> None:
    def catch(rows: list[int]) -> None:
        LASSO.set(maps.sample(graphs[rows], LASSO_TILES).tolist() or None)
        CAUGHT.set(len(rows))

    method = "t-SNE" if drawn.is_tsne else "PCA"
    caption = (
        f"{method} of {len(graphs):,} graphs; diamonds are test graphs. Neighbours have similar capsules, but long "
        "distances mean little. "
        + ("Draw around a region to see its graphs below." if lasso else "Click a point to open its graph.")
    )
    map_view(
        drawn.points,
        colouring,
        _tips(run, fold, column, graphs),
        runs.splits(run, fold)[graphs] == "test",
        points_table(run, {name: drawn}, graphs, colouring),
        title=titled(f"{method} map of {name}, with test graphs as diamonds", run, fold),
        caption=caption,
        lasso=lasso,
        on_pick=catch if lasso else lambda rows: layout.go("inspect", graph=graphs[rows[0]]),
    )


@st.cache_resource(max_entries=8, show_spinner=False, hash_funcs=runs.BY_RUN)
def _tips(run: Run, fold: int, column: int, graphs: Array) -> list[str]:
    splits = runs.splits(run, fold)
    return [f"{title} · {splits[graph]}" for graph, title in graph_titles(run, fold, column, graphs.tolist()).items()]


def _colourings(run: Run, fold: int, column: int) -> dict[str, Callable[[Array], Colouring]]:
    """By title: what colours any of the dataset's graphs."""
    target, statistics = run.target, channels.statistics(run)
    name = target.names[column]

    def measured(graphs: Array) -> Colouring:
        return by_target(target, runs.dataset(run).targets[graphs], column)

    def predicted(graphs: Array) -> Colouring:
        title = f"Predicted {name}" if target.continuous else f"Score for {name}"
        return Colouring(title, runs.result(run, fold).scores[graphs, column])

    def error(graphs: Array) -> Colouring:
        return Colouring(f"Predicted less measured {name}", errors(run, fold, column)[graphs], signed=True)

    def mistakes(graphs: Array) -> Colouring:
        wrong = errors(run, fold, column)[graphs]
        colours = {NOT_MEASURED: FAINT, "Right": palette.MUTED, "Wrong": palette.WRONG}
        return Colouring("Mistakes", np.select([wrong > 0, wrong == 0], ["Wrong", "Right"], NOT_MEASURED), colours)

    def split(graphs: Array) -> Colouring:
        colours = {"unused": FAINT, "train": palette.MUTED, "validation": palette.CLASSES[4], "test": palette.ACCENT}
        return Colouring("Split", runs.splits(run, fold)[graphs], colours)

    def statistic(title: str, graphs: Array) -> Colouring:
        return Colouring(title, statistics[title].to_numpy()[graphs])

    return {
        **({"Class": measured} if target.exclusive else {"Measured": measured, "Predicted": predicted}),
        **({"Error": error} if target.continuous else {"Mistakes": mistakes}),
        "Split": split,
        **({"Pattern": partial(pattern_choices.colouring, run, column)} if pattern_choices.is_named() else {}),
        **{title: partial(statistic, title) for title in statistics},
    }
