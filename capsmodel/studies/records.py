"""Studies on disk. A study only names its runs; they are ordinary runs, and other studies may share them."""

import json
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, field_validator

from capsmodel import store
from capsmodel.atomic import write_atomically
from capsmodel.errors import CapsError
from capsmodel.execution import control, status
from capsmodel.store.runs import Run
from capsmodel.studies import designs
from capsmodel.studies.planning import Plan


class Study(BaseModel):
    """The fields are those of its JSON file."""

    model_config = ConfigDict(frozen=True)

    format: Literal[1]
    id: str
    kind: str
    name: str
    created: AwareDatetime
    dataset_name: str
    run_ids: dict[str, str]  # by variant, in the study's order

    @field_validator("kind")
    @classmethod
    def _is_offered(cls, kind: str) -> str:
        designs.design(kind)
        return kind

    @property
    def design(self) -> designs.Design:
        return designs.design(self.kind)

    @property
    def exists(self) -> bool:
        return _path(self.id).exists()

    def runs(self) -> dict[str, Run]:
        """The runs by variant, without those that were deleted or cannot be read."""
        found = {}
        for variant, run_id in self.run_ids.items():
            with suppress(CapsError):
                run = store.open_run(run_id)
                run.summaries()
                found[variant] = run
        return found


def _path(study_id: str) -> Path:
    return store.studies_folder() / f"{study_id}.json"


def start(plan: Plan, scheduler: str | None = None) -> Study:
    """Queue the plan's runs and return at once. Equal runs are reused, and a study of the same runs is too."""
    shared = {**plan.choices, "reuse": True, "scheduler": scheduler}
    runs = {
        variant.name: control.submit(plan.dataset, variant.method, overrides=variant.overrides, **shared)
        for variant in plan.variants
    }
    run_ids = {variant: run.id for variant, run in runs.items()}
    same = next((study for study in list_studies() if (study.kind, study.run_ids) == (plan.kind, run_ids)), None)
    title = f"Search of {next(iter(runs.values())).title}" if plan.kind == "search" else designs.design(plan.kind).title
    study = Study(
        format=1,
        id=same.id if same else f"{plan.kind}-{uuid.uuid4().hex[:6]}",
        kind=plan.kind,
        name=f"{title} on {plan.dataset.name}",
        created=datetime.now(UTC),
        dataset_name=plan.dataset.name,
        run_ids=run_ids,
    )
    return _save(study)


def list_studies() -> list[Study]:
    """The studies that this version can read, newest first."""
    studies = []
    for path in store.studies_folder().glob("*.json"):
        with suppress(FileNotFoundError, ValueError, TypeError):
            studies.append(Study.model_validate({**json.loads(path.read_bytes()), "id": path.stem}))
    return sorted(studies, key=lambda study: study.created, reverse=True)


def relying_on(run: Run) -> list[Study]:
    """The studies that would lose a variant with this run."""
    return [study for study in list_studies() if run.id in study.run_ids.values()]


def stopping_with(study: Study) -> list[Run]:
    """The runs that are training for this study and no other."""
    shared = {run_id for other in list_studies() if other.id != study.id for run_id in other.run_ids.values()}
    own = [run for run in study.runs().values() if run.id not in shared]
    states = status.states(own)
    return [run for run in own if states[run.id].active]


def remove(study: Study) -> None:
    """Take the study off the list, and stop what is training for it alone. Finished folds stay."""
    stopping = stopping_with(study)
    _path(study.id).unlink(missing_ok=True)
    for run in stopping:
        control.cancel(run)


def restorable(study: Study) -> dict[str, Run]:
    """The lost variants that can be trained again, each with a run of its method that has the study's conditions."""
    runs = study.runs()
    by_method = {run.method: run for run in runs.values()}
    methods = {variant.name: variant.method for variant in study.design.variants}
    siblings = {
        name: by_method.get(methods[name]) if name in methods else next(iter(runs.values()), None)
        for name in study.run_ids
        if name not in runs
    }
    return {name: sibling for name, sibling in siblings.items() if sibling}


def restore(study: Study) -> Study:
    """Queue the `restorable` variants again, on the folds and with the shared settings of the others."""
    run_ids = dict(study.run_ids)
    for name, sibling in restorable(study).items():
        overrides = sibling.overrides | dict(study.design.varied(name))
        run_ids[name] = control.beside(
            sibling, sibling.method, preset=sibling.preset, overrides=overrides, device=sibling.device
        ).id
    return _save(study.model_copy(update={"run_ids": run_ids}))


def _save(study: Study) -> Study:
    write_atomically(_path(study.id), study.model_dump_json(indent=1).encode())
    return study
