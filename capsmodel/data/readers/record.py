"""What readers return, and what they may be told."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias, TypeVar

from capsmodel import limits
from capsmodel.data.graph import Graph
from capsmodel.errors import InputError

T = TypeVar("T")
Layout: TypeAlias = Literal["edges", "matrix", "neighbours"]
NO_LABEL = "none"


@dataclass(frozen=True)
class Options:
    """The user's answers. Whatever is None is worked out from the file, or asked."""

    label: str | None = None  # the node attribute that becomes the label, or NO_LABEL
    layout: Layout | None = None  # what a table holds
    header: bool | None = None  # whether an edge list's first row names its columns
    smiles: str | None = None  # the column that holds the molecules
    attributes: tuple[str, ...] = ()  # numeric node attributes to keep
    cleaning: tuple[str, ...] = ()  # "desalt", "neutralise"
    expected_labels: frozenset[str] = frozenset()  # with no `label`, an attribute that holds these is preferred


class AmbiguousError(InputError):
    """The input has several readings. Each answer is a value for the option named `option`."""

    def __init__(self, question: str, option: str, answers: Mapping[str, Any]) -> None:
        self.question, self.option, self.answers = question, option, answers
        flags = [
            f"--{'' if value else 'no-'}{option}" if isinstance(value, bool) else f"--{option} {value}"
            for value in answers.values()
        ]
        super().__init__(f"{question} Say which with {' or '.join(flags)}.")


@dataclass(frozen=True, eq=False)
class Record:
    """One entry of a file: a graph, or the reason why it is none."""

    graph: Graph | None
    error: str = ""
    place: str = ""  # "line 7", "molecule 3"
    fields: Mapping[str, str] = field(default_factory=dict)  # what is said of the whole graph, such as its class
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)  # what is said of each node
    changes: Mapping[str, int] = field(default_factory=dict)  # what was dropped or merged, and how often


@dataclass(frozen=True, eq=False)
class Reading:
    """What was understood of a file."""

    format: str
    records: tuple[Record, ...]
    notes: tuple[str, ...] = ()
    label: str | None = None  # the node attribute that became the label
    label_choices: tuple[str, ...] = ()
    label_codes: Mapping[str, str] = field(default_factory=dict)  # the file's code -> the label in the graphs
    attribute_names: tuple[str, ...] = ()
    cleaning: tuple[str, ...] = ()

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
    return ((f"{noun} {number}", entry) for number, entry in enumerate(entries, 1))
