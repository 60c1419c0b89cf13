"""What the user says about a file's columns."""

import math
from dataclasses import dataclass

from capsmodel.errors import InputError


@dataclass(frozen=True)
class Choices:
    classes: tuple[str, ...] = ()  # one column of classes, or several of yes and no; none: the only likely one
    values: tuple[str, ...] = ()  # columns of numbers, in place of `classes`
    threshold: float | None = None  # divides numeric `classes`
    logarithm: bool = False  # of the `values`
    wanted: str | None = None  # a class, a label, or "high" or "low"
    split: str | None = None
    group: str | None = None
    only: tuple[str, ...] = ()  # "COLUMN=VALUE": the rows to keep
    drop_duplicates: bool = False
    drop_small_classes: bool = False

    def __post_init__(self) -> None:
        if self.classes and self.values:
            raise InputError("A dataset has classes or numbers, not both. Give --class or --value.")
        if self.values and self.threshold is not None:
            raise InputError("A threshold turns numbers into classes: give it with --class, not with --value.")
        if self.logarithm and not self.values:
            raise InputError("A logarithm is for the numbers of --value.")
        if self.threshold is not None and not math.isfinite(self.threshold):
            raise InputError(f"The threshold must be a number. Got {self.threshold}.")
        if faulty := [condition for condition in self.only if "=" not in condition]:
            raise InputError(f"--only takes COLUMN=VALUE. Got {faulty[0]!r}.")
