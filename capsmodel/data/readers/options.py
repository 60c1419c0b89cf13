"""What readers may be told, and what they ask."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from capsmodel.data.recipe import Recipe
from capsmodel.errors import InputError

Layout: TypeAlias = Literal["edges", "matrix", "neighbours"]
NO_LABEL = "none"  # as a label or a weight: take none, whatever the file has
NAME_LABEL = "name"  # as a label, where no attribute is called so: each node's own name


@dataclass(frozen=True)
class Options:
    """The user's answers. Whatever is None is worked out from the file, or asked."""

    label: str | None = None  # the node attribute that becomes the label, NAME_LABEL or NO_LABEL
    layout: Layout | None = None  # what a table holds
    header: bool | None = None  # whether an edge list's first row names its columns
    smiles: str | None = None  # the column that holds the molecules
    attributes: tuple[str, ...] = ()  # numeric node attributes to keep
    cleaning: tuple[str, ...] = ()  # "desalt", "neutralise"
    expected_labels: frozenset[str] = frozenset()  # with no `label`, an attribute that holds these is preferred
    encoding: str | None = None
    directed: bool = False
    weight: str | None = None  # the edge attribute that becomes the weight, or NO_LABEL
    min_weight: float | None = None  # keep the edges whose weight, without its sign, is at least this
    strongest: float | None = None  # keep this share of each graph's edges
    precedent: Recipe | None = None  # see `following`

    def __post_init__(self) -> None:
        if self.min_weight is not None and not 0 <= self.min_weight < 1e38:
            raise InputError(f"The least weight must be 0 or more, since signs are ignored. Got {self.min_weight:g}.")
        if self.strongest is not None and not 0 < self.strongest <= 1:
            raise InputError(f"The share of strongest edges must be above 0 and at most 1. Got {self.strongest:g}.")

    def following(self, recipe: Recipe) -> "Options":
        """These options for a file that is to be read as an earlier one was.

        A `label` or `weight` given here still wins. A file of another format, which lacks an attribute that `recipe`
        names, is read as well as it can be, and its notes say so.
        """
        return replace(
            self,
            attributes=recipe.attributes,
            cleaning=recipe.cleaning,
            directed=recipe.directed,
            min_weight=recipe.min_weight,
            strongest=recipe.strongest,
            precedent=recipe,
        )


class AmbiguousError(InputError):
    """The input has several readings. Each answer is a value for the option named `option`."""

    def __init__(self, question: str, option: str, answers: Mapping[str, Any]) -> None:
        self.question, self.option, self.answers = question, option, answers
        flags = [
            f"--{'' if value else 'no-'}{option}" if isinstance(value, bool) else f"--{option} {shlex.quote(value)}"
            for value in answers.values()
        ]
        super().__init__(f"{question} Say which with {' or '.join(flags)}.")
