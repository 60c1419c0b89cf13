"""Finding the runs of the workspace."""

import json
import re
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path

from capsmodel.errors import CapsError, InputError
from capsmodel.store.manifest import FORMAT, ID_PATTERN
from capsmodel.store.paths import root
from capsmodel.store.runs import MANIFEST, Run


def folder_of(run_id: str) -> Path:
    folder = root() / run_id
    if not re.fullmatch(ID_PATTERN, run_id) or not (folder / MANIFEST).exists():
        raise InputError(f"There is no run {run_id!r} in this workspace.")
    return folder


def read_run(folder: Path) -> Run:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] <= FORMAT:
            return Run.model_validate({**manifest, "folder": folder})
    except FileNotFoundError as error:
        raise InputError(f"Run {folder.name} has been deleted.") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise CapsError(f"{MANIFEST} of run {folder.name} is truncated or damaged.") from error
    raise CapsError(f"Run {folder.name} has the newer format {manifest['format']}. Update CapsLens to open it.")


def open_run(run_id: str) -> Run:
    """The run with this id in the workspace. A copy of a run's folder goes by the folder's name."""
    return read_run(folder_of(run_id)).model_copy(update={"id": run_id})


def survey() -> tuple[list[Run], dict[str, str]]:
    """The runs, newest first, and for each one that cannot be read, why."""
    runs, unreadable = [], {}
    for manifest in root().glob(f"*/{MANIFEST}"):
        try:
            run = open_run(manifest.parent.name)
            run.summaries()
            runs.append(run)
        except InputError:
            continue  # deleted meanwhile, or a folder whose name is no id
        except CapsError as error:
            unreadable[manifest.parent.name] = str(error)
    return sorted(runs, key=lambda run: run.created, reverse=True), unreadable


def list_runs() -> list[Run]:
    """The runs that can be read, newest first."""
    return survey()[0]


def version() -> Hashable:
    """Changes when a run is added, renamed or removed, and reads no file."""
    stamps = []
    for manifest in root().glob(f"*/{MANIFEST}"):
        with suppress(FileNotFoundError):
            stamps.append((str(manifest), manifest.stat().st_mtime_ns))
    return tuple(sorted(stamps))
