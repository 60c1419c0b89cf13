"""Start, stop and remove runs. Nothing here trains: it writes requests for the worker."""

import json
import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from capsmodel import store
from capsmodel.data.dataset import Dataset
from capsmodel.errors import CapsError, InputError
from capsmodel.execution import launch, queue, scheduling
from capsmodel.execution.drafting import check_name, design_of, draft
from capsmodel.execution.status import OUTDATED, State, state
from capsmodel.store import catalogue, provenance, writing
from capsmodel.store.runs import FINAL, Run

SCHEDULER = "CAPSMODEL_SCHEDULER"
_SAME_RESULT = ("fold_keys", "repeats", "seed", "versions", "device", "variant")


def submit(dataset: Dataset, method: str, *, reuse: bool = False, scheduler: str | None = None, **choices: Any) -> Run:
    """Queue a run and return at once. `choices` are the keywords of `draft`.

    With `reuse`, a run with the same settings, folds and code is returned instead, and resumed if it had stopped.
    """
    run, splits = draft(dataset, method, **choices)
    with writing.exclusive():
        if reuse and (earlier := _same_result(run, store.list_runs())):
            if missing := _unfinished(earlier):
                _enqueue(earlier, missing, dataset, scheduler)
            return earlier
        with writing.creating(run, dataset, splits):
            _enqueue(run, range(run.fold_count), dataset, scheduler)
    return run


def train(dataset: Dataset | str, model: str = "capsgnn", *, final: bool = False, **choices: Any) -> Run:
    """`submit` a run on a dataset or its name, and wait until it is finished; with `final`, its final model too."""
    run = submit(catalogue.load(dataset) if isinstance(dataset, str) else dataset, model, **choices)
    end = wait(run)
    if final and end.status == "finished":
        fit_final(run, choices.get("scheduler"))
        end = wait(run).final or end
    if end.status != "finished":
        raise CapsError(f"Run {run.id}: {end.status}. {end.error or ''}\n{end.details or ''}".strip())
    return run


def beside(run: Run, method: str, **choices: Any) -> Run:
    """A run of another method with the folds, seeds and metric of `run`. An equal one is reused."""
    return submit(run.dataset(), method, reuse=True, **design_of(run) | choices)


def train_again(run: Run, scheduler: str | None = None) -> Run:
    """What `run` asked for, with today's code: the way on for a run that has an `obstacle`."""
    same = {"name": run.name, "preset": run.preset, "overrides": run.overrides, "device": run.device}
    return beside(run, run.method, scheduler=scheduler, **same)


def find_reusable(dataset: Dataset, method: str, among: Sequence[Run] | None = None, **choices: Any) -> Run | None:
    """The run that `submit` would reuse, finished or not. `among` saves listing the runs again."""
    return _same_result(draft(dataset, method, **choices)[0], store.list_runs() if among is None else among)


def _same_result(new: Run, runs: Sequence[Run]) -> Run | None:
    equal = [run for run in runs if all(getattr(run, key) == getattr(new, key) for key in _SAME_RESULT)]
    return max(equal, key=lambda run: len(run.finished_folds()), default=None)


def obstacle(run: Run) -> str | None:
    """Why the run cannot be resumed or given a final model, if it cannot."""
    try:
        method, _ = run.implementation()
    except CapsError as error:
        return str(error)
    same = run.format == store.FORMAT and run.code == provenance.code_hash(method)
    return None if same else f"{OUTDATED} Train it again: {run.command}"


def resume(run: Run, scheduler: str | None = None) -> None:
    """Queue what is unfinished or damaged, a final model too. The result is that of an undisturbed run."""
    _go_on(run, scheduler, final=state(run).final is not None)


def fit_final(run: Run, scheduler: str | None = None) -> None:
    """Queue one more model of a finished run, which trains on all graphs. No score counts it; predictions use it."""
    if run.exists and _unfinished(run):
        raise InputError(f"Run {run.id} has unfinished folds. The final model comes after them.")
    _go_on(run, scheduler, final=True)


def _go_on(run: Run, scheduler: str | None, final: bool) -> None:
    with writing.exclusive():
        store.folder_of(run.id)  # it may have been deleted
        wanted = [*range(run.fold_count), *[FINAL] * final]
        finished = {fold for fold in wanted if run.is_finished(fold)}
        damaged = {fold for fold in finished if not _is_sound(run, fold)}
        if not (missing := [fold for fold in wanted if fold in damaged or fold not in finished]):
            return
        if cause := obstacle(run):
            raise InputError(cause)
        for fold in damaged:
            writing.reopen_fold(run, fold)
        _enqueue(run, missing, run.dataset(), scheduler)


def _unfinished(run: Run) -> list[int]:
    return sorted(set(range(run.fold_count)).difference(run.finished_folds()))


def _is_sound(run: Run, fold: int) -> bool:
    try:
        run.verify(fold)
    except CapsError:
        return False
    return True


def _enqueue(run: Run, missing: Iterable[int], dataset: Dataset, scheduler: str | None) -> None:
    scheduling.process_cap()  # a bad value is refused here, where somebody sees the message
    scheduler = scheduler or os.environ.get(SCHEDULER) or None
    if run.device == "cuda" and run.is_network and scheduler is None:
        from capsmodel.training.device import place  # imports torch

        place(run.device)  # and so is a card that is not there
    method, plugin = run.implementation()
    settings = method.settings.model_validate(run.settings)
    cost = method.cost(dataset.statistics, settings)
    depends_on = [getattr(settings, name) for name in method.prepare_depends_on]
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
        scheduler=scheduler,
        plugin=json.dumps(asdict(plugin)) if plugin else None,
    )
    with queue.transaction() as folds:
        if not queue.worker_is_alive():
            folds.mark_interrupted()
            # The worker that was started for another run a moment ago, as in a study, will see this one too.
            if time.time() - folds.waiting_since(other_than=run.id) > 5:
                launch.start_worker()  # it begins once this transaction has ended
        folds.add(request, missing)
        if not run.exists:  # only now, so that a new run is never seen without its folds in the queue
            writing.publish(run)


def cancel(run: Run) -> None:
    """Stop a run. Its finished folds and checkpoints stay, for `resume`."""
    with queue.transaction() as folds:
        folds.cancel(run.id)


def rename(run: Run, name: str | None) -> Run:
    """Give the run a name, or with a blank one take it away. Returns the run as it is now."""
    with writing.exclusive():
        writing.rename(run.id, check_name(name))
        return store.open_run(run.id)


def delete(run: Run | str) -> None:
    """Remove a run, and its dataset if no other run uses it. An id also names a run that cannot be read."""
    run_id = run if isinstance(run, str) else run.id
    with writing.exclusive():
        writing.remove(run_id)
        with queue.transaction() as folds:
            folds.forget(run_id)


def wait(run: Run, timeout: float = float("inf")) -> State:
    """Block until neither the run's folds nor its final model are queued or running."""
    deadline = time.monotonic() + timeout
    while (now := state(run)).busy:
        if time.monotonic() > deadline:
            raise TimeoutError(f"Run {run.id} is still {(now.final or now).status} after {timeout:g} s.")
        time.sleep(0.25)
    return now
