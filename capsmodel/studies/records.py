"""Studies on disk. A study only names its runs; they are ordinary runs, and other studies may share them."""

import json
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, field_validator

from capsmodel import store, workspace
from capsmodel.errors import CapsError
from capsmodel.execution import control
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

    def runs(self) -> dict[str, Run]:
        """The runs by variant, without those that were deleted or cannot be read."""
        found = {}
        for variant, run_id in self.run_ids.items():
            with suppress(CapsError):
                run = store.open_run(run_id)
                run.summaries()
                found[variant] = run
        return found


def _root() -> Path:
    return workspace.home() / "studies"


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
    workspace.write_atomically(_root() / f"{study.id}.json", study.model_dump_json(indent=1).encode())
    return study


def list_studies() -> list[Study]:
    """The studies that this version can read, newest first."""
    studies = []
    for path in _root().glob("*.json"):
        with suppress(FileNotFoundError, ValueError, TypeError):
            studies.append(Study.model_validate({**json.loads(path.read_bytes()), "id": path.stem}))
    return sorted(studies, key=lambda study: study.created, reverse=True)


def forget(study: Study) -> None:
    """Remove the study from the list. Its runs stay."""
    (_root() / f"{study.id}.json").unlink(missing_ok=True)
