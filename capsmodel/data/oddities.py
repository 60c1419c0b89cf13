"""What is allowed in a set of graphs, and likely a mistake."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.data.readers.text import listed
from capsmodel.data.recipe import Recipe

FAR = 1_000  # times the range of the other values


def found_in(graphs: Sequence[Graph], recipe: Recipe) -> list[str]:
    return [*_spellings(graphs), *_outliers(graphs, recipe)]


def _spellings(graphs: Sequence[Graph]) -> Iterator[str]:
    for part, noun in (("ids", "names"), ("labels", "labels")):
        alike = defaultdict(list)
        for text in sorted(set().union(*(getattr(graph, part) or () for graph in graphs))):
            alike[" ".join(text.casefold().split())].append(text)
        if twins := [" and ".join(map(repr, texts)) for texts in alike.values() if len(texts) > 1]:
            yield f"Node {noun} that differ only in case or spaces are kept apart: {listed(twins)}."


def _outliers(graphs: Sequence[Graph], recipe: Recipe) -> Iterator[str]:
    columns = [("attributes", k, f"node attribute {name!r}") for k, name in enumerate(recipe.attributes)]
    columns += [("edge_attributes", k, f"edge attribute {name!r}") for k, name in enumerate(recipe.edge_attributes)]
    for part, column, what in [*columns, ("weights", slice(None), "edge weight")]:
        having = {graph: values[:, column] for graph in graphs if (values := getattr(graph, part)) is not None}
        if having and (extreme := _extreme(np.concatenate(list(having.values())))) is not None:
            graph = next(graph for graph, values in having.items() if (values == extreme).any())
            yield (
                f"The {what} is {extreme:g} in {graph.name or 'one graph'}, so far from its other values that a model "
                "will hardly tell those apart."
            )


def _extreme(values: Array) -> float | None:
    distinct = np.unique(values).astype(np.float64)
    if len(distinct) < 3:
        return None
    ordered = distinct[np.argsort(np.abs(distinct - np.median(distinct)))]
    usual = ordered[: int(0.99 * len(ordered))]
    return float(ordered[-1]) if abs(ordered[-1] - ordered[0]) > FAR * np.ptp(usual) else None
