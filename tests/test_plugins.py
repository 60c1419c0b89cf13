import re
import shutil

import pytest

from capsmodel import registry
from capsmodel.data.splits import stratified_folds
from capsmodel.errors import InputError
from capsmodel.execution import control, status
from capsmodel.plugins import PluginError
from capsmodel.store import results
from capsmodel.training.method import Job
from capsmodel.training.task import Task
from tests.execution.live import DATASET, WALK, assert_same_results, finish, fitting, walk
from tests.execution.live import shared_workspace as shared_workspace
from tests.support import ROOT


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    monkeypatch.setenv("CAPSMODEL_PLUGINS", str(file := tmp_path / "mine.py"))
    return shutil.copy(WALK, file)


def test_an_edit_never_reuses_or_resumes_a_stale_result(plugin):
    run = finish(walk(2))
    assert control.find_reusable(DATASET, "walk", max_folds=2) == run
    plugin.write_text(plugin.read_text().replace("scores = scores +", "scores = scores -"))
    assert control.find_reusable(DATASET, "walk", max_folds=2) is None
    assert (finish(walk(2)).result(0).scores != run.result(0).scores).all()
    run.path(1, results.SUMMARY).unlink()
    with pytest.raises(InputError, match=r"mine\.py was edited"):
        control.resume(run)


def test_a_run_under_way_ends_with_the_source_that_it_began_with_and_keeps_its_scores(plugin, tmp_path):
    undisturbed, run = finish(walk(2)), walk(2, gate=str(tmp_path / "open"))
    fitting(run)
    plugin.unlink()
    (tmp_path / "open").touch()
    assert_same_results(finish(run), undisturbed)
    assert (status.score(run).folds, run.title) == (2, "Random walk")
    with pytest.raises(InputError, match=r"needs the plugin mine\.py"):
        run.implementation()


def test_a_stored_run_never_loads_its_plugin_by_itself(plugin, monkeypatch):
    run = finish(walk())
    monkeypatch.delenv("CAPSMODEL_PLUGINS")
    with pytest.raises(InputError, match="--plugin"):
        run.implementation()


@pytest.mark.parametrize(("source", "line"), [("x = 1\n1 / 0\n", "1 / 0"), ("x = 1\ndef f(:\n", "def f(:")])
def test_a_plugin_that_does_not_load_shows_its_own_lines_and_spoils_nothing_else(plugin, source, line):
    plugin.write_text(source)
    assert registry.methods() == registry.BUILT_IN
    with pytest.raises(PluginError) as raised:
        registry.method("walk")
    assert f'File "{plugin}", line 2' in raised.value.details
    assert (raised.value.details.count("File "), line in raised.value.details) == (1, True)


@pytest.mark.parametrize(
    ("source", "cause"),
    [("x = 1", "must define METHODS"), (WALK.read_text().replace('Method("walk"', 'Method("wl"'), "taken")],
    ids=["no methods", "taken name"],
)
def test_a_plugin_must_list_methods_with_new_names(plugin, source, cause):
    plugin.write_text(source)
    assert cause in str(registry.plugin_errors()[0])


@pytest.mark.parametrize(
    "source",
    re.findall("```python\n(.*?)```", (ROOT / "docs/variants.md").read_text("utf-8"), re.S),
    ids=["part", "whole", "one function"],
)
def test_the_guides_plugins_train(plugin, source):
    plugin.write_text(source)
    (name,) = registry.methods().keys() - registry.BUILT_IN.keys()
    method = registry.method(name)
    settings = method.configure(DATASET.statistics, None, {"epochs": 8, "batch_size": 8} if method.has_capsules else {})
    fold = stratified_folds(DATASET.targets, 0)[0]
    fit = method.fit(Job(DATASET, method.prepare(DATASET, settings, Task()), fold, settings, seed=0))
    assert (fit.scores.argmax(axis=1) == DATASET.targets).mean() > 0.8
