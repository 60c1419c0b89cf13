"""CapsGNN's entries in the registry."""

from dataclasses import replace
from typing import Any

from capsmodel.data.dataset import Statistics
from capsmodel.models.capsgnn.settings import CapsGNNSettings, paper, tuned
from capsmodel.training.method import EVERY_TARGET, Cost, Method


def _cost(data: Statistics, settings: CapsGNNSettings) -> Cost:
    state = settings.hidden if settings.encoder == "residual" else settings.channels * settings.node_width
    votes = settings.node_channels * settings.graph_capsules * settings.node_width
    per_node = 0.4e-9 * settings.layers * state**2 + 1.2e-9 * votes
    gated = settings.edges * (
        (1 + data.weighted) * (1 + data.directed) - 1 + data.edge_attributes + (data.edge_labels > 1)
    )
    per_edge = 0.4e-9 * settings.layers * state * (1 + 2 * gated)  # `gated`: an edge's columns that are not zero
    epoch = 1.25 * (data.nodes * per_node + data.edges * per_edge + 1.8e-3 * data.graphs / settings.batch_size)
    epoch += bool(settings.subtrees) * 1.2e-3 * data.graphs / settings.batch_size
    batch_nodes = 2 * settings.batch_size * data.mean_nodes + data.max_nodes
    slow = settings.engine != "auto"
    floats = 8 * settings.layers * state + (5 * votes if slow else votes / 4)
    return Cost(
        fold_seconds=1 + settings.epochs * epoch * (10 if slow else 1),
        memory_bytes=0.6e9 + 400 * data.nodes + (30 + 80 * gated) * data.edges + 4 * batch_nodes * floats,
        prepare_seconds=1e-4 * data.graphs + 3e-7 * data.edges if settings.structure else 0,
    )


CAPSGNN = Method(
    name="capsgnn",
    title="CapsGNN",
    family="capsules",
    summary="Node capsules from message passing, weighted by attention and routed to graph and class capsules.",
    settings=CapsGNNSettings,
    implementation="capsmodel.models.capsgnn.implementation:STANDARD",
    cost=_cost,
    presets={"tuned": tuned, "paper": paper},
    prepare_depends_on=("structure",),
    targets=EVERY_TARGET,
)

METHODS = (
    CAPSGNN,
    replace(
        CAPSGNN,
        name="capsgnn-scalar",
        title="CapsGNN's scalar twin",
        family="network",
        summary="CapsGNN's encoder with dense layers, of the same parameter count, in place of attention and routing.",
        implementation="capsmodel.models.capsgnn.scalar",
    ),
)


def variant(name: str, *, title: str | None = None, summary: str = "A variant of CapsGNN.", **parts: Any) -> Method:
    """CapsGNN with its `encoder`, `attention` or `routing` replaced.

    An encoder is a module built from an `EncoderShape` that maps a `GraphBatch` to capsules. The other two are
    subclasses: of `Attention`, overriding `logits`, and of `Routing`, overriding `couple`.
    """
    from capsmodel.models.capsgnn.implementation import Implementation
    from capsmodel.models.capsgnn.network import Parts

    implementation = Implementation(Parts(**parts))
    return replace(CAPSGNN, name=name, title=title or name, summary=summary, implementation=implementation)
