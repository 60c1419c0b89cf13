"""Capsule networks on graphs. The names in `__all__` are the public API; each is imported on first use.

run = capsmodel.open_run("capsgnn-mutag-52277f")
capsmodel.classify(run, graph).class_name
"""

import pkgutil
from typing import Any

_HOMES = {
    "CapsError": "errors:CapsError",
    "add_dataset": "store.catalogue:add",
    "classify": "analysis.predict:classify",
    "from_networkx": "data.convert:from_networkx",
    "from_torch_geometric": "data.convert:from_torch_geometric",
    "list_runs": "store.listing:list_runs",
    "load_dataset": "store.catalogue:load",
    "open_run": "store.listing:open_run",
    "train": "execution.control:train",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'capsmodel' has no attribute {name!r}")
    return pkgutil.resolve_name(f"capsmodel.{_HOMES[name]}")


def __dir__() -> list[str]:
    return __all__
