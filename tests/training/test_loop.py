import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from capsmodel.data.splits import Fold, stratified_folds
from capsmodel.data.targets import Numbers
from capsmodel.errors import CapsError
from capsmodel.nn.routing import sum_by_graph
from capsmodel.training.heads import NumberHead
from capsmodel.training.inputs import Inputs, Vocabulary
from capsmodel.training.loop import Classifier, Trainer
from capsmodel.training.method import Job
from capsmodel.training.optimiser import FlatAdamW
from capsmodel.training.settings import NetworkSettings
from tests.support import toy_dataset, toy_labels, toy_numbers

DATASET = toy_dataset(200)
INPUTS = Inputs(DATASET.graphs, Vocabulary.fit(DATASET.graphs))


class Counting(Classifier):
    def __init__(self, factor=1.0, inputs=INPUTS):
        super().__init__()
        self.factor, self.linear = factor, nn.Linear(inputs.columns.total, 2)

    def forward(self, batch):
        return self.factor * self.linear(sum_by_graph(batch.x, batch.ptr))


def train(targets=DATASET.targets, factor=1.0, **settings):
    fold = stratified_folds(targets, 0)[0]
    job = Job(replace(DATASET, targets=targets), {}, fold, NetworkSettings(**settings), seed=0)
    return Trainer(job, lambda: Counting(factor), INPUTS.batch).run(), fold


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=["kernel", "tensors"])
def test_the_flat_optimiser_takes_adamws_steps(dtype):
    ours = nn.Sequential(nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, 1)).to(dtype)
    theirs, x = copy.deepcopy(ours), torch.randn(5, 3, dtype=dtype)
    flat, usual = FlatAdamW(ours, 0.1), torch.optim.AdamW(theirs.parameters(), lr=0.05, weight_decay=0.1)
    for _ in range(5):
        flat.descend(ours(x).square().sum(), 0.05)
        usual.zero_grad()
        theirs(x).square().sum().backward()
        usual.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_the_kept_epoch_is_the_best_on_validation_graphs_among_the_late_ones():
    targets = np.random.default_rng(0).integers(2, size=200)
    fit, fold = train(targets, epochs=12, learning_rate=0.3, select_from=0.5)
    late = [(epoch.validation_accuracy, -epoch.validation_loss) for epoch in fit.history[5:]]
    assert fit.chosen["epoch"] == 6 + late.index(max(late))
    assert (fit.scores.argmax(axis=1) == targets)[fold.validation].mean() == max(late)[0]


def test_a_loss_that_is_not_a_number_is_named():
    with pytest.raises(CapsError, match="NaN in epoch 1"):
        train(factor=float("nan"), epochs=3)


def test_a_rare_class_is_weighted_up():
    targets = (np.random.default_rng(0).random(200) < 0.1).astype(np.int64)
    fit, _ = train(targets, epochs=20, learning_rate=0.02)
    assert 0.3 < fit.scores[:, 1].mean() < 0.7  # unweighted, noise would be fitted at the rare class's share


@pytest.mark.parametrize(
    ("dataset", "bar"), [(toy_labels(200), 0.95), (toy_numbers(200), -2.0)], ids=["labels", "numbers"]
)
def test_a_network_learns_labels_and_numbers_in_their_own_units_despite_gaps(dataset, bar):
    inputs, fold = Inputs(dataset.graphs, Vocabulary.fit(dataset.graphs)), stratified_folds(DATASET.targets, 0)[0]
    job = Job(dataset, {}, fold, NetworkSettings(epochs=30, learning_rate=0.05), seed=0)
    fit = Trainer(job, lambda: Counting(inputs=inputs), inputs.batch).run()
    assert job.target.merit(fit.scores[fold.test], dataset.targets[fold.test]) > bar


def test_a_bound_pulls_only_from_its_wrong_side_and_a_gap_never():
    targets = torch.tensor(Numbers.between([0, 0, 0, np.nan], [1, -1, 0, 0]), dtype=torch.float32)
    outputs = torch.ones(4, 1, requires_grad=True)
    NumberHead((0.0,), (1.0,)).losses(outputs, targets).sum().backward()
    assert outputs.grad[:, 0].tolist() == [0, 2, 2, 0]


def test_without_validation_graphs_the_last_epoch_is_kept():
    nothing = np.arange(0)
    job = Job(DATASET, {}, Fold(np.arange(200), nothing, nothing), NetworkSettings(epochs=3), seed=0)
    assert Trainer(job, Counting, INPUTS.batch).run().chosen == {"epoch": 3}


def test_schedules():
    cycle = NetworkSettings(epochs=100, learning_rate=1)
    assert [cycle.rate_at(epoch) for epoch in (0, 15, 100)] == pytest.approx([0.04, 1, 0])
    assert NetworkSettings(schedule="exponential", learning_rate=1, decay=0.5).rate_at(2.7) == 0.25
    assert NetworkSettings(schedule="inverse", learning_rate=1, decay=1.5).rate_at(2.7) == 0.25
