"""A run in words: its label, and the command that trains it again."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from capsmodel.store.manifest import Manifest

HASH_DIGITS = 12
_MOST_SETTINGS = 3


def label(run: Manifest) -> str:
    """For one run on its own: "CapsGNN on MUTAG · epochs=5 · 52277f"."""
    return run.name or f"{_describe(run, [])} · {_suffix(run)}"


def labels(runs: Iterable[Manifest]) -> dict[str, str]:
    """A distinct label for each of these runs by id, which says how it differs from the others of its kind."""
    listed, kinds, texts = list(runs), defaultdict(list), {}
    for run in listed:
        kinds[run.title, run.dataset_name].append(run)
    for alike in kinds.values():
        designs = [_design(run) for run in alike]
        differing = [place for place, values in enumerate(zip(*designs, strict=True)) if len(set(values)) > 1]
        for run, design in zip(alike, designs, strict=True):
            texts[run.id] = run.name or _describe(run, [design[place] for place in differing])
    twins = Counter(texts.values())
    return {run.id: texts[run.id] + f" · {_suffix(run)}" * (twins[texts[run.id]] > 1) for run in listed}


def _suffix(run: Manifest) -> str:
    return run.id.rpartition("-")[2]


def _describe(run: Manifest, design: list[str]) -> str:
    settings = [f"{name}={value}" for name, value in run.overrides.items()]
    if len(settings) > _MOST_SETTINGS + 1:
        settings[_MOST_SETTINGS:] = [f"{len(settings) - _MOST_SETTINGS} more"]
    details = ", ".join(filter(None, [f"{run.preset} preset" * (run.preset != "tuned"), *settings, *design]))
    return f"{run.title} on {run.dataset_name}" + f" · {details}" * bool(details)


def _design(run: Manifest) -> tuple[str, ...]:
    splits = len(run.split_keys)
    return (
        "fixed split" if run.scheme == "split" else f"{run.scheme} folds",
        "" if run.scheme == "split" else f"{splits} fold{'s' * (splits > 1)}",
        f"split seed {run.split_seed}",
        f"seed {run.seed}",
        f"{run.repeats} repeats" * (run.repeats > 1),
        f"by {run.target.metric.title}",
        f"data {run.dataset_hash[:6]}",
    )


def command(run: Manifest, splits: Path) -> str:
    words = ["capsmodel", "train", run.dataset_name, "--model", run.method, "--preset", run.preset]
    words += ["--plugin", run.plugin] if run.plugin else []
    for name, value in run.overrides.items():
        words += ["--set", f"{name}={value}"]
    words += ["--seed", str(run.seed)]
    words += ["--repeats", str(run.repeats)] if run.repeats > 1 else []
    words += ["--metric", run.metric] if run.target.metric_name else []
    words += ["--device", run.device] if run.device != "auto" else []
    if run.scheme == "given":
        words += ["--splits", str(splits)]
    else:
        words += ["--scheme", run.scheme, "--split-seed", str(run.split_seed)]
        words += ["--folds", str(run.scheme_folds)] if run.scheme != "split" else []
        words += ["--max-folds", str(len(run.split_keys))] if len(run.split_keys) < run.scheme_folds else []
    return shlex.join([*words, "--dataset-hash", run.dataset_hash[:HASH_DIGITS]])
