"""From a file that was read to a dataset that can be trained on, checked on the way."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from capsmodel.data import classes, schemes
from capsmodel.data.dataset import Dataset, FoldScheme
from capsmodel.data.duplicates import duplicates
from capsmodel.data.elements import labels_of, node_kind
from capsmodel.data.graph import Graph
from capsmodel.data.readers import Reading
from capsmodel.data.readers.archive import natural_order
from capsmodel.data.readers.text import listed
from capsmodel.data.splits import FOLDS
from capsmodel.errors import InputError

_STRICTEST_FIRST: tuple[FoldScheme, ...] = ("group", "cluster", "scaffold")


@dataclass(frozen=True)
class Recipe:
    class_column: str | None = None  # None: the only likely one
    threshold: float | None = None  # divides a numeric class column
    group_column: str | None = None
    drop_duplicates: bool = False  # keep one of each, and none where their classes differ
    drop_small_classes: bool = False


@dataclass(frozen=True, eq=False)
class Imported:
    dataset: Dataset
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def build(reading: Reading, name: str, recipe: Recipe | None = None) -> Imported:
    recipe = recipe or Recipe()
    column = classes.choose(reading, recipe.class_column, numeric=recipe.threshold is not None)
    names, graphs = classes.assign(reading, column, recipe.threshold), reading.graphs
    places = [record.place for record in reading.records if record.graph is not None]
    warnings = [f"Left out, {problem}" for problem in reading.problems]
    if unnamed := [place for place, class_name in zip(places, names, strict=True) if not class_name]:
        warnings.append(f"Left out for want of a usable value in {column!r}: {listed(unnamed)}.")
    kept = [index for index, class_name in enumerate(names) if class_name]

    groups = [[kept[k] for k in group] for group in duplicates([graphs[index] for index in kept])]
    torn = [group for group in groups if len({names[index] for index in group}) > 1]
    for found, what, fate in (
        (groups, "Duplicate graphs", "One of each is kept."),
        (torn, "Graphs that occur in more than one class", "They are left out."),
    ):
        if found:
            examples = "; ".join(" = ".join(places[index] for index in group[:3]) for group in found[:3])
            warnings.append(
                f"{what}: {len(found):,}, such as {examples}. {fate if recipe.drop_duplicates else 'All are kept.'}"
            )
    if recipe.drop_duplicates:
        kept = sorted(set(kept).difference(*(group[1:] for group in groups), *torn))

    counts = Counter(names[index] for index in kept)
    small = [f"{class_name!r} has {count}" for class_name, count in counts.items() if count < FOLDS]
    if small and len(counts) > 1:
        message = f"Classes too small for ten folds, which need ten graphs of each: {listed(small)}."
        if len(counts) - len(small) < 2:
            raise InputError(message)
        if not recipe.drop_small_classes:
            raise InputError(f"{message} Add graphs, or drop small classes.")
        warnings.append(f"{message} They are left out.")
        kept = [index for index in kept if counts[names[index]] >= FOLDS]
    class_names = sorted({names[index] for index in kept}, key=natural_order)
    if len(class_names) < 2:
        found_classes = f"a single class, {class_names[0]!r}" if class_names else "no class"
        raise InputError(f"Training needs two classes or more, and {column!r} gives {found_classes}.")

    chosen = _uniform([graphs[index] for index in kept], reading.attribute_names)
    dataset = Dataset(
        name.strip(),
        chosen,
        np.array([class_names.index(names[index]) for index in kept], np.int64),
        tuple(class_names),
        node_kind(labels_of(chosen)),
        f"Your own data, read as {reading.format}, with classes from {column!r}.",
        reading.label_codes,
        reading.recipe,
    )
    if recipe.group_column is not None:
        values = classes.values(reading, classes.choose(reading, recipe.group_column))
        dataset = replace(dataset, groups=tuple(values[index] or places[index] for index in kept))
    dataset, remarks = _with_folds(dataset)
    notes = (
        *reading.notes,
        f"Classes come from {column!r}.",
        f"Runs use {dataset.fold_scheme} folds by default. {schemes.SCHEMES[dataset.fold_scheme]}",
    )
    return Imported(dataset, notes, (*warnings, *remarks))


def _uniform(graphs: list[Graph], attribute_names: tuple[str, ...]) -> tuple[Graph, ...]:
    """Every graph with attributes or none; every graph with labels, if only empty ones, or none."""
    widths = [0 if graph.attributes is None else graph.attributes.shape[1] for graph in graphs]
    if odd := [graph.name for graph, width in zip(graphs, widths, strict=True) if width != len(attribute_names)]:
        wanted = listed(list(attribute_names)) or "none"
        raise InputError(f"Every node needs a number for the same attributes ({wanted}). These differ: {listed(odd)}.")
    labelled = bool(labels_of(graphs))
    return tuple(
        replace(graph, labels=(graph.labels or ("",) * graph.num_nodes) if labelled else None) for graph in graphs
    )


def _with_folds(dataset: Dataset) -> tuple[Dataset, list[str]]:
    """The dataset with its default scheme: the strictest that gives ten folds."""
    remarks = []
    for scheme in filter(schemes.schemes_for(dataset).__contains__, _STRICTEST_FIRST):
        try:
            folds = schemes.folds_for(dataset, 0, scheme)
        except InputError as error:
            if scheme == "group":
                raise
            remarks.append(f"No {scheme} folds. {error}")
            continue
        if lacking := sum(len(np.unique(dataset.targets[fold.test])) < len(dataset.class_names) for fold in folds):
            remarks.append(f"{lacking} of the ten {scheme} folds lack a class, whose graphs sit in few {scheme}s.")
        return replace(dataset, fold_scheme=scheme), remarks
    return dataset, remarks
