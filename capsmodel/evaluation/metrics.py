"""The former home of the metrics, while their callers move to `capsmodel.data.targets`."""

from capsmodel.data.targets import Classes
from capsmodel.data.targets.classes import ACCURACY  # noqa: F401
from capsmodel.data.targets.metrics import Metric, accuracy, confusion, enrichment, pr_auc, roc_auc  # noqa: F401


def metrics_for(rare: int | None) -> tuple[Metric, ...]:
    offered = Classes((), rare=rare).offered
    return offered[:-1] if rare is None else offered
