"""Why a model gave a graph its class: the drawing and the verdict first, the rest a tab away."""

from collections.abc import Callable, Mapping

from capsmodel.data.graph import Graph
from capsmodel.store.runs import Run
from dashboard import layout
from dashboard.components.inspect.layers import layers
from dashboard.components.inspect.overview import overview
from dashboard.components.inspect.patches import patches
from dashboard.components.inspect.routing import routing
from dashboard.components.inspect.side_by_side import side_by_side
from dashboard.components.inspect.trust import trust
from dashboard.components.inspect.what_if import what_if
from dashboard.components.verdict import verdict_card
from dashboard.queries import traces


def explanation(
    run: Run,
    fold: int,
    graph: Graph,
    *,
    key: str,
    truth: int | None = None,
    note: str = "",
    verdict: Callable[[], None] | None = None,
    more: Mapping[str, Callable[[], None]] | None = None,
) -> None:
    """`verdict` draws a card in place of the fold's own, and `more` adds tabs. Only the open tab does any work."""
    subject = traces.explained(run, fold, graph)
    verdict = verdict or (lambda: verdict_card(run.class_names, subject.trace.lengths, truth=truth, note=note))
    views: dict[str, Callable[[], None]] = {"Explanation": lambda: overview(subject, key, verdict)}
    if subject.trace.patches is not None:
        views["Patches"] = lambda: patches(subject, key)
    views |= {
        "All channels": lambda: layers(subject, key),
        "Routing": lambda: routing(subject, key),
        "What if": lambda: what_if(subject, key),
        "Side by side": lambda: side_by_side(subject, key, truth),
        "Trust": lambda: trust(subject, key),
        **(more or {}),
    }
    layout.lazy_tabs(views, f"{key}-view")
