"""A real server and a real Chromium. All tests share both, and one small trained workspace."""

import shutil
from dataclasses import dataclass

import pytest

from benchmarks.browsing import Visitor, chromium, serving
from capsmodel.execution import control
from capsmodel.store import catalogue
from capsmodel.store.runs import Run
from tests.support import SHARED, require


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)


@dataclass(frozen=True)
class Trained:
    """Two folds of each, on the same folds of the default dataset. Tests may add runs, and leave these alone."""

    capsgnn: Run
    patchy: Run
    wl: Run


@pytest.fixture(scope="session")
def browser():
    require(shutil.which("chromium"), "Chromium")
    with chromium() as started:
        yield started


@pytest.fixture(scope="session")
def shared_home(tmp_path_factory):
    return tmp_path_factory.mktemp("shared-workspace")


@pytest.fixture(scope="session")
def shared_runs(shared_home):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CAPSMODEL_HOME", str(shared_home))
        capsgnn = control.submit(catalogue.load(catalogue.DEFAULT), "capsgnn", overrides={"epochs": 3}, max_folds=2)
        patchy = control.beside(capsgnn, "patchycaps", overrides={"epochs": 2})
        runs = Trained(capsgnn, patchy, control.beside(capsgnn, "wl"))
        for run in vars(runs).values():
            state = control.wait(run, timeout=600)
            assert state.status == "finished", state.details or state.error
    return runs


@pytest.fixture
def trained(shared_runs, shared_home, workspace, monkeypatch):
    """The shared runs. The test's own calls to `capsmodel` reach their workspace too."""
    monkeypatch.setenv("CAPSMODEL_HOME", str(shared_home))
    return shared_runs


@pytest.fixture(scope="session")
def shared_server(shared_home):
    with serving(shared_home, SHARED / "datasets") as address:
        yield address


def visiting(browser, address):
    visitor = Visitor(browser, address)
    yield visitor
    faults = visitor.faults()
    visitor.page.close()
    assert not faults


@pytest.fixture
def app(browser, trained, shared_server):
    """A new visitor of the shared server. A request that leaves loopback, or an exception shown, fails the test."""
    yield from visiting(browser, shared_server)


@pytest.fixture
def cold_app(browser, workspace):
    """The same on a server that has just started, in the test's own empty workspace. This is slow."""
    with serving(workspace, SHARED / "datasets") as address:
        yield from visiting(browser, address)
