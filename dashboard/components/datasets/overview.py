"""What is in a dataset: its figures, classes and graphs first, the rest a tab away."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from capsmodel.data import schemes
from capsmodel.data.dataset import Dataset
from capsmodel.errors import InputError
from capsmodel.plots import palette
from capsmodel.plots.charts import datasets as charts
from capsmodel.training import balance
from dashboard import layout
from dashboard.components.chart import chart
from dashboard.components.gallery import Tile, gallery
from dashboard.components.verdict import bars
from dashboard.queries import datasets
from dashboard.text import literal

SHOWN = 8
_LABELS = {
    "heavy atoms": "Elements. Hydrogens are not nodes.",
    "all atoms": "Elements, hydrogens included.",
    "codes": "Codes whose meaning is not documented.",
    "categories": "Categories from the file.",
    "none": "None: a model of this dataset reads structure alone.",
}


def overview(dataset: Dataset) -> None:
    facts = dataset.statistics
    figures = {
        "Graphs": f"{facts.graphs:,}",
        "Mean nodes": f"{facts.mean_nodes:,.1f}",
        "Mean edges": f"{facts.edges / facts.graphs:,.1f}",
        "Node labels": str(facts.labels),
        "Node attributes": str(facts.attributes),
    }
    for column, (name, figure) in zip(st.columns(len(figures)), figures.items(), strict=True):
        column.metric(name, figure, border=True)
    views = {"Gallery": _gallery, "Sizes": _sizes, "Duplicates": _duplicates} | (
        {"Folds": _folds} if facts.molecules else {}
    )
    side, main = st.columns([1, 3])
    with side:
        class_card(dataset)
        _label_card(dataset)
    with main:
        layout.lazy_tabs({title: partial(view, dataset) for title, view in views.items()}, "dataset-view")


def class_card(dataset: Dataset) -> None:
    counts = dataset.statistics.class_counts
    with st.card("Classes", height="content"):
        bars(
            [(dataset.class_names[k], n / max(counts), palette.class_colour(k), f"{n:,}") for k, n in enumerate(counts)]
        )
        floor = f"Always guessing the largest class is right {max(counts) / len(dataset):.0%} of the time"
        rare = balance.rare_class(dataset.targets) is not None
        st.caption(f"{floor}, so models are weighted and judged by PR-AUC." if rare else f"{floor}.")


def _label_card(dataset: Dataset) -> None:
    counts = datasets.label_counts(dataset)
    with st.card("Node labels", height="content"):
        if common := counts.most_common(5):
            bars([(label, n / common[0][1], palette.MUTED, f"{n / counts.total():.0%}") for label, n in common])
        st.caption(
            _LABELS[dataset.node_kind] + f" These are the commonest of {len(counts)}." * (len(counts) > len(common))
        )


def _tile(dataset: Dataset, index: int, prefix: str = "") -> Tile:
    graph, target = dataset.graphs[index], dataset.targets[index]
    marked = () if graph.marked is None else np.flatnonzero(graph.marked).tolist()
    return Tile(graph, prefix + graph.name, dataset.class_names[target], palette.class_colour(target), ringed=marked)


def _gallery(dataset: Dataset) -> None:
    draw = st.session_state.get("gallery-draw", 0)
    random = np.random.default_rng(draw)
    members = [random.permutation(np.flatnonzero(dataset.targets == k)) for k in range(len(dataset.class_names))]
    turns = [own[turn] for turn in range(SHOWN) for own in members if turn < len(own)]
    marks = " Ringed nodes are the known explanation." * (dataset.graphs[0].marked is not None)
    tiles = [_tile(dataset, index) for index in turns[:SHOWN]]
    gallery(tiles, key="gallery", caption=f"Graphs drawn at random from each class in turn.{marks}", width=200)
    st.button(
        "Show others", icon=":material/shuffle:", on_click=st.session_state.update, args=({"gallery-draw": draw + 1},)
    )


def _sizes(dataset: Dataset) -> None:
    noun = st.segmented_control(
        "Count", ["Nodes", "Edges"], default="Nodes", required=True, label_visibility="collapsed"
    )
    table = pd.DataFrame(
        [(g.name, g.num_nodes, g.num_edges) for g in dataset.graphs], columns=["Graph", "Nodes", "Edges"]
    )
    table["Class"], counts = np.array(dataset.class_names)[dataset.targets], table[noun].to_numpy()
    caption = f"Where the colours part, size alone gives the class away. The last bar runs to {counts.max():,}."
    chart(charts.sizes(counts, dataset.targets, dataset.class_names, noun), table, key="sizes", caption=caption)


def _duplicates(dataset: Dataset) -> None:
    groups = datasets.duplicate_groups(dataset)
    rule = "Equal means the same edges, labels and attributes, in any node order."
    if dataset.statistics.molecules:
        rule = "Equal means the same canonical structure; stereochemistry is ignored."
    if not groups:
        st.success(f"No graph occurs twice. {rule}", icon=":material/check:")
        return
    torn = [len(set(dataset.targets[group])) > 1 for group in groups]
    st.markdown(
        f"**{sum(map(len, groups)) - len(groups):,} graphs repeat an earlier one**, in {len(groups):,} groups; "
        f"{sum(torn):,} of the groups span more than one class. A repeat that is both trained and tested on flatters "
        "a model, and one in two classes cannot be got right."
    )
    rows = [
        (k, dataset.graphs[i].name, dataset.class_names[dataset.targets[i]]) for k, g in enumerate(groups, 1) for i in g
    ]
    tiles = []
    for k in np.argsort(np.logical_not(torn), kind="stable")[: SHOWN // 2]:
        first, *others = groups[k]
        pair = first, max(others, key=lambda other: dataset.targets[other] != dataset.targets[first])
        tiles += [_tile(dataset, index, f"Group {k + 1}: ") for index in pair]
    table = pd.DataFrame(rows, columns=["group", "graph", "class"])
    gallery(tiles, key="duplicates", caption=f"{rule} The export lists them all.", width=200, table=table)


def _folds(dataset: Dataset) -> None:
    groups = {}
    for scheme in schemes.schemes_for(dataset):
        try:
            groups[f"{scheme.capitalize()} folds"] = datasets.similarity_by_scheme(dataset, scheme)
        except InputError as error:
            st.caption(f"No {scheme} folds. {literal(error)}")
    caption = (
        "How close test compounds are to their training set (Tanimoto similarity of Morgan fingerprints). "
        f"Further left is a harder, more honest test. This dataset's default is {dataset.fold_scheme} folds."
    )
    figure = charts.similarities(groups, f"{dataset.fold_scheme.capitalize()} folds")
    chart(figure, charts.long_form(groups), key="similarity", caption=caption)
