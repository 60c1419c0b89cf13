"""What lies where in the workspace."""

from pathlib import Path

from capsmodel.workspace import cache as cache
from capsmodel.workspace import home


def root() -> Path:
    """The folder of runs."""
    return home() / "runs"


def runs_lock() -> Path:
    return home() / "runs.lock"


def datasets() -> Path:
    """The runs' copies of their datasets."""
    return home() / "datasets"


def studies_folder() -> Path:
    return home() / "studies"


def prepared(key: str) -> Path:
    return cache("prepared") / f"{key}.safetensors"


def queue() -> Path:
    return home() / "queue-1.sqlite"


def worker_lock() -> Path:
    return home() / "worker.lock"


def worker_log() -> Path:
    return home() / "worker.log"


def reserve() -> Path:
    """Space that is given up to record that the disk is full."""
    return home() / "reserve"


def environment() -> dict[str, str]:
    """What gives another process this workspace, whatever its working folder."""
    return {"CAPSMODEL_HOME": str(home())}
