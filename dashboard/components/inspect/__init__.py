"""Why a model gave a graph its prediction: the drawing and the verdict first, the rest a tab away."""

from collections.abc import Callable, Mapping

from capsmodel.data.graph import Graph
from capsmodel.explain.edges import has_edge_effects
from capsmodel.store.runs import Run
from dashboard import view
from dashboard.components.inspect.colouring import take_attention_from_channel
from dashboard.components.inspect.edges import edges
from dashboard.components.inspect.layers import layers
from dashboard.components.inspect.overview import overview
from dashboard.components.inspect.patches import patches
from dashboard.components.inspect.precedents import precedents
from dashboard.components.inspect.routing import routing
from dashboard.components.inspect.scope import OWN
from dashboard.components.inspect.side_by_side import side_by_side
from dashboard.components.inspect.trust import trust
from dashboard.components.inspect.what_if import what_if
from dashboard.components.verdict import verdict_card
from dashboard.queries import runs, traces


def explanation(
    run: Run,
    fold: int,
    graph: Graph | int,
    *,
    key: str,
    column: int,
    verdict: Callable[[], None] | None = None,
    more: Mapping[str, Callable[[], None]] | None = None,
) -> None:
    """`graph` is a user's own, or a position in the dataset. `column` is the label or number to explain.

    `verdict` draws a card in place of the fold's own, and `more` adds tabs. Only the open tab does any work.
    """
    dataset, truth, note = runs.dataset(run), None, ""
    if isinstance(graph, Graph):
        OWN.set(traces.fingerprint(graph)[:6])
    else:
        truth, split = dataset.targets[graph], runs.splits(run, fold)[graph]
        graph = dataset.graphs[graph]
        note = f"{split} graph · {graph.num_nodes:,} nodes, {graph.num_edges:,} edges"
    subject = traces.explained(run, fold, graph, column)
    take_attention_from_channel(subject)

    def own_verdict() -> None:
        verdict_card(run.target, subject.trace.lengths, subject.column, truth=truth, note=note)

    tabs: dict[str, Callable[[], None]] = {"Explanation": lambda: overview(subject, key, verdict or own_verdict)}
    if has_edge_effects(graph, bool(dataset.node_names)):
        tabs["Edges"] = lambda: edges(subject, key)
    if subject.trace.patches is not None:
        tabs["Patches"] = lambda: patches(subject, key)
    if (found := subject.trace.precedents) is not None:
        tabs["Training graphs"] = lambda: precedents(subject, found, key)
    tabs |= {
        "All channels": lambda: layers(subject, key),
        "Routing": lambda: routing(subject, key),
        "What if": lambda: what_if(subject, key),
        "Side by side": lambda: side_by_side(subject, key, truth),
        "Trust": lambda: trust(subject, key),
    }
    view.tabs({**tabs, **(more or {})})
