from functools import cache

import numpy as np
import pytest

from capsmodel import registry
from capsmodel.data.splits import Fold
from capsmodel.training.job import Job
from capsmodel.training.task import Task
from tests.support import toy_labels, toy_numbers

DATASETS = {"labels": toy_labels(), "numbers": toy_numbers()}
FOLD = Fold(np.arange(42), np.arange(42, 48), np.arange(48, 60))
CAPSULE_MODELS = [("capsgnn", "tuned"), ("capsgnn", "paper"), ("patchycaps", "tuned"), ("patchycaps", "paper")]


@cache
def fitted(name, preset, kind):
    method, dataset = registry.method(name), DATASETS[kind]
    small = {"filters": 12, "learning_rate": 0.005, "schedule": "one-cycle"} if name.startswith("patchy") else {}
    settings = method.configure(dataset.statistics, preset, {"epochs": 20, "batch_size": 14, **small})
    fit = method.fit(Job(dataset, method.prepare(dataset, settings, Task()), FOLD, settings, seed=0))
    return fit, method.load(fit.weights, settings)


@pytest.mark.parametrize("kind", DATASETS)
@pytest.mark.parametrize(("name", "preset"), [*CAPSULE_MODELS, ("capsgnn-scalar", "tuned"), ("patchy-cnn", "tuned")])
def test_every_column_is_learned_far_better_than_by_its_mean(name, preset, kind):
    dataset, scores = DATASETS[kind], fitted(name, preset, kind)[0].scores
    measured, floor = dataset.target.measured(dataset.targets), dataset.target.floor(dataset.targets[FOLD.train])
    own, constant = (np.nanmean(np.square(each - measured), axis=0) for each in (scores, floor))
    assert (own < 0.5 * constant).all()


@pytest.mark.parametrize("silenced", [(), (0, 3)])
@pytest.mark.parametrize("kind", DATASETS)
@pytest.mark.parametrize(("name", "preset"), CAPSULE_MODELS)
def test_contributions_add_up_to_the_scores_in_the_targets_units(name, preset, kind, silenced):
    (fit, model), graphs = fitted(name, preset, kind), DATASETS[kind].graphs[-4:]
    scores = model.capsules(graphs, silenced).lengths if silenced else fit.scores[-4:]
    nothing = model.capsules(graphs[:1], range(len(fit.layers[0].channels))).lengths[0]
    assert fit.layers[1].channels == DATASETS[kind].target.names
    for graph, expected in zip(graphs, scores, strict=True):
        trace = model.trace(graph, silenced)
        for total in (
            trace.lengths,
            trace.contributions.sum(0) + trace.remainder,
            trace.voting_contributions.sum(0) + nothing,
        ):
            np.testing.assert_allclose(total, expected, rtol=1e-5, atol=1e-5)
        assert model.reconstruct(trace.class_capsules[0], 0) is None
