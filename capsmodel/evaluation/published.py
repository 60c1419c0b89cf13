"""Accuracies quoted from papers. They were not measured here, and most come from other folds and protocols."""

import csv
from dataclasses import dataclass
from functools import cache
from importlib import resources

# The papers' names that are not a method's name in other letter case.
_METHODS = {
    "PatchyCapsules": "patchycaps",
    "Patchy CNN": "patchy-cnn",
    "Structure-blind baseline": "histogram",
}


@dataclass(frozen=True)
class Quoted:
    """One published figure, from 0 to 1."""

    title: str  # as the paper has it: "PatchyCapsules (canonical)"
    dataset: str
    accuracy: float
    std: float | None
    source: str
    protocol: str

    @property
    def method(self) -> str:
        """The registry's name for the method, where it has one."""
        plain = self.title.partition(" (")[0]
        return _METHODS.get(plain, plain.lower())

    @property
    def spread(self) -> str:
        return f"{self.accuracy * 100:.1f}" + (f" ± {self.std * 100:.1f}" if self.std else "")

    @property
    def is_test(self) -> bool:
        """False for the validation accuracies of CapsGNN's module study."""
        return not self.protocol.startswith("validation")


def _lines(file: str) -> list[str]:
    return resources.files(__package__).joinpath(file).read_text(encoding="utf-8").splitlines()


def paper_name(dataset: str) -> str:
    """The papers give one figure for the four PTC sets."""
    return "PTC" if dataset.startswith("PTC_") else dataset


@cache
def training_seconds(title: str | None, dataset: str) -> float | None:
    """From Mallea et al. 2019, Table II, on their machines and with their schedules."""
    row = next((row for row in csv.DictReader(_lines("published_times.csv")) if row.pop("method") == title), {})
    return float(row[paper_name(dataset)]) if paper_name(dataset) in row else None


@cache
def figures() -> tuple[Quoted, ...]:
    """Every figure of `published.csv`."""

    def share(percent: str) -> float:
        return round(float(percent) / 100, 6)

    return tuple(
        Quoted(title, dataset, share(accuracy), share(std) if std else None, source, protocol)
        for title, dataset, accuracy, std, source, protocol in csv.reader(_lines("published.csv")[1:])
    )


def quoted(dataset: str, method: str | None = None) -> tuple[Quoted, ...]:
    """The test accuracies published for a dataset, or for one method on it, best first."""
    dataset = paper_name(dataset)
    found = (row for row in figures() if row.dataset == dataset and row.is_test and method in (None, row.method))
    return tuple(sorted(found, key=lambda row: -row.accuracy))
