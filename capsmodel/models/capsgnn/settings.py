"""CapsGNN's settings and its two presets."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from capsmodel.data.dataset import Statistics
from capsmodel.training.settings import NetworkSettings


class CapsGNNSettings(NetworkSettings):
    """The defaults are the paper's architecture."""

    encoder: Literal["gcn", "residual"] = Field(
        "gcn", description="What makes the node capsules: the paper's GCN, or residual layers with a wider state."
    )
    layers: int = Field(5, ge=1, le=12, description="Message-passing layers. A node sees this many hops.")
    channels: int = Field(2, ge=1, le=8, description="Capsules that each layer gives a node.")
    node_width: int = Field(8, ge=1, le=64, description="Numbers in a node capsule.")
    hidden: int = Field(64, ge=4, le=512, description="Width of the residual encoder's state.")
    smoothing: int = Field(
        0,
        ge=0,
        le=4,
        description="Times that each node's capsules are averaged with its neighbours'. Evidence then "
        "spreads over a whole group of nodes, and does not collect on one of them.",
    )
    subtrees: int = Field(
        0,
        ge=0,
        le=6,
        description="Learn a vector for each subtree of the training graphs up to this radius, and add it to the "
        "capsules of the node at its root.",
    )
    subtree_dropout: float = Field(0.6, ge=0, lt=1, description="Chance that a subtree is hidden in a training step.")
    graph_capsules: int = Field(16, ge=1, le=64, description="Capsules that describe a whole graph.")
    graph_width: int = Field(8, ge=1, le=64, description="Numbers in a graph capsule and in a class capsule.")
    attention: bool = Field(True, description="Learn how much each node counts. Off: all count the same.")
    spread: float = Field(
        1,
        gt=0,
        le=1,
        description="Under 1, training narrows attention to about this share of the nodes, and some steps see only "
        "the most attended third.",
    )
    gate_share: float = Field(
        1,
        gt=0,
        le=1,
        description="Under 1, attention passes a gate on each node, and training closes all but about this share.",
    )
    routing: bool = Field(True, description="Route by agreement. Off: every capsule feeds all the next ones equally.")
    rounds: int = Field(3, ge=1, le=10, description="Rounds of routing.")
    priors: bool = Field(
        False,
        description="Learn which graph capsules each node is drawn to before any agreement, so that they specialise.",
    )
    coordinates: bool = Field(
        False, description="Coordinate addition: the last node channel becomes a position, appended to every vote."
    )
    reconstruction: bool = Field(
        True,
        description="Also train a decoder to rebuild the graph's label and degree counts from its class capsule. "
        "Labels and numbers have no decoder.",
    )
    reconstruction_weight: float = Field(0.1, ge=0, le=100, description="The decoder's weight in the loss.")
    dropout: float = Field(0.3, ge=0, lt=1, description="Chance that a node's input is hidden in a training step.")
    size_aware: bool = Field(
        False, description="Scale attention by a learned power of the node count, which a softmax alone hides."
    )
    details: bool = Field(
        False, description="Also read node attributes and, for molecules, aromaticity, charge, hydrogens and bonds."
    )
    structure: bool = Field(False, description="Also read each node's triangles and the size of its smallest ring.")
    edges: bool = Field(
        False,
        description="Also read stereochemistry and, with the residual encoder, the edges' weights, direction, labels "
        "and attributes.",
    )
    exact_degrees: int = Field(
        512, ge=1, le=4096, description="Degrees up to this have an input each; higher ones share three a doubling."
    )
    same_input: bool = Field(False, description="Give every node the same input, as the paper does for REDDIT.")
    engine: Literal["auto", "tensors", "votes"] = Field(
        "auto",
        description="How it is computed, to the same result: compiled kernels (tensors on a GPU), plain "
        "tensor operations, or those with every vote built, which is slow.",
    )

    @property
    def node_channels(self) -> int:
        return self.layers * self.channels

    @model_validator(mode="after")
    def _leaves_a_voter(self) -> Self:
        if self.coordinates and self.node_channels < 2:
            raise ValueError("The setting 'coordinates' needs layers × channels to be at least 2. Got 1.")
        return self


def tuned(data: Statistics) -> dict[str, Any]:
    """A residual encoder that reads everything a graph offers, as large as the data can support."""
    settings: dict[str, Any] = {
        "encoder": "residual",
        "layers": 3,
        "hidden": 32,
        "dropout": 0.0,
        "size_aware": True,
        "details": True,
        "structure": True,
        "edges": True,
        "exact_degrees": 64,
        "epochs": min(max(round(1.2e6 / data.nodes), 20), 60),
        "batch_size": 32,
        "select_from": 0.8,
    }
    if 2 * data.attributes > settings["hidden"]:  # the state must hold a node's attributes and its neighbours'
        settings |= {"hidden": 64, "epochs": 80 if data.nodes < 100_000 else 40}
    if data.graphs >= 2000 and data.mean_nodes <= 60:
        settings |= {"layers": 5, "hidden": 64, "batch_size": 64, "epochs": 30 if data.target_kind == "labels" else 60}
    if data.weighted and data.named_nodes:  # a few of many connections matter, and larger steps memorise less noise
        settings["learning_rate"] = 0.02
    settings["smoothing"] = 2 * data.hydrogens  # a hydrogen says nothing without its atom, so groups share evidence
    if data.subtrees_recur:
        settings["subtrees"] = 3 - settings["smoothing"]  # with the smoothing, they reach three hops
        if data.target_kind != "numbers":  # with subtrees, yes or no is learned in some 600 steps and then memorised
            settings["epochs"] = min(max(round(750 * settings["batch_size"] / data.graphs), 25), 60)
        if data.target_kind == "classes":  # one verdict can rest on a few groups; a number or many labels need all
            settings |= {"spread": 0.5, "priors": True}
    return settings


def paper(data: Statistics) -> dict[str, Any]:
    """The paper's architecture and loss, with a far shorter schedule."""
    small = data.graphs < 500
    return {
        "epochs": 300 if len(data.class_counts) > 3 else 180 if data.graphs >= 2000 else 100,
        "batch_size": 32 if small else 64,
        "learning_rate": 0.01 if small else 0.02,
        "same_input": data.labels == 0 and data.mean_nodes > 200,
    }
