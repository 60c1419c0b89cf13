import os

import pytest
from hypothesis import settings

from tests.support import SHARED

os.environ["CAPSMODEL_MIRROR"] = "off"  # no test, fixture or child process may download
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """Every test has an empty workspace of its own."""
    home = tmp_path / "workspace"
    monkeypatch.setenv("CAPSMODEL_HOME", str(home))
    monkeypatch.setenv("CAPSMODEL_DATASETS", str(SHARED / "datasets"))
    return home
