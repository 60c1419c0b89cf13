"""The registry's entries for the baselines. Importing this does not import torch."""

from capsmodel.baselines import settings
from capsmodel.training.method import Cost, Method
from capsmodel.training.settings import Settings

QUICK = ("majority", "histogram", "wl")

METHODS: tuple[Method, ...] = (
    Method(
        "majority",
        "Majority class",
        "floor",
        "Always answers the most common class.",
        Settings,
        "capsmodel.baselines.majority",
        lambda s, _: Cost(0.01, 1e8),
    ),
    Method(
        "histogram",
        "Histogram",
        "floor",
        "A random forest on counts of labels and degrees.",
        settings.ForestSettings,
        "capsmodel.baselines.forests:Histogram",
        lambda s, _: Cost(0.3 + s.graphs * 3e-4, 3e8),
    ),
    Method(
        "wl",
        "WL",
        "kernel",
        "Weisfeiler-Lehman subtree counts with an SVM.",
        settings.SubtreeSettings,
        "capsmodel.baselines.wl:Subtree",
        lambda s, _: Cost(0.1 + s.graphs**2 * 4e-7, 3e8 + 40 * s.graphs**2),
        prepare_depends_on=("depth",),
    ),
)
