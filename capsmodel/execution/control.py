"""Start, stop and remove runs. Nothing here trains: it writes requests for the worker."""

import json
import os
import re
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from capsmodel import limits, registry, store
from capsmodel.data import schemes, storage
from capsmodel.data.dataset import Dataset
from capsmodel.data.splits import Fold
from capsmodel.errors import CapsError, InputError
from capsmodel.execution import launch, queue, scheduling
from capsmodel.execution.status import State, state
from capsmodel.store import catalogue, provenance, writing
from capsmodel.store.runs import Run
from capsmodel.training import balance

SCHEDULER = "CAPSMODEL_SCHEDULER"
_SAME_RESULT = ("fold_keys", "method", "settings", "seed", "code", "plugin_hash", "versions")


def submit(dataset: Dataset, method: str, *, reuse: bool = False, scheduler: str | None = None, **choices: Any) -> Run:
    """Queue a run and return at once. `choices` are the keywords of `draft`.

    With `reuse`, a run with the same settings, folds and code is returned instead, and resumed if it had stopped.
    """
    run, folds = draft(dataset, method, **choices)
    with writing.exclusive():
        if reuse and (earlier := _same_result(run, store.list_runs())):
            if len(earlier.finished_folds()) < earlier.fold_count:
                _enqueue(earlier, dataset, scheduler)
            return earlier
        with writing.creating(run, dataset, folds):
            _enqueue(run, dataset, scheduler)
    return run


def train(dataset: Dataset | str, model: str = "capsgnn", **choices: Any) -> Run:
    """`submit` a run on a dataset or its name, and wait until it is finished."""
    run = submit(catalogue.load(dataset) if isinstance(dataset, str) else dataset, model, **choices)
    if (end := wait(run)).status != "finished":
        raise CapsError(f"Run {run.id}: {end.status}. {end.error or ''}\n{end.details or ''}".strip())
    return run


def draft(
    dataset: Dataset,
    method: str,
    *,
    preset: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    seed: int = 0,
    split_seed: int = 0,
    scheme: str | None = None,
    folds: Sequence[Fold] | None = None,
    max_folds: int | None = None,
) -> tuple[Run, tuple[Fold, ...]]:
    """A run that is not stored yet, and its folds: the given ones, or those of the scheme and split seed."""
    if not 0 <= seed < 2**32:
        raise InputError(f"The seed must be from 0 to {2**32 - 1}. Got {seed}.")
    if max_folds is not None and max_folds < 1:
        raise InputError(f"The number of folds must be at least 1. Got {max_folds}.")
    entry, plugin = registry.lookup(method)
    settings = entry.configure(dataset.statistics, preset, overrides)
    entry.cost(dataset.statistics, settings)  # refuses a dataset that the method cannot take
    usual = entry.configure(dataset.statistics, preset)
    chosen = tuple(schemes.folds_for(dataset, split_seed, scheme) if folds is None else folds)[:max_folds]
    limits.check(len(chosen), store.MAX_FOLDS, "folds")
    words = re.findall("[a-z0-9]+", f"{method[:30]} {dataset.name[:20]}".lower())
    run_id, dataset_hash = "-".join([*words, uuid.uuid4().hex[:6]]), storage.digest(dataset)
    run = Run(
        folder=store.root() / run_id,
        format=1,
        id=run_id,
        created=datetime.now(UTC),
        method=method,
        title=entry.title,
        family=entry.family,
        preset=preset or next(iter(entry.presets)),
        settings=settings.model_dump(),
        changed=tuple(name for name, value in settings if value != getattr(usual, name)),
        seed=seed,
        dataset_name=dataset.name,
        dataset_hash=dataset_hash,
        class_names=dataset.class_names,
        class_counts=dataset.statistics.class_counts,
        rare=balance.rare_class(dataset.targets),
        scheme="given" if folds is not None and scheme in (None, "given") else scheme or dataset.fold_scheme,
        split_seed=split_seed,
        fold_keys=tuple(provenance.fold_key(dataset_hash, fold) for fold in chosen),
        code=provenance.code_hash(entry),
        versions=provenance.versions(),
        plugin=Path(plugin.path).name if plugin else None,
        plugin_hash=provenance.read_source(plugin.source).key if plugin else None,
    )
    return run, chosen


