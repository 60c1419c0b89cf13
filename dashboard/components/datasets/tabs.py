"""The tabs of a dataset's overview. Each takes the column of the target that is shown."""

import numpy as np
import pandas as pd
import streamlit as st

from capsmodel.arrays import Array
from capsmodel.data import schemes
from capsmodel.data.dataset import PARTS, Dataset
from capsmodel.data.duplicates import disagree
from capsmodel.errors import InputError
from capsmodel.plots import palette
from capsmodel.plots.charts import datasets as charts
from capsmodel.plots.targets import by_target
from dashboard import view
from dashboard.components.chart import chart
from dashboard.components.datasets.choosing import DATASET
from dashboard.components.gallery import Tile, gallery
from dashboard.queries import datasets
from dashboard.text import literal

SHOWN = 8
DRAW, COUNT = view.Number("draw", 0, 0, 10**6, within=DATASET), view.Choice("count", "nodes")


def _heading(dataset: Dataset, column: int) -> str:
    return "Class" if dataset.target.exclusive else dataset.class_names[column]


def _groups(dataset: Dataset, column: int) -> tuple[Array, dict[str, str]]:
    """Each graph's class or answer, or for a number its side of the median, and the colours of those."""
    if not dataset.target.continuous:
        colouring = by_target(dataset.target, dataset.targets, column)
        return colouring.values, dict(colouring.colours or {})
    measured = dataset.target.measured(dataset.targets)[:, column]
    middle = np.nanmedian(measured)
    names = [f"Up to {middle:.3g}", f"Above {middle:.3g}", "not measured"]
    groups = np.select([measured <= middle, measured > middle], names[:2], names[2])
    return groups, dict(zip(names, (*palette.CLASSES[:2], palette.MUTED), strict=True))


def _tiles(dataset: Dataset, column: int, titles: dict[int, str]) -> list[Tile]:
    (groups, colours), target = _groups(dataset, column), dataset.target
    tiles = []
    for (index, title), truth in zip(titles.items(), target.truths(dataset.targets[list(titles)], column), strict=True):
        graph, note = dataset.graphs[index], truth or "not measured"
        marked = () if graph.marked is None else np.flatnonzero(graph.marked).tolist()
        tiles.append(Tile(graph, title, note, colours[groups[index]], ringed=marked, names=dataset.node_names))
    return tiles


def examples(dataset: Dataset, column: int) -> None:
    random, target = np.random.default_rng(DRAW.get()), dataset.target
    measured = target.measured(dataset.targets)[:, column]
    known = np.flatnonzero(np.isfinite(measured))
    if target.continuous:
        ranges = np.array_split(known[np.argsort(measured[known], kind="stable")], min(SHOWN, len(known)))
        chosen, how = [random.choice(own) for own in ranges], f"from low to high {target.names[column]}"
    else:
        groups = dataset.targets if target.exclusive else measured
        members = [random.permutation(np.flatnonzero(groups == group)) for group in np.unique(groups[known])]
        members = [members[k] for k in sorted(random.permutation(len(members))[:SHOWN])]
        chosen = [own[turn] for turn in range(SHOWN) for own in members if turn < len(own)][:SHOWN]
        how = "from each class in turn" if target.exclusive else f"with no and yes for {target.names[column]} in turn"
    marks = " Ringed nodes are the known explanation." * (dataset.graphs[0].marked is not None)
    tiles = _tiles(dataset, column, {index: dataset.graphs[index].name for index in chosen})
    caption = literal(f"Graphs drawn at random, {how}.{marks}")
    gallery(tiles, key="gallery", title=f"Graphs · {dataset.name}", caption=caption, width=200)
    st.button("Show others", icon=":material/shuffle:", on_click=DRAW.set, args=(DRAW.get() + 1,))


def _table(dataset: Dataset, column: int, **more: object) -> pd.DataFrame:
    table = pd.DataFrame({"Graph": [graph.name for graph in dataset.graphs], **more})
    truths = dataset.target.truths(dataset.targets, column)
    if dataset.target.continuous:  # in full, where `truths` rounds
        measured = dataset.target.measured(dataset.targets)[:, column]
        signs = [truth[:1] * (truth[:1] in "<>") for truth in truths]
        table = table.assign(Bound=signs) if any(signs) else table
    table.insert(table.shape[1], _heading(dataset, column), measured if dataset.target.continuous else truths, True)
    return table


