"""What readers return."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from capsmodel import limits, progress
from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.data.readers.options import NO_LABEL, AmbiguousError
from capsmodel.data.recipe import Recipe
from capsmodel.errors import InputError

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Links:
    """A graph's edges as the file lists them, until it is known what each of their attributes is for."""

    ends: Array  # (L, 2): source and target
    columns: Mapping[str, Sequence[str] | Array] = field(default_factory=dict)
    mutual: Array | bool = False  # (L,): the file says that the edge runs both ways
    rows: Sequence[int] | None = None  # where each edge stands in the file
    headed: bool = False  # in a table whose header names the columns
    mirrored: bool = False  # every edge is listed both ways

    @property
    def oriented(self) -> bool:
        return not (self.mirrored or np.all(self.mutual))


@dataclass(frozen=True, eq=False)
class Record:
    """One entry of a file: a graph, or the reason why it is none."""

    graph: Graph | None
    error: str = ""
    place: str = ""  # "line 7", "molecule 3"
    fields: Mapping[str, str] = field(default_factory=dict)  # what is said of the whole graph, such as its class
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)  # what is said of each node
    changes: Mapping[str, int] = field(default_factory=dict)  # what was dropped or merged, and how often
    links: Links | None = None  # None once the graph has its edges' details
    directed: bool = False  # the file says so, or lists an edge one way only where it lists others both ways


@dataclass(frozen=True, eq=False)
class Reading:
    """What was understood of a file."""

    format: str
    records: tuple[Record, ...]
    notes: tuple[str, ...] = ()
    recipe: Recipe = field(default_factory=Recipe)
    label_choices: tuple[str, ...] = ()  # the node attributes
    weight_choices: tuple[str, ...] = ()  # the numeric edge attributes
    orientable: bool = False  # the edges have a source and a target, so `Options.directed` would matter
    label_codes: Mapping[str, str] = field(default_factory=dict)  # the file's code -> the label in the graphs
    attribute_names: tuple[str, ...] = ()
    named: bool = False  # there are no labels, and all graphs have the same nodes, which are not merely numbered

    @property
    def label(self) -> str | None:
        """The node attribute that became the label."""
        return None if self.recipe.label == NO_LABEL else self.recipe.label

    @property
    def edge_attribute_names(self) -> tuple[str, ...]:
        return self.recipe.edge_attributes

    @property
    def cleaning(self) -> tuple[str, ...]:
        return self.recipe.cleaning

    @property
    def graphs(self) -> tuple[Graph, ...]:
        return tuple(record.graph for record in self.records if record.graph is not None)

    @property
    def problems(self) -> tuple[str, ...]:
        return tuple(f"{record.place}: {record.error}" for record in self.records if record.graph is None)


def each(entries: Iterable[tuple[str, T]], read: Callable[[T], Record]) -> tuple[Record, ...]:
    """Read every (place, entry), so that a bad one loses none of the others."""
    records = []
    for count, (place, entry) in enumerate(entries, 1):
        limits.check(count, limits.GRAPHS, "graphs")
        try:
            records.append(replace(read(entry), place=place))
        except AmbiguousError:
            raise
        except InputError as error:
            records.append(Record(None, str(error), place))
    return tuple(records)


def numbered(noun: str, entries: Sequence[T]) -> Iterable[tuple[str, T]]:
    limits.check(len(entries), limits.GRAPHS, "graphs")
    return ((f"{noun} {number}", entry) for number, entry in enumerate(progress.track(entries, "Reading graphs"), 1))
