"""What a capsule channel does, measured in capsule space: fitted on training graphs, judged on held-out ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse
from scipy.sparse.csgraph import connected_components

from capsmodel.arrays import Array
from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.data.splits import Fold
from capsmodel.data.targets.metrics import area_under_roc
from capsmodel.explain.editing import mean_weight
from capsmodel.explain.maps import Channel
from capsmodel.training.trace import CapsuleModel

DEAD_SPREAD = 0.01  # capsules are up to 1 long
DUPLICATE_ALIGNMENT = 0.98
_LABEL_SHARES = 8


def held_out(fold: Fold) -> Array:
    return np.sort(np.concatenate([fold.validation, fold.test]))


def _predict(vectors: Array, values: Array, train: Array, test: Array) -> Array:
    """A slightly ridged linear fit of `values` on the training graphs, applied to the `test` ones."""
    centred = (vectors - vectors[train].mean(axis=0)).astype(np.float64)
    scatter = centred[train].T @ centred[train]
    ridge = (1e-3 * scatter.trace() / len(scatter) + 1e-12) * np.eye(len(scatter))
    mean = values[train].mean(axis=0)
    return mean + centred[test] @ np.linalg.solve(scatter + ridge, centred[train].T @ (values[train] - mean))


def _read_off(vectors: Array, values: Array, fold: Fold) -> tuple[Array, Array]:
    """What a linear fit gives for the held-out graphs that have a value, and those values. Both may be empty."""
    train, test = (part[np.isfinite(values[part])] for part in (fold.train, held_out(fold)))
    if len(set(values[train])) < 2 or len(set(values[test])) < 2:
        return np.empty(0), np.empty(0)
    return _predict(vectors, values, train, test), values[test]


def separation(vectors: Array, sides: Array, fold: Fold) -> float:
    """The held-out ROC AUC of a linear discriminant between `sides` 0 and 1, leaving out NaN; NaN without both."""
    scores, truth = _read_off(vectors, sides, fold)
    return area_under_roc(scores, truth == 1)


def explained_variance(vectors: Array, values: Array, fold: Fold) -> float:
    """The held-out R² of a linear fit to `values`, leaving out NaN; NaN where they do not vary."""
    fitted, truth = _read_off(vectors, values, fold)
    return float(1 - np.square(fitted - truth).mean() / truth.var()) if len(truth) else np.nan


def flags(channels: Sequence[Channel]) -> dict[str, str]:
    """By name, the channels that are dead or repeat an earlier one, up to rotation and scale (linear CKA)."""
    found: dict[str, str] = {}
    alive: dict[str, Array] = {}
    for channel in channels:
        centred = (channel.vectors - channel.vectors.mean(axis=0)).astype(np.float64)
        if np.sqrt((centred**2).sum(axis=1).mean()) < DEAD_SPREAD:
            found[channel.name] = "Dead: nearly the same for every graph"
            continue
        centred /= np.sqrt(np.linalg.norm(centred.T @ centred))
        alignments = {name: np.linalg.norm(other.T @ centred) ** 2 for name, other in alive.items()}
        twin = max(alignments, key=alignments.__getitem__, default=None)
        if twin and alignments[twin] > DUPLICATE_ALIGNMENT:
            found[channel.name] = f"Duplicate of {twin}"
        else:
            alive[channel.name] = centred
    return found


def _pieces(graphs: Sequence[Graph]) -> Array:
    """Each graph's number of connected components, from one search over them all."""
    starts = np.cumsum([0, *(graph.num_nodes for graph in graphs)], dtype=np.int32)
    ends = np.concatenate([graph.edges + start for graph, start in zip(graphs, starts, strict=False)]).T
    links = scipy.sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(starts[-1], starts[-1]))
    _, first_nodes = np.unique(connected_components(links, directed=False)[1], return_index=True)
    return np.histogram(first_nodes, starts)[0]


def graph_statistics(dataset: Dataset) -> pd.DataFrame:
    """A row a graph: size, density, independent rings, mean weight, and the shares of the commonest labels."""
    graphs = dataset.graphs
    nodes, edges = np.array([(graph.num_nodes, graph.num_edges) for graph in graphs]).T
    columns = {
        "Nodes": nodes,
        "Mean degree": 2 * edges / nodes,
        "Density": 2 * edges / np.maximum(nodes * (nodes - 1), 1),
        "Rings": edges - nodes + _pieces(graphs),
    }
    if any(graph.weights is not None for graph in graphs):
        columns["Mean weight"] = np.array([mean_weight(graph) for graph in graphs])
    counts = Counter(label for graph in graphs for label in graph.labels or () if label)
    for label, _ in counts.most_common(_LABEL_SHARES):
        name = f"label {label}" if dataset.node_kind == "codes" else label
        columns[f"Share of {name}"] = np.array([(graph.labels or ()).count(label) for graph in graphs]) / nodes
    return pd.DataFrame({name: values for name, values in columns.items() if np.ptp(values) > 0})


def tracked(vectors: Array, statistics: pd.DataFrame, fold: Fold) -> pd.Series:
    """The share of each statistic's rank variance that the channel explains on held-out graphs, highest first."""
    ranks, test = statistics.rank(pct=True).to_numpy(), held_out(fold)
    missed = ((ranks[test] - _predict(vectors, ranks, fold.train, test)) ** 2).mean(axis=0)
    explained = 1 - (missed + 1e-12) / (ranks[test].var(axis=0) + 1e-12)
    return pd.Series(explained.clip(0), index=statistics.columns).sort_values(ascending=False)


@dataclass(frozen=True)
class Distances:
    """Mean squared distances, as in Table V of the PatchyCapsules paper."""

    within: float  # from a graph to its class's centre
    between: float  # between the centres of two classes


def class_distances(vectors: Array, targets: Array) -> Distances:
    classes, places = np.unique(targets, return_inverse=True)
    centres = np.array([vectors[targets == target].mean(axis=0) for target in classes])
    gaps = ((centres[:, None] - centres) ** 2).sum(axis=-1)
    pairs = max(len(classes) * (len(classes) - 1), 1)
    return Distances(float(((vectors - centres[places]) ** 2).sum(axis=1).mean()), float(gaps.sum() / pairs))


def sweep(model: CapsuleModel, capsule: Array, target: int, dimension: int, values: Array) -> pd.DataFrame:
    """The decoder's reconstruction (columns) as one dimension of a class capsule takes each of `values` (rows).

    It is empty for a model without a decoder.
    """
    rows = []
    for value in values:
        moved = capsule.copy()
        moved[dimension] = value
        if (decoded := model.reconstruct(moved, target)) is None:
            return pd.DataFrame()
        rows.append(pd.Series(decoded.values, index=decoded.names))
    return pd.DataFrame(rows, index=values)
