"""What is in a dataset: its figures, target and graphs first, the rest a tab away."""

from functools import partial

import streamlit as st

from capsmodel.data.dataset import Dataset
from capsmodel.plots import palette
from dashboard import view
from dashboard.components.datasets import tabs
from dashboard.components.datasets.choosing import DATASET
from dashboard.components.datasets.target_card import target_card
from dashboard.components.verdict import bars
from dashboard.queries import datasets
from dashboard.text import literal

COLUMN = view.Choice("column", within=DATASET)
_LABELS = {
    "heavy atoms": "Elements. Hydrogens are not nodes.",
    "all atoms": "Elements, hydrogens included.",
    "codes": "Codes whose meaning is not documented.",
    "categories": "Categories from the file.",
    "none": "None.",
}


def overview(dataset: Dataset) -> None:
    facts, target = dataset.statistics, dataset.target
    figures = {
        "Graphs": f"{facts.graphs:,}",
        "Mean nodes": f"{facts.mean_nodes:,.1f}",
        "Mean edges": f"{facts.edges / facts.graphs:,.1f}",
        "Node labels": str(facts.labels),
        "Node attributes": str(facts.attributes),
    }
    for room, (name, figure) in zip(st.columns(len(figures)), figures.items(), strict=True):
        room.metric(name, figure, border=True)
    side, main = st.columns([1, 3])
    with side:
        column = target.wanted
        if not target.exclusive and len(target.names) > 1:
            column = target.column_of(COLUMN.selectbox(target.noun.capitalize(), target.names, target.names[column]))
        target_card(dataset, column)
        _label_card(dataset)
    own = {} if target.exclusive else {"Values": tabs.values} if target.continuous else {"Labels": tabs.labels}
    views = {"Gallery": tabs.examples, **own, "Sizes": tabs.sizes, "Duplicates": tabs.duplicates, "Folds": tabs.folds}
    with main:
        view.tabs({title: partial(draw, dataset, column) for title, draw in views.items()})


def _label_card(dataset: Dataset) -> None:
    counts = datasets.label_counts(dataset)
    with st.card("Node labels", height="content"):
        if common := counts.most_common(5):
            bars([(label, n / common[0][1], palette.MUTED, f"{n / counts.total():.0%}") for label, n in common])
        commonest = f" These are the commonest of {len(counts)}." * (len(counts) > len(common))
        st.caption(_LABELS[dataset.node_kind] + commonest)
    if said := _carried(dataset):
        with st.card("Also in the graphs", height="content"):
            st.caption(literal(" ".join(said)))


def _carried(dataset: Dataset) -> list[str]:
    facts, recipe = dataset.statistics, dataset.recipe
    sentences = {
        f"They share {facts.named_nodes:,} named nodes.": facts.named_nodes,
        "Edges have a direction.": facts.directed,
        "Edges have weights.": facts.weighted,
        f"Weights under {recipe.min_weight or 0:g} in size were cut.": recipe.min_weight,
        f"The strongest {recipe.strongest or 1:.0%} of the edges were kept.": recipe.strongest,
        f"Edges are of {facts.edge_labels:,} kinds.": facts.edge_labels > 1 and not facts.molecules,
        f"Edge attributes: {facts.edge_attributes:,}.": facts.edge_attributes,
        "Molecules keep their stereochemistry.": facts.stereo,
        "Salts were removed.": "desalt" in recipe.cleaning,
        "Charges were neutralised.": "neutralise" in recipe.cleaning,
    }
    return [sentence for sentence, holds in sentences.items() if holds]
