"""From what a user asks for to a run that is not stored yet. Whatever must fail is refused here."""

import re
import uuid
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from numbers import Integral
from pathlib import Path
from typing import Any, get_args

from capsmodel import limits, registry, store
from capsmodel.data import schemes, storage
from capsmodel.data.dataset import Dataset
from capsmodel.data.splits import Fold, check_folds
from capsmodel.errors import InputError
from capsmodel.store import provenance
from capsmodel.store.manifest import MAX_NAME, Device
from capsmodel.store.runs import Run


def draft(
    dataset: Dataset,
    method: str,
    *,
    name: str | None = None,
    preset: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    metric: str | None = None,
    seed: int = 0,
    repeats: int = 1,
    device: str = "auto",
    split_seed: int = 0,
    scheme: str | None = None,
    folds: int | Iterable[Any] | None = None,
    max_folds: int | None = None,
    scheme_folds: int | None = None,
) -> tuple[Run, tuple[Fold, ...]]:
    """A run and its splits. `folds` is how many the scheme makes, or the folds themselves.

    Folds that are given with `scheme_folds` are taken to be the first of that many of the scheme's.
    """
    _check_range("The number of repeats", repeats, 1, store.MAX_FOLDS)
    _check_range("The seed", seed, 0, 2**32 - repeats)
    if max_folds is not None and max_folds < 1:
        raise InputError(f"The number of folds must be at least 1. Got {max_folds}.")
    if device not in get_args(Device):
        raise InputError(f"The device must be one of {', '.join(get_args(Device))}. Got {device!r}.")
    chosen, plugin = registry.lookup(method)
    settings = chosen.configure(dataset.statistics, preset, overrides)
    chosen.cost(dataset.statistics, settings)  # refuses a dataset that the method cannot take
    usual, target = chosen.configure(dataset.statistics, preset), dataset.target.scored_by(metric)
    if isinstance(folds, Iterable):
        splits = check_folds(folds, dataset)
        scheme, scheme_folds = (scheme, scheme_folds) if scheme and scheme_folds else ("given", len(splits))
    else:
        if folds is not None:
            _check_range("The number of folds", folds, 1, schemes.MOST_FOLDS)
        scheme, scheme_folds = schemes.settle(dataset, scheme, folds)
        splits = schemes.folds_for(dataset, split_seed, scheme, scheme_folds)
    splits = splits[:max_folds]
    limits.check(len(splits) * repeats, store.MAX_FOLDS, "folds over all repeats")
    words = re.findall("[a-z0-9]+", f"{method[:30]} {dataset.name[:20]}".lower())
    run_id, dataset_hash = "-".join([*words, uuid.uuid4().hex[:6]]), storage.digest(dataset)
    run = Run(
        folder=store.root() / run_id,
        format=store.FORMAT,
        id=run_id,
        name=check_name(name),
        created=datetime.now(UTC),
        method=method,
        title=target.floor_title if method == "majority" else chosen.title,
        family=chosen.family,
        preset=preset or next(iter(chosen.presets)),
        settings=settings.model_dump(),
        changed=tuple(key for key, value in settings if value != getattr(usual, key)),
        seed=seed,
        repeats=repeats,
        device=device,
        dataset_name=dataset.name,
        dataset_hash=dataset_hash,
        graphs=len(dataset),
        target=target.to_json(),
        class_counts=dataset.statistics.class_counts,
        scheme=scheme,
        scheme_folds=scheme_folds,
        split_seed=split_seed,
        fold_keys=tuple(provenance.fold_key(dataset_hash, fold) for fold in splits) * repeats,
        code=provenance.code_hash(chosen),
        versions=provenance.versions(),
        plugin=Path(plugin.path).name if plugin else None,
        plugin_hash=provenance.read_source(plugin.source).key if plugin else None,
    )
    return run, splits


def design_of(run: Run) -> dict[str, Any]:
    """The keywords of `draft` that give another run the very folds, seeds and metric of this one."""
    names = ("scheme", "scheme_folds", "split_seed", "seed", "repeats", "metric")
    return {"folds": run.splits, **{name: getattr(run, name) for name in names}}


def check_name(name: str | None) -> str | None:
    """A run's name on one line. A blank one is none."""
    name = " ".join((name or "").split())
    if len(name) > MAX_NAME or not name.isprintable():
        raise InputError(f"A run's name must be up to {MAX_NAME} printable characters. Got {name[:100]!r}.")
    return name or None


def _check_range(what: str, value: Any, least: int, most: int) -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{what} must be a whole number from {least} to {most}. Got {value!r}.")
