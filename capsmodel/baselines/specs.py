"""The registry's entries for the baselines. Importing this does not import torch."""

from collections.abc import Callable, Mapping
from typing import Any

from capsmodel.baselines import costs
from capsmodel.baselines import settings as s
from capsmodel.data.dataset import Statistics
from capsmodel.training.method import EVERY_TARGET, Cost, Family, Method
from capsmodel.training.settings import NetworkSettings, Settings

QUICK = ("majority", "histogram", "wl")

_FIT_ONLY = {"form", "trees", "dropout", *NetworkSettings.model_fields}


def _entry(
    name: str,
    title: str,
    family: Family,
    settings: type[Settings],
    implementation: str,
    cost: Callable[[Statistics, Any], Cost],
    summary: str,
    preset: Callable[[Statistics], Mapping[str, Any]] = lambda _: {},
) -> Method:
    prepared_with = tuple(field for field in settings.model_fields if field not in _FIT_ONLY)
    path = f"{__package__}.{implementation}"
    return Method(name, title, family, summary, settings, path, cost, {"tuned": preset}, prepared_with, EVERY_TARGET)


def _affordable_walks(data: Statistics) -> Mapping[str, Any]:
    """As many steps as memory allows, with a decay that gives all lengths a similar weight."""
    steps = max((n for n in range(2, 6) if costs.walk_sequences(data, n) < 2e7), default=1)
    return {"steps": steps, "decay": float(f"{max(data.mean_degree, 1) ** -2:.2g}")}


def _schedule(**settings: Any) -> Callable[[Statistics], Mapping[str, Any]]:
    """A network's preset. A small dataset has few steps in an epoch, so it gets more epochs."""
    return lambda data: {"epochs": 60 if data.graphs < 1000 else 30, "structure": True, **settings}


# fmt: off
METHODS = (
    _entry("majority", "Majority class", "floor", Settings, "majority", costs.majority,
           "Always answers the training graphs' most common class, or their mean."),
    _entry("histogram", "Histogram", "floor", s.ForestSettings, "forests:HISTOGRAM", costs.histogram,
           "A random forest on counts of node labels and degrees, blind to the rest."),
    _entry("fingerprint", "Fingerprint forest", "floor", s.FingerprintSettings, "fingerprints:FINGERPRINT",
           costs.fingerprint, "A random forest on Morgan fingerprints: the chemist's default."),
    _entry("linear", "Linear", "floor", Settings, "linear:LINEAR", costs.linear,
           "A linear model on the connections between named nodes, such as brain regions."),
    _entry("wl", "WL", "kernel", s.SubtreeSettings, "wl:SUBTREE", costs.subtrees,
           "Weisfeiler-Lehman subtree kernel: counts labelled neighbourhoods."),
    _entry("wl-oa", "WL-OA", "kernel", s.SubtreeSettings, "wl:ASSIGNMENT", costs.subtrees,
           "Weisfeiler-Lehman optimal assignment: matches nodes by their neighbourhoods."),
    _entry("minmax", "MinMax", "kernel", s.MinMaxSettings, "minmax:MINMAX", costs.minmax,
           "The share of neighbourhoods and node pairs that two graphs have in common: strong on molecules.",
           s.tuned_minmax),
    _entry("sp", "SP", "kernel", s.SvmSettings, "paths:SHORTEST_PATHS", costs.paths,
           "Shortest-path kernel: counts pairs of nodes by their labels and distance."),
    _entry("gk", "GK", "kernel", s.GraphletSettings, "graphlets:GRAPHLETS", costs.graphlets,
           "Graphlet kernel: the shares of small unlabelled subgraphs."),
    _entry("rw", "RW", "kernel", s.RandomWalkSettings, "walks:LABELLED", costs.random_walks,
           "Random-walk kernel: counts short walks by the labels along them.",
           _affordable_walks),
    _entry("mlg", "MLG", "kernel", s.LaplacianSettings, "laplacian:MULTISCALE", costs.laplacian,
           "Multiscale Laplacian kernel: compares the spectra of nested neighbourhoods."),
    _entry("graph2vec", "graph2vec", "embedding", s.EmbeddingSettings, "embeddings:GRAPH2VEC", costs.embedding,
           "Learns a vector per graph that predicts the graph's subtrees."),
    _entry("dgk", "DGK", "embedding", s.EmbeddingSettings, "embeddings:DEEP_KERNEL", costs.embedding,
           "Deep graph kernel: WL subtrees, weighted by learned similarities."),
    _entry("awe", "AWE", "embedding", s.AnonymousWalkSettings, "walks:ANONYMOUS", costs.anonymous_walks,
           "Anonymous walk embedding: how random walks revisit their nodes."),
    _entry("pscn", "PSCN", "network", s.PscnSettings, "network_training:PSCN", costs.patches,
           "PATCHY-SAN: a CNN on fixed-size patches around the top-ranked nodes.",
           _schedule()),
    _entry("dgcnn", "DGCNN", "network", s.LayerSettings, "network_training:DGCNN", costs.message_passing(2.7),
           "Graph convolutions, then a CNN on the nodes in a learned order.",
           _schedule(layers=3, width=32, dropout=0.5)),
    _entry("ecc", "ECC", "network", s.LayerSettings, "network_training:ECC", costs.message_passing(1.5, 0.5),
           "Edge-conditioned convolutions: filters made from each edge's label, weight and direction.",
           _schedule(width=48)),
    _entry("dcnn", "DCNN", "network", s.DiffusionSettings, "network_training:DCNN", costs.diffusion,
           "Diffusion-convolutional network: node inputs averaged over short random walks.",
           _schedule(learning_rate=0.05)),
    _entry("gcaps-cnn", "GCAPS-CNN", "network", s.MomentSettings, "network_training:GCAPS_CNN",
           costs.message_passing(3, 0.06), "Moments of each neighbourhood, pooled by covariance. It has no routing.",
           _schedule(width=32)),
    _entry("gcn", "GCN", "network", s.LayerSettings, "network_training:GCN", costs.message_passing(1),
           "Graph convolutional network: normalised sums over neighbours.",
           _schedule()),
    _entry("gin", "GIN", "network", s.LayerSettings, "network_training:GIN", costs.message_passing(1.7),
           "Graph isomorphism network: sums over neighbours, each through a small MLP.",
           _schedule()),
)
# fmt: on
