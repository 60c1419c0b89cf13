"""The folder that holds runs, datasets and caches. Outside `capsmodel.store`, only `cache` is used."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """The workspace: `CAPSMODEL_HOME`, or the user's data folder."""
    chosen = os.environ.get("CAPSMODEL_HOME")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_data_path("capslens")


def cache(kind: str) -> Path:
    """A folder for files that can be rebuilt, and so deleted, at any time."""
    return home() / "cache" / kind
