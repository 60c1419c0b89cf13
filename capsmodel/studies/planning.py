"""What a study would train and how long that would take, before anything is queued."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from capsmodel import registry, store
from capsmodel.data.dataset import Dataset
from capsmodel.errors import InputError
from capsmodel.execution import control, scheduling, status
from capsmodel.execution.drafting import draft
from capsmodel.studies import designs, space
from capsmodel.studies.designs import Variant


@dataclass(frozen=True, eq=False)
class Plan:
    kind: str
    dataset: Dataset
    variants: tuple[Variant, ...]  # with all their overrides
    choices: Mapping[str, Any]  # what all runs share, as keywords of `control.submit`
    fits: int
    reused: int  # of the fits, those that earlier runs have finished
    seconds: float  # a rough forecast for the others, on this machine's cores

    @property
    def forecast(self) -> str:
        count = f"{self.fits} fits: {len(self.variants)} variants on the same folds."
        if self.reused == self.fits:
            return f"{count} Earlier runs have finished them all."
        reused = f" Earlier runs have finished {self.reused} of them." * bool(self.reused)
        return f"{count}{reused} About {status.duration(self.seconds)} on this machine."


def plan(
    kind: str,
    dataset: Dataset,
    *,
    method: str | None = None,
    vary: Mapping[str, str] | None = None,
    samples: int | None = None,
    preset: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    seed: int = 0,
    **testing: Any,
) -> Plan:
    """Check every variant and forecast the whole. `overrides` apply to all variants that have such a setting.

    `method`, `vary` (see `space.read_axis`) and `samples` describe a search. The papers' studies default to `paper`.
    `testing` has the keywords of `draft` for folds, repeats, the metric and the device.
    """
    design, overrides = designs.design(kind), overrides or {}
    if kind == "search":
        tuned = registry.method(method or "capsgnn")
        usual = tuned.configure(dataset.statistics, preset, overrides)
        axes = {name: space.read_axis(tuned, name, text) for name, text in (vary or suggest(usual)).items()}
        if not axes:
            raise InputError(f"Say which settings of {tuned.name} to vary, and their values.")
        _refuse_both(axes, overrides)
        variants = _search(tuned.name, dataset, preset, overrides, space.points(axes, samples, seed))
    elif method or vary or samples:
        raise InputError(f"The study {kind} has its own models and settings. To choose them, run a search.")
    elif design.is_search:
        grid = {name: axis for name, axis in designs.PATCHY_GRID.items() if name not in overrides}
        preset = preset or "paper"
        variants = _search("patchycaps", dataset, preset, overrides, space.points(grid, None, seed))
    else:
        preset, variants = preset or "paper", _overridden(design.variants, overrides)
    first = variants[0]
    run, splits = draft(dataset, first.method, preset=preset, overrides=first.overrides, seed=seed, **testing)
    if design.is_search and not all(len(split.validation) for split in splits):
        raise InputError("A search chooses on validation graphs, and one of these folds has none.")
    shared = {
        name: getattr(run, name) for name in ("scheme", "scheme_folds", "split_seed", "repeats", "metric", "device")
    }
    return _forecast(kind, dataset, variants, {"preset": preset, "seed": seed, "folds": splits, **shared})


def suggest(settings: Any) -> dict[str, str]:
    """The search to run when none is named: a network's learning rate, and a third and three times that."""
    rate = getattr(settings, "learning_rate", None)
    return {"learning_rate": ", ".join(f"{min(rate * factor, 1):.2g}" for factor in (1 / 3, 1, 3))} if rate else {}


def _refuse_both(varied: Mapping[str, Any], overrides: Mapping[str, Any]) -> None:
    if both := sorted(varied.keys() & overrides.keys()):
        raise InputError(f"The study varies {both[0]!r}, so it cannot also be set for all runs.")


def _overridden(variants: Sequence[Variant], overrides: Mapping[str, Any]) -> tuple[Variant, ...]:
    fields = {variant.method: registry.method(variant.method).settings.model_fields for variant in variants}
    known = set().union(*fields.values())
    changed = []
    for variant in variants:
        _refuse_both(variant.overrides, overrides)
        # A name that no method knows is passed on, to be refused with the list of settings.
        own = {name: value for name, value in overrides.items() if name in fields[variant.method] or name not in known}
        changed.append(replace(variant, overrides={**variant.overrides, **own}))
    return tuple(changed)


def _search(
    method: str, dataset: Dataset, preset: str | None, overrides: Mapping[str, Any], points: list[dict[str, Any]]
) -> tuple[Variant, ...]:
    """A variant for each distinct point, named by the settings that tell it from the others."""
    configure = registry.method(method).configure
    tried = {configure(dataset.statistics, preset, {**overrides, **point}): point for point in points}
    if len(tried) < 2:
        raise InputError("A search needs at least two different settings to choose between.")
    varied = [name for name in points[0] if len({getattr(settings, name) for settings in tried}) > 1]
    return tuple(
        Variant(", ".join(f"{name}={getattr(settings, name)}" for name in varied), method, {**overrides, **point})
        for settings, point in tried.items()
    )


def _forecast(kind: str, dataset: Dataset, variants: tuple[Variant, ...], choices: dict[str, Any]) -> Plan:
    existing, folds = store.list_runs(), len(choices["folds"]) * choices["repeats"]
    reused, seconds, preparations = 0, 0.0, {}
    for variant in variants:
        method = registry.method(variant.method)
        earlier = control.find_reusable(dataset, method.name, among=existing, overrides=variant.overrides, **choices)
        settings = method.configure(dataset.statistics, choices["preset"], variant.overrides)
        cost, done = method.cost(dataset.statistics, settings), len(earlier.finished_folds()) if earlier else 0
        reused, seconds = reused + done, seconds + (folds - done) * cost.fold_seconds
        if done < folds:
            preparations[tuple(getattr(settings, name) for name in method.prepare_depends_on)] = cost.prepare_seconds
    fits = folds * len(variants)
    cores = min(scheduling.local_slots(), max(fits - reused, 1))
    return Plan(kind, dataset, variants, choices, fits, reused, (seconds + sum(preparations.values())) / cores)
