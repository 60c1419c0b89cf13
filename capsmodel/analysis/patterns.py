"""What drives a run's answers across its dataset, from the test graphs of its finished folds."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from capsmodel import store
from capsmodel.arrays import Array
from capsmodel.atomic import write_atomically
from capsmodel.errors import CapsError, InputError
from capsmodel.explain.patterns import capsules, chemistry
from capsmodel.explain.patterns.compounds import Compound, are_compounds
from capsmodel.explain.patterns.evidence import Pattern, patterns_in
from capsmodel.explain.patterns.survey import Survey, compounds_of
from capsmodel.store import provenance
from capsmodel.store.predictors import finished_folds
from capsmodel.store.runs import Run

MOST_GRAPHS, MOST_SIZE = 10_000, 5_000_000  # of a survey; a size is nodes and edges
NAMING_GRAPHS, NAMING_SIZE = 300, 200_000
_VERSION = 1  # of what a cached survey holds


def patterns(run: Run, target: str | None = None, *, smarts: str | None = None) -> list[Pattern]:
    """The substructures that drive a capsule model's answers, strongest first.

    Args:
        target: The class, label or number that the effects are on. Default: the wanted one.
        smarts: Weigh this one group in place of the search. The list is empty if no test molecule has it.
    """
    column = run.target.column_of(target)
    return weigh(run, finished_folds(run), column, smarts)


def weigh(run: Run, folds: tuple[int, ...], column: int, smarts: str | None = None) -> list[Pattern]:
    if smarts is not None:
        chemistry.check_smarts(smarts := smarts.strip())
        if not takes_smarts(run):
            raise InputError(f"SMARTS needs molecules with their bonds, and {run.dataset_name} has other graphs.")
    found = survey(run, folds)
    if smarts is not None:
        found = replace(found, places=chemistry.matches(_compounds(run, folds), {smarts: smarts}))
    return patterns_in(found, run.target, run.dataset().targets, column)


@lru_cache(maxsize=8)
def takes_smarts(run: Run) -> bool:
    return are_compounds(run.dataset().graphs)


@lru_cache(maxsize=4)
def survey(run: Run, folds: tuple[int, ...]) -> Survey:
    """Each graph is explained by the first of these folds that tested it. The result is kept in the cache folder."""
    if not run.has_capsules:
        raise InputError(f"{run.title} cannot explain its answers. Only capsule models have patterns.")
    key = provenance.digest(_VERSION, run.id, run.created.isoformat(), folds)
    file = store.cache("patterns") / f"{key}.safetensors"
    with suppress(FileNotFoundError, CapsError):
        return Survey.from_bytes(file.read_bytes())
    tester = np.full(run.graphs, -1)
    for fold in reversed(folds):
        tester[run.folds[fold].test] = fold
    graphs = _affordable(run, np.flatnonzero(tester >= 0), MOST_GRAPHS, MOST_SIZE)
    models = {fold: store.cached_model(run, fold) for fold in np.unique(tester[graphs]).tolist()}
    found = Survey.of(run.dataset(), graphs, tester[graphs], [models[fold] for fold in tester[graphs]])
    write_atomically(file, found.to_bytes())
    return found


@lru_cache(maxsize=1)
def _compounds(run: Run, folds: tuple[int, ...]) -> Sequence[Compound]:
    graphs = run.dataset().graphs
    return compounds_of([graphs[index] for index in survey(run, folds).graphs]) or ()


@lru_cache(maxsize=20)
def capsule_sources(run: Run, fold: int) -> dict[str, list[capsules.Source]]:
    """By voting channel of one fold, from a sample of the dataset. No target is read."""
    graphs, chosen = run.dataset().graphs, _affordable(run, np.arange(run.graphs), NAMING_GRAPHS, NAMING_SIZE)
    return capsules.sources(store.cached_model(run, fold), [graphs[index] for index in chosen])


def _affordable(run: Run, graphs: Array, most: int, size: int) -> Array:
    """A sample within both limits, of at least one graph."""
    columns, order = run.dataset().columns, np.random.default_rng(0).permutation(graphs)[:most]
    return np.sort(order[: 1 + np.searchsorted(np.cumsum((columns.nodes + columns.edges)[order]), size)])
