"""What every method in the registry promises."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from capsmodel import registry
from capsmodel.data.graph import Graph
from capsmodel.data.splits import stratified_folds
from capsmodel.errors import InputError
from capsmodel.training import loop
from capsmodel.training.method import Job
from capsmodel.training.settings import NetworkSettings
from capsmodel.training.task import Stopped, Task
from tests.support import toy_dataset

METHODS = registry.methods()
NETWORKS = [name for name, method in METHODS.items() if issubclass(method.settings, NetworkSettings)]
CAPSULES = [name for name, method in METHODS.items() if method.has_capsules]
AWKWARD = (Graph.from_pairs(1, [], labels=("C",)), Graph.from_pairs(3, [], labels=("C", "Xe", "N")))


def job_for(name, **overrides):
    method, dataset = METHODS[name], toy_dataset(60, classes=3)
    dataset = replace(dataset, graphs=AWKWARD + dataset.graphs[2:])
    settings = method.configure(dataset.statistics, None, {"epochs": 2, **overrides} if name in NETWORKS else {})
    return Job(dataset, method.prepare(dataset, settings, Task()), stratified_folds(dataset.targets, 0)[0], settings, 5)


@pytest.mark.parametrize("name", METHODS)
def test_scores_are_finite_repeatable_and_blind_to_the_test_classes(name):
    job = job_for(name)
    scores, classes = METHODS[name].fit(job).scores, len(job.dataset.class_names)
    assert scores.shape == (len(job.dataset), classes)
    assert np.isfinite(scores).all()
    targets = job.dataset.targets.copy()
    targets[job.fold.test] = (targets[job.fold.test] + 1) % classes
    other = replace(job.dataset, targets=targets)
    again = replace(job, dataset=other, prepared=METHODS[name].prepare(other, job.settings, Task()))
    np.testing.assert_array_equal(METHODS[name].fit(again).scores, scores)


class StopsHalfway(Task):
    def __init__(self):
        self.done, self.checkpoint, self.stops = 0.0, None, True

    def progress(self, done, history=()):
        self.done = done

    def should_stop(self):
        return self.stops and self.done >= 0.5

    def save_checkpoint(self, content):
        self.checkpoint = content

    def load_checkpoint(self):
        return self.checkpoint


@pytest.mark.parametrize("name", NETWORKS)
def test_a_stopped_network_resumes_to_exactly_the_undisturbed_result(name, monkeypatch):
    job, task = job_for(name, epochs=4), StopsHalfway()
    undisturbed = METHODS[name].fit(job)
    with pytest.raises(Stopped):
        METHODS[name].fit(replace(job, task=task))
    task.stops, trained, train_epoch = False, [], loop.Trainer.train_epoch
    monkeypatch.setattr(
        loop.Trainer, "train_epoch", lambda self, epoch: trained.append(epoch) or train_epoch(self, epoch)
    )
    resumed = METHODS[name].fit(replace(job, task=task))
    assert trained == [2, 3]
    assert resumed.history == undisturbed.history
    np.testing.assert_array_equal(resumed.scores, undisturbed.scores)


@pytest.mark.parametrize("name", CAPSULES)
def test_a_loaded_capsule_model_gives_the_stored_scores_and_capsules(name):
    job = job_for(name)
    fit = METHODS[name].fit(job)
    found = METHODS[name].load(fit.weights, job.settings).capsules(job.dataset.graphs)
    np.testing.assert_allclose(found.lengths, fit.scores, atol=1e-5)
    assert [layer.role for layer in fit.layers][:2] == ["voting", "class"]
    for layer, stored in zip(found.layers, fit.layers, strict=True):
        np.testing.assert_allclose(layer.values, stored.values, atol=1e-4)


@pytest.mark.parametrize("name", METHODS)
def test_every_setting_has_help_and_every_preset_a_cost(name):
    method, statistics = METHODS[name], job_for(name).dataset.statistics
    assert all(field.description for field in method.settings.model_fields.values())
    for preset in method.presets:
        assert method.cost(statistics, method.configure(statistics, preset)).memory_bytes > 0


@pytest.mark.parametrize(
    ("preset", "overrides", "message"),
    [
        ("best", {}, "must be one of tuned, paper. Got 'best'"),
        (None, {"epochs": "0"}, "'epochs' should be greater than or equal to 1. Got '0'"),
        (None, {"learning_rate": "nan"}, "'learning_rate' should be a finite number"),
        (None, {"depth": "3"}, "no setting 'depth'. It has: epochs"),
    ],
)
def test_a_bad_setting_is_named_with_what_is_allowed(preset, overrides, message):
    with pytest.raises(InputError, match=message):
        METHODS["capsgnn"].configure(toy_dataset().statistics, preset, overrides)


def test_the_registry_imports_without_torch():
    code = "import sys, capsmodel.registry; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
