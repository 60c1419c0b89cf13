import pytest
import torch

from capsmodel.nn.ops.losses import capsule_loss, histogram_loss, margin_loss
from capsmodel.nn.routing import Routing
from capsmodel.nn.squash import squash


def test_squash_keeps_direction_and_has_a_finite_gradient_at_zero():
    capsules = torch.tensor([[3.0, 4.0], [0.0, 0.0]], requires_grad=True)
    torch.testing.assert_close(squash(capsules)[0], torch.tensor([0.6, 0.8]) * 25 / 26)
    assert torch.autograd.grad(squash(capsules).sum(), capsules)[0].isfinite().all()


def test_absent_classes_count_half_only_among_more_than_two():
    assert margin_loss(torch.tensor([[0.5, 0.3]]), torch.tensor([0])).item() == pytest.approx(0.16 + 0.04)
    assert margin_loss(torch.tensor([[0.5, 0.3, 0.05]]), torch.tensor([0])).item() == pytest.approx(0.16 + 0.02)


def test_present_and_absent_entries_are_averaged_apart():
    loss = histogram_loss(torch.full((1, 5), 0.5), torch.tensor([[4.0, 2, 0, 0, 0]]))
    assert loss.item() == pytest.approx(0.25 / 2 + 0.25)


def test_the_kernels_take_zeros_and_let_nan_through():
    routing, targets = Routing(3, 2, 4, 4), torch.tensor([0, 1])
    children = torch.zeros(2, 3, 4, requires_grad=True)

    def losses(children):
        return capsule_loss(routing(children), targets, torch.ones(2, 1), torch.arange(3))

    assert torch.autograd.grad(losses(children).sum(), children)[0].isfinite().all()
    broken = torch.stack([torch.ones(3, 4), torch.full((3, 4), float("nan"))])
    assert losses(broken).isnan().tolist() == [False, True]
