"""What every method in the registry promises."""

import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from capsmodel import registry
from capsmodel.arrays import pack, unpack
from capsmodel.data.graph import Graph
from capsmodel.data.molecules import from_smiles
from capsmodel.data.splits import Fold, stratified_folds
from capsmodel.errors import InputError
from capsmodel.training import loop
from capsmodel.training.method import Job, Trained, Weights
from capsmodel.training.settings import NetworkSettings
from capsmodel.training.task import Stopped, Task
from tests.support import toy_dataset, toy_labels, toy_numbers

METHODS = registry.methods()
NETWORKS = [name for name, method in METHODS.items() if issubclass(method.settings, NetworkSettings)]
CAPSULES = [name for name, method in METHODS.items() if method.has_capsules]
AWKWARD = (Graph.from_pairs(1, [], labels=("C",)), Graph.from_pairs(3, [], labels=("C", "Xe", "N")))


TOYS = {"classes": toy_dataset(60, classes=3), "labels": toy_labels(), "numbers": toy_numbers()}
FOLD = stratified_folds(TOYS["classes"].targets, 0)[0]
EVERY_FIT = pytest.mark.parametrize(
    ("name", "kind"), [(name, kind) for name, method in METHODS.items() for kind in method.targets]
)


def with_named_nodes(dataset):
    """Ten nodes in every graph, so that their edges line up."""
    names = tuple("abcdefghij")
    graphs = (Graph.from_pairs(10, graph.edges % 10, ids=names, labels=names) for graph in dataset.graphs)
    return replace(dataset, graphs=tuple(graphs))


def as_molecules(dataset):
    smiles = ("C" * graph.num_nodes + "N" * (graph.num_edges % 4) for graph in dataset.graphs)
    return replace(dataset, graphs=tuple(from_smiles(text, text) for text in smiles), node_kind="heavy atoms")


def job_for(name, kind="classes", fold=FOLD, **overrides):
    """On the first toy dataset that the method takes."""
    method, toy = METHODS[name], TOYS[kind]
    toy = replace(toy, graphs=AWKWARD + toy.graphs[2:])
    for change in (replace, with_named_nodes, as_molecules):
        dataset = change(toy)
        settings = method.configure(dataset.statistics, None, {"epochs": 2, **overrides} if name in NETWORKS else {})
        with suppress(InputError):
            method.cost(dataset.statistics, settings)
            return Job(dataset, method.prepare(dataset, settings, Task()), fold, settings, 5)
    raise AssertionError(f"{name} takes none of the toy datasets")


@cache
def fitted(name, kind):
    """A job, its fit, and the model that the stored bytes of its weights give."""
    job = job_for(name, kind)
    fit = METHODS[name].fit(job)
    stored = Weights(*unpack(pack(fit.weights.tensors, fit.weights.vocabulary), "The weights"))
    return job, fit, METHODS[name].load(stored, job.settings)


@EVERY_FIT
def test_a_stored_model_gives_the_folds_test_scores(name, kind):
    job, fit, model = fitted(name, kind)
    assert fit.scores.shape == (len(job.dataset), len(job.target.names))
    assert np.isfinite(fit.scores).all()
    answer, tolerance = model.answer([job.dataset.graphs[k] for k in FOLD.test]), METHODS[name].tolerance
    np.testing.assert_allclose(answer.scores, fit.scores[FOLD.test], atol=tolerance, rtol=tolerance)
    assert [layer.name for layer in answer.layers] == [layer.name for layer in fit.layers]


@EVERY_FIT
def test_a_graphs_score_does_not_depend_on_its_company(name, kind):
    (job, fit, model), tolerance = fitted(name, kind), METHODS[name].tolerance
    for chosen in ([0], [1], [7], [9, 7, 7, 1, 30]):
        scores = model.answer([job.dataset.graphs[k] for k in chosen]).scores
        np.testing.assert_allclose(scores, fit.scores[chosen], atol=tolerance, rtol=tolerance)


@pytest.mark.parametrize("name", METHODS)
def test_a_fit_is_repeatable_whatever_the_test_classes_are(name):
    job, fit, _ = fitted(name, "classes")
    targets = job.dataset.targets.copy()
    targets[FOLD.test] = (targets[FOLD.test] + 1) % 3
    again = METHODS[name].fit(replace(job, dataset=replace(job.dataset, targets=targets)))
    np.testing.assert_array_equal(again.scores, fit.scores)


@pytest.mark.parametrize("kind", TOYS)
def test_a_method_never_receives_a_test_graphs_target(kind):
    received = []

    class Spy:
        load = staticmethod(METHODS["majority"].load)

        @staticmethod
        def train(job):
            received.append(job.target.measured(job.dataset.targets))
            return Trained(METHODS["majority"].fit(job).weights)

    replace(METHODS["majority"], implementation=Spy).fit(job_for("majority", kind))
    assert np.isnan(received[0][FOLD.test]).all()
    assert np.isfinite(received[0][np.concatenate([FOLD.train, FOLD.validation]), 0]).all()


@pytest.mark.parametrize("name", METHODS)
def test_a_method_can_train_on_every_graph(name):
    job = job_for(name, fold=Fold(np.arange(60), np.arange(0), np.arange(0)))
    assert np.isfinite(METHODS[name].fit(job).scores).all()


def test_a_method_that_cannot_take_a_target_says_so_before_it_trains():
    with pytest.raises(InputError, match="predicts classes, not numbers"):
        replace(METHODS["majority"], targets=("classes",)).configure(TOYS["numbers"].statistics)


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


@pytest.mark.parametrize("kind", TOYS)
@pytest.mark.parametrize("name", CAPSULES)
def test_a_stored_capsule_model_gives_the_stored_capsules_and_contributions_that_add_up(name, kind):
    job, fit, model = fitted(name, kind)
    assert [layer.role for layer in fit.layers][:2] == ["voting", "class"]
    for layer, stored in zip(model.capsules(job.dataset.graphs).layers, fit.layers, strict=True):
        np.testing.assert_allclose(layer.values, stored.values, atol=1e-4)
    trace = model.trace(job.dataset.graphs[7])
    np.testing.assert_allclose(trace.contributions.sum(axis=0) + trace.remainder, fit.scores[7], atol=1e-4, rtol=1e-5)


@pytest.mark.parametrize("name", METHODS)
def test_every_setting_has_help_and_every_preset_a_cost(name):
    method, statistics = METHODS[name], fitted(name, "classes")[0].dataset.statistics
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
