"""The registry's entries for the baselines. Importing this does not import torch."""

from collections.abc import Callable, Mapping
from typing import Any

from capsmodel.baselines import costs
from capsmodel.baselines import settings as s
from capsmodel.data.dataset import Statistics
from capsmodel.training.method import Cost, Family, Method
from capsmodel.training.settings import NetworkSettings, Settings

QUICK = ("majority", "histogram", "wl")

_FIT_ONLY = {"form", "trees", "dropout", *NetworkSettings.model_fields}


def _entry(
    name: str,
    title: str,
    family: Family,
    summary: str,
    settings: type[Settings],
    implementation: str,
    cost: Callable[[Statistics, Any], Cost],
    preset: Callable[[Statistics], Mapping[str, Any]] = lambda _: {},
) -> Method:
    prepared_with = tuple(field for field in settings.model_fields if field not in _FIT_ONLY)
    path = f"{__package__}.{implementation}"
    return Method(name, title, family, summary, settings, path, cost, {"tuned": preset}, prepared_with)


def _affordable_walks(data: Statistics) -> Mapping[str, Any]:
    """As many steps as memory allows, with a decay that gives all lengths a similar weight."""
    steps = max((n for n in range(2, 6) if costs.walk_sequences(data, n) < 1e8), default=1)
    return {"steps": steps, "decay": float(f"{max(data.mean_degree, 1) ** -2:.2g}")}


def _schedule(**settings: Any) -> Callable[[Statistics], Mapping[str, Any]]:
    """A network's preset. A small dataset has few steps in an epoch, so it gets more epochs."""
    return lambda data: {"epochs": 60 if data.graphs < 1000 else 30, **settings}


METHODS = (
    _entry(
        "majority",
        "Majority class",
        "floor",
        "Always answers the most common class of the training graphs.",
        Settings,
        "majority",
        costs.majority,
    ),
    _entry(
        "histogram",
        "Histogram",
        "floor",
        "A random forest on counts of node labels and degrees, blind to the rest.",
        s.ForestSettings,
        "forests:Histogram",
        costs.histogram,
    ),
    _entry(
        "fingerprint",
        "Fingerprint forest",
        "floor",
        "A random forest on Morgan fingerprints: the chemist's default.",
        s.FingerprintSettings,
        "forests:Fingerprint",
        costs.fingerprint,
    ),
    _entry(
        "wl",
        "WL",
        "kernel",
        "Weisfeiler-Lehman subtree kernel: counts labelled neighbourhoods.",
        s.SubtreeSettings,
        "wl:Subtree",
        costs.subtrees,
    ),
    _entry(
        "wl-oa",
        "WL-OA",
        "kernel",
        "Weisfeiler-Lehman optimal assignment: matches nodes by their neighbourhoods.",
        s.SubtreeSettings,
        "wl:Assignment",
        costs.subtrees,
    ),
    _entry(
        "sp",
        "SP",
        "kernel",
        "Shortest-path kernel: counts pairs of nodes by their labels and distance.",
        s.SvmSettings,
        "paths",
        costs.paths,
    ),
    _entry(
        "gk",
        "GK",
        "kernel",
        "Graphlet kernel: the shares of small unlabelled subgraphs.",
        s.GraphletSettings,
        "graphlets",
        costs.graphlets,
    ),
    _entry(
        "rw",
        "RW",
        "kernel",
        "Random-walk kernel: counts short walks by the labels along them.",
        s.RandomWalkSettings,
        "walks:Labelled",
        costs.random_walks,
        _affordable_walks,
    ),
    _entry(
        "mlg",
        "MLG",
        "kernel",
        "Multiscale Laplacian kernel: compares the spectra of nested neighbourhoods.",
        s.LaplacianSettings,
        "laplacian",
        costs.laplacian,
    ),
    _entry(
        "graph2vec",
        "graph2vec",
        "embedding",
        "Learns a vector per graph that predicts the graph's subtrees.",
        s.EmbeddingSettings,
        "embeddings:Graph2Vec",
        costs.embedding,
    ),
    _entry(
        "dgk",
        "DGK",
        "embedding",
        "Deep graph kernel: WL subtrees, weighted by learned similarities.",
        s.EmbeddingSettings,
        "embeddings:DeepKernel",
        costs.embedding,
    ),
    _entry(
        "awe",
        "AWE",
        "embedding",
        "Anonymous walk embedding: how random walks revisit their nodes.",
        s.AnonymousWalkSettings,
        "walks:Anonymous",
        costs.anonymous_walks,
    ),
    _entry(
        "pscn",
        "PSCN",
        "network",
        "PATCHY-SAN: a CNN on fixed-size patches around the top-ranked nodes.",
        s.PscnSettings,
        "fitting:Pscn",
        costs.patches,
        _schedule(),
    ),
    _entry(
        "dgcnn",
        "DGCNN",
        "network",
        "Graph convolutions, then a CNN on the nodes in a learned order.",
        s.LayerSettings,
        "fitting:Dgcnn",
        costs.message_passing(2),
        _schedule(layers=3, width=32, dropout=0.5),
    ),
    _entry(
        "ecc",
        "ECC",
        "network",
        "Edge-conditioned convolutions: a filter for each edge label.",
        s.LayerSettings,
        "fitting:Ecc",
        costs.message_passing(1.5, 0.5),
        _schedule(width=48),
    ),
    _entry(
        "dcnn",
        "DCNN",
        "network",
        "Diffusion-convolutional network: node inputs averaged over short random walks.",
        s.DiffusionSettings,
        "fitting:DCNN",
        costs.diffusion,
        _schedule(learning_rate=0.05),
    ),
    _entry(
        "gcaps-cnn",
        "GCAPS-CNN",
        "network",
        "Moments of each neighbourhood, pooled by covariance. It has no routing.",
        s.MomentSettings,
        "fitting:GCAPS_CNN",
        costs.message_passing(3, 0.06),
        _schedule(width=32),
    ),
    _entry(
        "gcn",
        "GCN",
        "network",
        "Graph convolutional network: normalised sums over neighbours.",
        s.LayerSettings,
        "fitting:GCN",
        costs.message_passing(1),
        _schedule(),
    ),
    _entry(
        "gin",
        "GIN",
        "network",
        "Graph isomorphism network: sums over neighbours, each through a small MLP.",
        s.LayerSettings,
        "fitting:GIN",
        costs.message_passing(1.7),
        _schedule(),
    ),
)
