"""Format 1, in which every target was a class. Its files are read as if they were of today's, and never rewritten."""

from typing import Any

from capsmodel.data.targets import Classes


def manifest(stored: dict[str, Any]) -> dict[str, Any]:
    names, rare = tuple(stored["class_names"]), stored["rare"]
    target = Classes(names, wanted=len(names) - 1 if rare is None else rare, rare=rare)
    return stored | {"target": target.to_json(), "graphs": sum(stored["class_counts"]), "scheme_folds": 10}


def summary(stored: dict[str, Any], rare: int | None) -> dict[str, Any]:
    """The metric was accuracy, or PR-AUC where a class is rare. That was not kept for the training graphs."""
    metric = "accuracy" if rare is None else "pr_auc"
    scores = {f"{part}_score": stored.get(f"{part}_{metric}") for part in ("train", "validation", "test")}
    return stored | scores | {"test_floor": None, "test_metrics": {}, "device": None}