def beside(run: Run, method: str, **choices: Any) -> Run:
    """A run of another method on the very folds of `run`. An equal one is reused."""
    same: dict[str, Any] = {"folds": run.folds, "scheme": run.scheme, "split_seed": run.split_seed, "seed": run.seed}
    return submit(run.dataset(), method, reuse=True, **same | choices)


def find_reusable(dataset: Dataset, method: str, among: Sequence[Run] | None = None, **choices: Any) -> Run | None:
    """The run that `submit` would reuse, finished or not. `among` saves listing the runs again."""
    return _same_result(draft(dataset, method, **choices)[0], store.list_runs() if among is None else among)


def _same_result(new: Run, runs: Sequence[Run]) -> Run | None:
    equal = [run for run in runs if all(getattr(run, key) == getattr(new, key) for key in _SAME_RESULT)]
    return max(equal, key=lambda run: len(run.finished_folds()), default=None)


def resume(run: Run, scheduler: str | None = None) -> None:
    """Queue the folds that are unfinished or damaged. The result is that of an undisturbed run."""
    with writing.exclusive():
        store.folder_of(run.id)  # it may have been deleted
        damaged = []
        for fold in run.finished_folds():
            try:
                run.verify(fold)
            except CapsError:
                damaged.append(fold)
        if not damaged and len(run.finished_folds()) == run.fold_count:
            return
        if run.code != provenance.code_hash(run.implementation()[0]):
            raise InputError(f"Run {run.id} was started by another version of CapsLens. Train it again.")
        for fold in damaged:
            writing.reopen_fold(run, fold)
        _enqueue(run, run.dataset(), scheduler)


def _enqueue(run: Run, dataset: Dataset, scheduler: str | None) -> None:
    scheduling.process_cap()  # a bad value is refused here, where somebody sees the message
    method, plugin = run.implementation()
    cost = method.cost(dataset.statistics, method.settings.model_validate(run.settings))
    depends_on = [run.settings[name] for name in method.prepare_depends_on]
    implementation = method.implementation if isinstance(method.implementation, str) else method.name
    request = queue.Request(
        run=run.id,
        submitted=time.time(),
        seconds=cost.fold_seconds,
        prepare_seconds=cost.prepare_seconds,
        memory=cost.memory_bytes,
        preparation=provenance.digest(
            run.dataset_hash, implementation, depends_on, run.code, run.plugin_hash, provenance.versions()
        ),
        scheduler=scheduler or os.environ.get(SCHEDULER) or None,
        plugin=json.dumps(asdict(plugin)) if plugin else None,
    )
    with queue.transaction() as folds:
        if not queue.worker_is_alive():
            folds.mark_interrupted()
            # The worker that was started for another run a moment ago, as in a study, will see this one too.
            if time.time() - folds.waiting_since(other_than=run.id) > 5:
                launch.start_worker()  # it begins once this transaction has ended
        folds.add(request, [fold for fold in range(run.fold_count) if not run.is_finished(fold)])
        if not run.exists:  # only now, so that a new run is never seen without its folds in the queue
            writing.publish(run)


def cancel(run: Run) -> None:
    """Stop a run. Its finished folds and checkpoints stay, for `resume`."""
    with queue.transaction() as folds:
        folds.cancel(run.id)


def delete(run: Run | str) -> None:
    """Remove a run, and its dataset if no other run uses it. An id also names a run that cannot be read."""
    run_id = run if isinstance(run, str) else run.id
    with writing.exclusive():
        writing.remove(run_id)
        with queue.transaction() as folds:
            folds.forget(run_id)


def wait(run: Run, timeout: float = float("inf")) -> State:
    """Block until the run is no longer queued or running."""
    deadline = time.monotonic() + timeout
    while (now := state(run)).active:
        if time.monotonic() > deadline:
            raise TimeoutError(f"Run {run.id} is still {now.status} after {timeout:g} s.")
        time.sleep(0.25)
    return now
