"""Which of the edges' attributes is their weight, which their label, and which numbers are kept."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.readers.options import NO_LABEL, Options
from capsmodel.data.readers.record import Links
from capsmodel.data.readers.text import key, listed, number
from capsmodel.errors import InputError

# The best name first.
_STRENGTHS = ("weight", "weights", "edgeweight", "value", "strength", "correlation", "similarity", "count", "w")
_WEIGHTS = (*_STRENGTHS, "score", "combinedscore")
_BONDS = ("bond", "bondtype", "bondorder")
_LABELS = (*_BONDS, "edgelabel", "label", "interaction", "relation", "edgetype", "type", "kind")
_BOOKKEEPING = re.compile(
    r"(edge|graph|network|mol(ecule)?|su)?id|column1|unnamed0|index|key|from|to|source|target|(shared|graph)?name|graph"
    r"|selected|(un)?directed|colou?r|fill|(pen)?width|thickness|style|pos|lp|arrow\w*|font\w*|networkxkey"
)
_MOST_LABELS = 50  # more than this must repeat to be categories


@dataclass(frozen=True)
class Roles:
    """Programs differ in what they call a weight or a label: each graph takes the first name that it has."""

    weights: tuple[str, ...]
    labels: tuple[str, ...]
    attributes: tuple[str, ...]
    unused: tuple[str, ...]
    numeric: tuple[str, ...]  # what could be the weight


def numbers(values: Sequence[str] | Array) -> Array:
    """NaN for whatever is not a number that a graph can hold."""
    parsed = np.asarray(values if isinstance(values, np.ndarray) else list(map(cache(number), values)), np.float64)
    return np.where(np.abs(parsed) <= np.finfo(np.float32).max, parsed, np.nan)


@dataclass(frozen=True)
class _Column:
    values: Array  # the distinct values that are not empty, as numbers
    edges: int
    everywhere: bool  # every edge has a value
    of_graphs: bool  # it differs between graphs and within none, as a class does

    @property
    def numeric(self) -> bool:
        return 0 < len(self.values) <= 2 * np.isfinite(self.values).sum()

    @property
    def sorts(self) -> bool:
        few = 0 < len(self.values) <= max(_MOST_LABELS, self.edges // 2)
        return few and not self.of_graphs and not (np.nan_to_num(self.values) % 1).any()


def _survey(name: str, listings: Sequence[Links]) -> _Column:
    columns = [links.columns[name] for links in listings if name in links.columns]
    if all(isinstance(column, np.ndarray) for column in columns):
        values, gaps = numbers(np.unique(np.concatenate(columns))), False
        varies = any(np.ptp(column) > 0 for column in columns)
    else:
        distinct = [set(map(str, column)) for column in columns]
        texts = set().union(*distinct)
        values, gaps, varies = numbers(list(texts - {""})), "" in texts, max(map(len, distinct)) > 1
    everywhere = len(columns) == len(listings) and not gaps
    return _Column(values, sum(map(len, columns)), everywhere, len(values) > 1 and not varies)


def choose(listings: Sequence[Links], options: Options) -> Roles:
    listings = [links for links in listings if len(links.ends)]
    names = list(dict.fromkeys(name for links in listings for name in links.columns))
    if options.weight not in (None, NO_LABEL, *names):
        raise InputError(f"The file has no edge attribute {options.weight!r}. It has: {listed(names, 20) or 'none'}.")
    earlier = options.precedent
    asked = (options.weight, *((earlier.weight, earlier.edge_label, *earlier.edge_attributes) if earlier else ()))
    columns = {
        name: _survey(name, listings) for name in names if name in asked or not _BOOKKEEPING.fullmatch(key(name))
    }

    def called(usual: Sequence[str]) -> list[str]:
        return sorted((name for name in columns if key(name) in usual), key=lambda name: usual.index(key(name)))

    def first_of_each(candidates: Sequence[str]) -> tuple[str, ...]:
        taken = {next(filter(links.columns.__contains__, candidates), None) for links in listings}
        return tuple(name for name in candidates if name in taken)

    if options.weight is not None:
        weights = [options.weight] * (options.weight != NO_LABEL)
    elif earlier and (earlier.weight is None or earlier.weight in columns):
        weights = [earlier.weight] if earlier.weight else []
    else:
        weights = [name for name in called(_WEIGHTS) if columns[name].numeric or key(name) == "weight"]
        if not (earlier or options.min_weight or options.strongest):  # weights that are all 1 say nothing
            weights *= not all((columns[name].values == 1).all() for name in weights)
    chosen = first_of_each(weights)

    labels = [name for name in called(_LABELS) if columns[name].sorts or key(name) in _BONDS]
    labels += [name for name, column in columns.items() if column.sorts and np.isnan(column.values).all()][:1]
    if earlier and earlier.edge_label in columns:
        labels = [earlier.edge_label]
    labelled = first_of_each([name for name in dict.fromkeys(labels) if name not in chosen and name not in weights])

    rest = [name for name in columns if name not in (*chosen, *labelled)]
    whole = [name for name in rest if columns[name].everywhere and np.isfinite(columns[name].values).all()]
    if earlier:
        attributes = earlier.edge_attributes if set(earlier.edge_attributes) <= set(whole) else ()
    else:
        telling = (name for name in whole if len(columns[name].values) > 1 and not columns[name].of_graphs)
        attributes = tuple(name for name in telling if options.weight != NO_LABEL or key(name) not in _WEIGHTS)
    idle = (name for name in rest if name not in attributes and not columns[name].of_graphs)
    unused = tuple(name for name in idle if not (columns[name].values == 1).all())
    return Roles(chosen, labelled, attributes, unused, tuple(name for name in columns if columns[name].numeric))
