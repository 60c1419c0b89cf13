"""Capsule networks on graphs. The names in `__all__` are the public API; each is imported on first use.

model = capsmodel.GraphClassifier().fit(smiles, classes)
model.predict(new), model.explain(new)
"""

import pkgutil
from typing import TYPE_CHECKING, Any

__all__ = [
    "CapsError",
    "GraphClassifier",
    "GraphRegressor",
    "add_dataset",
    "classify",
    "from_networkx",
    "from_torch_geometric",
    "list_runs",
    "load_dataset",
    "load_model",
    "open_run",
    "patterns",
    "report",
    "train",
]

if TYPE_CHECKING:
    from capsmodel import nn as nn
    from capsmodel.analysis.patterns import patterns
    from capsmodel.analysis.predict import classify
    from capsmodel.analysis.report import report
    from capsmodel.data.convert import from_networkx, from_torch_geometric
    from capsmodel.errors import CapsError
    from capsmodel.estimators.classifier import GraphClassifier
    from capsmodel.estimators.fitted import load_model
    from capsmodel.estimators.regressor import GraphRegressor
    from capsmodel.execution.control import train
    from capsmodel.store import list_runs, open_run
    from capsmodel.store.catalogue import add as add_dataset
    from capsmodel.store.catalogue import load as load_dataset
else:
    _HOMES = {
        "CapsError": "errors:CapsError",
        "GraphClassifier": "estimators.classifier:GraphClassifier",
        "GraphRegressor": "estimators.regressor:GraphRegressor",
        "add_dataset": "store.catalogue:add",
        "classify": "analysis.predict:classify",
        "from_networkx": "data.convert:from_networkx",
        "from_torch_geometric": "data.convert:from_torch_geometric",
        "list_runs": "store:list_runs",
        "load_dataset": "store.catalogue:load",
        "load_model": "estimators.fitted:load_model",
        "nn": "nn",
        "open_run": "store:open_run",
        "patterns": "analysis.patterns:patterns",
        "report": "analysis.report:report",
        "train": "execution.control:train",
    }

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'capsmodel' has no attribute {name!r}")
        return pkgutil.resolve_name(f"capsmodel.{_HOMES[name]}")

    def __dir__() -> list[str]:
        return __all__
