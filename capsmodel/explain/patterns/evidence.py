"""Each pattern's effect in the model beside what was measured, and whether both are beyond chance."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from scipy import special
from scipy.sparse import csr_array

from capsmodel.arrays import Array
from capsmodel.data.targets import Target
from capsmodel.explain.patterns.places import FEWEST
from capsmodel.explain.patterns.survey import Survey

LISTED = 60
FALSE_DISCOVERIES = 0.05


@dataclass(frozen=True, eq=False)
class Pattern:
    """A substructure, with what the model believes of it and what was measured, over test graphs.

    Attributes:
        smarts: For molecules.
        nodes: For graphs with named nodes: a connection's two, or one.
        graphs: How many have it.
        effect: What it adds to the score in such a graph, on average.
        interval: The 95% interval of `effect`. None if all of these graphs are one family.
        folds_agreeing: Of the `folds` that tested such a graph, those in which the effect has this sign.
        measured_with: The share of the class or label, or the mean value, among graphs that have it.
        measured_without: The same among the others.
        supported: Model and measurements agree beyond chance.
        variants: The names of overlapping patterns that were merged into it.
        found_in: The positions in the dataset of the graphs that have it, from the strongest effect down.
    """

    name: str
    smarts: str | None
    nodes: tuple[str, ...] | None
    graphs: int
    effect: float
    interval: tuple[float, float] | None
    folds_agreeing: int
    folds: int
    measured_with: float | None
    measured_without: float | None
    supported: bool
    variants: tuple[str, ...]
    found_in: Array = field(repr=False)
    _example: tuple[int, tuple[int, ...]] = field(repr=False)
    _marks: Array = field(repr=False)  # (parts, 3): the graph and two nodes

    @property
    def example(self) -> tuple[int, tuple[int, ...]]:
        """A graph's position in the dataset, and the nodes of one match in it."""
        return self._example

    def matched(self, graph: int) -> Array:
        """The nodes of all its matches in the dataset's graph at that position."""
        return np.unique(self._marks[self._marks[:, 0] == graph, 1:])

    def to_json(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "found_in" and name[0] != "_"}


def patterns_in(survey: Survey, target: Target, targets: Array, column: int) -> list[Pattern]:
    """The leading patterns for a class, label or number, by the size of their effects summed over all graphs.

    Those that nearly all graphs have come last, since having them tells no graphs apart.
    """
    values = survey.parts.values[:, column].astype(np.float64)
    if target.exclusive:
        values -= np.delete(survey.parts.values, column, axis=1).mean(axis=1)
    found = _weighed(survey, values, target.measured(targets[survey.graphs])[:, column])
    return sorted(found, key=lambda each: (len(survey.graphs) - each.graphs < FEWEST, -abs(each.effect) * each.graphs))


def _weighed(survey: Survey, values: Array, measured: Array) -> Iterator[Pattern]:
    places, owners = survey.places, _one_hot(survey.parts.owners, len(survey.graphs))
    has, effects = (places.cover @ owners).toarray() > 0, (places.cover.multiply(values) @ owners).toarray()
    families, folds, known = _one_hot(survey.families), _one_hot(survey.folds), np.isfinite(measured)
    with np.errstate(divide="ignore", invalid="ignore"):
        means, reaches, doubts = _belief(effects, has, families)
        among, others = (own @ measured[known] / own.sum(axis=1) for own in (has[:, known], ~has[:, known]))
        chances = np.maximum(doubts, _chance(has[:, known], measured[known], families[np.flatnonzero(known)]))
    supported = _discoveries(np.where(means * (among - others) > 0, np.nan_to_num(chances, nan=1), 1), places.tried)
    for row, variants in islice(places.leaders(values), LISTED):
        candidate, mean, reach, parts = places.candidates[row], float(means[row]), reaches[row], places.parts(row)
        having = np.flatnonzero(has[row])
        yield Pattern(
            candidate.name,
            candidate.smarts,
            candidate.nodes,
            graphs=len(having),
            effect=mean,
            interval=(float(mean - reach), float(mean + reach)) if np.isfinite(reach) else None,
            folds_agreeing=int((mean * (effects[row] @ folds) > 0).sum()),
            folds=len(np.unique(survey.folds[having])),
            measured_with=float(among[row]) if np.isfinite(among[row]) else None,
            measured_without=float(others[row]) if np.isfinite(others[row]) else None,
            supported=bool(supported[row]),
            variants=tuple(places.candidates[other].name for other in variants),
            found_in=survey.graphs[having[np.argsort(-mean * effects[row, having], kind="stable")]],
            _example=(int(survey.graphs[candidate.example]), candidate.atoms),
            _marks=np.column_stack([survey.graphs[survey.parts.owners[parts]], survey.parts.ends[parts]]),
        )


def _one_hot(codes: Array, count: int | None = None) -> csr_array:
    rows = np.arange(len(codes))
    return csr_array((np.ones(len(codes)), (rows, codes)), (len(codes), count or codes.max() + 1))


def _belief(effects: Array, has: Array, families: csr_array) -> tuple[Array, Array, Array]:
    """The mean effect, the half width of its interval and its p-value, with each family as one observation."""
    counts, independent = has.sum(axis=1), (has @ families > 0).sum(axis=1)
    means = effects.sum(axis=1) / counts
    scatter = np.square((effects - means[:, None] * has) @ families).sum(axis=1)
    errors, freedom = np.sqrt(scatter * independent / (independent - 1)) / counts, independent - 1
    return means, errors * special.stdtrit(freedom, 0.975), 2 * special.stdtr(freedom, -np.abs(means) / errors)


def _chance(has: Array, measured: Array, families: csr_array) -> Array:
    """The p-value of a score test that having a pattern goes with the measurement.

    The variance is the larger of that over families and that of independent graphs. The first alone is too small where
    a rare class happens to be absent.
    """
    having, values = has - has.sum(axis=1, keepdims=True) / len(measured), measured - measured.sum() / len(measured)
    products = (having * values) @ families
    independent = np.square(having).sum(axis=1) * np.square(values).sum() / len(measured)
    return 2 * special.ndtr(-np.abs(products.sum(axis=1)) / np.sqrt(np.maximum(independent, (products**2).sum(axis=1))))


def _discoveries(chances: Array, tried: int) -> Array:
    """By Benjamini and Hochberg's rule, as if what was tried and is not here had a p-value of 1."""
    ordered = np.sort(chances)
    passing = ordered[ordered * tried <= FALSE_DISCOVERIES * np.arange(1, len(ordered) + 1)]
    return chances <= passing.max(initial=-1)