def values(dataset: Dataset, column: int) -> None:
    name, measured = dataset.class_names[column], dataset.target.measured(dataset.targets)[:, column]
    bounded = np.isinf(dataset.targets[:, column]).sum(axis=1) > 0
    caption = "How many graphs have each value. A model predicts best where there are many."
    caption += " A bound such as >10 stands at its number." * bool(bounded.any())
    figure, title = charts.values(measured, bounded, name), f"{name} · {dataset.name}"
    chart(figure, lambda: _table(dataset, column), key="values", title=title, caption=caption)


def labels(dataset: Dataset, _: int) -> None:
    measured = dataset.target.measured(dataset.targets)
    cells = {"Yes": measured == 1, "No": measured == 0, "Empty": np.isnan(measured)}
    table = pd.DataFrame({"Label": dataset.class_names} | {answer: own.sum(axis=0) for answer, own in cells.items()})
    caption = "The answers for each label. An empty cell is left out of both training and testing."
    chart(charts.answers(table), table, key="labels", title=f"Labels · {dataset.name}", caption=caption)


def sizes(dataset: Dataset, column: int) -> None:
    noun = COUNT.segmented("Count", {"nodes": "Nodes", "edges": "Edges"}, label_visibility="collapsed").capitalize()
    counts = {"Nodes": [g.num_nodes for g in dataset.graphs], "Edges": [g.num_edges for g in dataset.graphs]}
    figure = charts.sizes(np.array(counts[noun]), *_groups(dataset, column), noun)
    given = "the class" if dataset.target.exclusive else literal(dataset.class_names[column])
    caption = f"Where the colours part, size alone gives {given} away. The last bar runs to {max(counts[noun]):,}."
    chart(
        figure, lambda: _table(dataset, column, **counts), key="sizes", title=f"Sizes · {dataset.name}", caption=caption
    )


def duplicates(dataset: Dataset, column: int) -> None:
    groups = datasets.duplicate_groups(dataset)
    rule = "Equal means the same nodes and edges, with all that they carry, in any order."
    if dataset.statistics.molecules:
        rule = (
            "Equal means the same canonical structure" + ", with its stereochemistry" * dataset.statistics.stereo + "."
        )
    if not groups:
        st.success(f"No graph occurs twice. {rule}", icon=":material/check:")
        return
    torn = [disagree(dataset, group).any() for group in groups]
    st.markdown(
        f"**{sum(map(len, groups)) - len(groups):,} graphs repeat an earlier one**, in {len(groups):,} groups; "
        f"{sum(torn):,} of the groups disagree on their target. A repeat that is both trained and tested on flatters "
        "a model, and one with two answers cannot be got right."
    )
    titles: dict[int, str] = {}
    truths = dataset.target.truths(dataset.targets, column)
    for k in np.argsort(np.logical_not(torn), kind="stable")[: SHOWN // 2]:
        first, *others = groups[k]
        pair = first, max(others, key=lambda other: truths[other] != truths[first])
        titles |= {index: f"Group {k + 1}: {dataset.graphs[index].name}" for index in pair}
    rows = [(k, dataset.graphs[index].name, truths[index]) for k, group in enumerate(groups, 1) for index in group]
    gallery(
        _tiles(dataset, column, titles),
        key="duplicates",
        title=f"Duplicates · {dataset.name}",
        caption=f"{rule} The export lists them all.",
        width=200,
        table=pd.DataFrame(rows, columns=["Group", "Graph", _heading(dataset, column)]),
    )


def folds(dataset: Dataset, _: int) -> None:
    own = datasets.default_folds(dataset)
    train, validation, test = (np.mean([len(getattr(fold, part)) for fold in own]) for part in PARTS)
    counts = f"{train:,.0f} graphs train, {validation:,.0f} validate and {test:,.0f} test"
    st.markdown(f"{schemes.describe(dataset)} {counts}{', in an average fold' * (len(own) > 1)}.")
    for doubt in schemes.doubts(dataset, own):
        st.warning(literal(doubt), icon=":material/warning:")
    if not dataset.statistics.molecules:
        return
    groups, names = (
        {},
        {name: "The split" if name == "split" else f"{name.capitalize()} folds" for name in schemes.SCHEMES},
    )
    for scheme in schemes.schemes_for(dataset):
        try:
            groups[names[scheme]] = datasets.similarity_by_scheme(dataset, scheme)
        except InputError as error:
            st.caption(f"No {scheme} folds. {literal(error)}")
    caption = (
        "How close test compounds are to their training set (Tanimoto similarity of Morgan fingerprints). "
        f"Further left is a harder, more honest test. This dataset's default is {names[dataset.fold_scheme].lower()}."
    )
    figure, title = charts.similarities(groups, names[dataset.fold_scheme]), f"Similarity across folds · {dataset.name}"
    chart(figure, charts.long_form(groups), key="similarity", title=title, caption=caption)
