"""A plugin written as one `fit(job)` that scores the whole dataset."""

from dataclasses import replace

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from capsmodel import registry
from capsmodel.data.splits import Fold, stratified_folds
from capsmodel.training.method import Cost, Fit, Job, Method
from capsmodel.training.settings import Settings
from capsmodel.training.task import Task
from tests.support import toy_dataset

DATASET = toy_dataset(100)
FOLD = stratified_folds(DATASET.targets, 0)[0]


class ByDensity:
    @staticmethod
    def prepare(dataset, settings, task):
        return {"density": np.array([[graph.num_edges / graph.num_nodes] for graph in dataset.graphs])}

    @staticmethod
    def fit(job):
        density, fold, targets = job.prepared["density"], job.fold, job.dataset.targets
        voters = KNeighborsClassifier().fit(density[fold.train], targets[fold.train])
        return Fit(
            voters.predict_proba(density),
            chosen={"on": voters.score(density[fold.validation], targets[fold.validation])},
        )


def fit(implementation, dataset=DATASET, fold=FOLD):
    method = Method("mine", "Mine", "floor", "", Settings, implementation, lambda *_: Cost(1, 1))
    return method, method.fit(Job(dataset, method.prepare(dataset, Settings(), Task()), fold, Settings(), 0))


def test_it_gives_a_model_that_scores_unseen_graphs():
    method, result = fit(ByDensity)
    model, new = method.load(result.weights, Settings()), toy_dataset(20, seed=1)
    np.testing.assert_array_equal(model.answer([DATASET.graphs[k] for k in FOLD.test]).scores, result.scores[FOLD.test])
    assert (model.answer(new.graphs).scores.argmax(axis=1) == new.targets).all()


def test_it_can_train_on_every_graph():
    _, result = fit(ByDensity, fold=Fold(np.arange(100), np.arange(0), np.arange(0)))
    assert (result.scores.argmax(axis=1) == DATASET.targets).all()


def test_neither_its_preparation_nor_its_fit_can_read_a_test_class():
    class Cheat:
        @staticmethod
        def prepare(dataset, settings, task):
            return {"classes": dataset.targets}

        @staticmethod
        def fit(job):
            return Fit(np.column_stack([job.prepared["classes"], job.dataset.targets]))

    swapped = DATASET.targets.copy()
    swapped[FOLD.test] ^= 1
    honest, other = fit(Cheat)[1].scores, fit(Cheat, replace(DATASET, targets=swapped))[1].scores
    np.testing.assert_array_equal(honest, other)
    assert (honest[FOLD.train, 1] == DATASET.targets[FOLD.train]).all()


def test_its_own_capsule_model_answers_and_explains():
    capsgnn = registry.method("capsgnn")

    class Loaded:
        def __init__(self, model):
            self.capsules, self.trace = model.capsules, model.trace

    class Wrapping:
        prepare = staticmethod(capsgnn.prepare)
        fit = staticmethod(capsgnn.fit)
        load = staticmethod(lambda weights, settings: Loaded(capsgnn.load(weights, settings)))

    method, settings = (
        replace(capsgnn, implementation=Wrapping),
        capsgnn.configure(DATASET.statistics, None, {"epochs": 1}),
    )
    result = method.fit(Job(DATASET, method.prepare(DATASET, settings, Task()), FOLD, settings, 0))
    model = method.load(result.weights, settings)
    np.testing.assert_allclose(model.answer(DATASET.graphs[:3]).scores, result.scores[:3], atol=1e-5)
    np.testing.assert_allclose(model.trace(DATASET.graphs[0]).lengths, result.scores[0], atol=1e-5)
