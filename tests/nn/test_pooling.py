import copy
import re
import runpy

import pytest
import torch
from torch import nn

from capsmodel.nn import CapsulePooling
from tests.support import ROOT, shared

BATCH = torch.repeat_interleave(torch.tensor([5, 1, 40, 12]))


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_a_graphs_capsules_depend_neither_on_the_order_of_nodes_nor_on_other_graphs():
    pool, x, order = CapsulePooling(6, capsules=5, width=3), torch.randn(len(BATCH), 6), torch.randperm(len(BATCH))
    capsules = pool(x, BATCH)
    assert capsules.shape == (4, 5, 3)
    torch.testing.assert_close(pool(x[order], BATCH[order].int()), capsules)
    torch.testing.assert_close(pool(x[BATCH == 2]), capsules[2:3])


def test_attention_and_couplings_come_in_the_order_of_x_with_the_same_capsules():
    pool, x, order = CapsulePooling(6, node_channels=3), torch.randn(len(BATCH), 6), torch.randperm(len(BATCH))
    found, shuffled = pool(x, BATCH, return_routing=True), pool(x[order], BATCH[order], return_routing=True)
    torch.testing.assert_close(found.capsules, pool(x, BATCH))
    torch.testing.assert_close(torch.zeros(4, 3).index_add(0, BATCH, found.attention), torch.ones(4, 3))
    torch.testing.assert_close(found.couplings.sum(dim=2), torch.ones(len(x), 3))
    torch.testing.assert_close(shuffled[1:], (found.attention[order], found.couplings[order]))


@pytest.mark.parametrize("return_routing", [False, True])
def test_graphs_without_nodes_get_zeros_and_spoil_no_gradient(return_routing):
    def capsules(x, batch):
        found = pool(x, batch, size=5, return_routing=return_routing)
        return found.capsules if return_routing else found

    pool = CapsulePooling(6)
    found = capsules(torch.randn(3, 6), torch.tensor([3, 1, 3]))
    assert found.flatten(1).any(dim=1).tolist() == [False, True, False, True, False]
    assert all(each.isfinite().all() for each in torch.autograd.grad(found.sum(), list(pool.parameters())))
    assert torch.equal(capsules(torch.zeros(0, 6), BATCH[:0]), torch.zeros(5, 16, 8))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((torch.ones(3, 5), torch.tensor([0, 0, 1])), r"x must have the shape \(any, 6\). Got \(3, 5\)"),
        ((torch.ones(3, 6), torch.tensor([0, 1])), r"batch must have the shape \(3\)"),
        ((torch.ones(2, 6), torch.tensor([0, -1])), "batch must lie"),
        ((torch.ones(2, 6), torch.tensor([0, 2]), 2), r"batch must lie in \[0, 2\)"),
        ((torch.ones(2, 6), torch.zeros(2)), "batch must be int64"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        CapsulePooling(6)(*arguments)


@pytest.mark.parametrize("scale", [1e-4, 1, 1e4])
@pytest.mark.parametrize(("capsules", "width", "nodes"), [(2, 2, 5), (16, 8, 30), (64, 32, 500)])
def test_capsules_start_at_a_useful_length_whatever_the_scale_and_size(scale, capsules, width, nodes):
    x, batch = scale * torch.randn(8 * nodes, 24).relu(), torch.arange(8).repeat_interleave(nodes)
    assert 0.1 < CapsulePooling(24, capsules, width)(x, batch).norm(dim=-1).mean() < 0.8


@pytest.mark.parametrize("task", ["a rare node", "size"])
def test_it_learns_in_a_plain_loop(task):
    def sample():
        y = torch.arange(32) % 2
        sizes = torch.randint(10, 20, (32,)) + (15 * y if task == "size" else 0)
        x = torch.randn(int(sizes.sum()), 4)
        x[sizes.cumsum(0) - 1, 0] += 6 * y * (task == "a rare node")
        return x, torch.repeat_interleave(sizes), y

    pool, head = CapsulePooling(4), nn.Linear(128, 2)
    optimiser = torch.optim.Adam([*pool.parameters(), *head.parameters()], lr=0.01)
    for _ in range(200):
        x, batch, y = sample()
        optimiser.zero_grad()
        nn.functional.cross_entropy(head(pool(x, batch).flatten(1)), y).backward()
        optimiser.step()
    assert torch.cat([head(pool(x, at).flatten(1)).argmax(1) == y for x, at, y in (sample(), sample())]).sum() >= 58


def test_it_is_an_ordinary_module():
    pool, other, x = CapsulePooling(6), CapsulePooling(6), torch.randn(len(BATCH), 6)
    expected = pool(x, BATCH)
    other.load_state_dict(copy.deepcopy(pool).state_dict(), assign=True)
    torch.testing.assert_close(other(x, BATCH), expected)
    torch.testing.assert_close(other.double()(x.double(), BATCH), expected.double(), atol=1e-5, rtol=0)
    with torch.autocast("cpu"):
        torch.testing.assert_close(pool(x, BATCH).float(), expected, atol=0.05, rtol=0)
    pool.reset_parameters()
    assert not torch.allclose(pool(x, BATCH), expected, atol=0.01)


def test_the_example_learns_mutag(capsys):
    shared("datasets", "MUTAG.zip")
    example = ROOT / "examples" / "capsule_pooling.py"
    found = runpy.run_path(str(example))
    share = found["test"].y.float().mean()
    assert float(re.search(r"accuracy: (\S+)", capsys.readouterr().out)[1]) > max(share, 1 - share)
    assert len(example.read_text().splitlines()) < 40
