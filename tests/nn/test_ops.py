import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from capsmodel.nn import ops
from capsmodel.nn.batch import GraphBatch
from tests.nn.cases import CASES, Draw
from tests.support import ROOT

every_op = pytest.mark.parametrize("case", CASES, ids=lambda case: case.__name__)


def used_a_kernel(result):
    steps = [result.grad_fn]
    for step in steps:
        if "_Step" in step.name():
            return True
        steps += [before for before, _ in step.next_functions if before is not None and before not in steps]
    return False


def value_and_gradients(call, tensors, engine, draw):
    tensors = [tensor.detach().requires_grad_() for tensor in tensors]
    with ops.engine(engine):
        result = call(*tensors)
    direction = draw.laid_out(torch.arange(result.numel()).cos().view(result.shape).to(result.dtype))
    return result, *torch.autograd.grad(result, tensors, direction)


def assert_equal(found, expected, context, tolerance=2e-4):
    for own, wanted in zip(found, expected, strict=True):
        allowed = tolerance * max(wanted.abs().max().item(), 1)
        torch.testing.assert_close(own.double(), wanted, rtol=0, atol=allowed, msg=lambda text: f"{context}: {text}")


@every_op
def test_the_kernel_equals_the_definition_over_shapes_strides_and_directed_edges(case):
    for seed in range(40):
        draw = Draw(seed)
        call, tensors = case(draw)
        expected = value_and_gradients(call, [tensor.double() for tensor in tensors], "votes", draw)
        for engine in ("auto", "tensors"):
            found = value_and_gradients(call, list(map(draw.laid_out, tensors)), engine, draw)
            assert used_a_kernel(found[0]) == (engine == "auto")
            assert_equal(found, expected, f"seed {seed}, {engine}")


@every_op
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float64, 1e-9), (torch.bfloat16, 0.1), (torch.float16, 0.02)])
def test_other_types_take_the_plain_version_and_keep_their_type(case, dtype, tolerance):
    for seed in range(3):
        draw = Draw(seed)
        call, tensors = case(draw)
        result = value_and_gradients(call, [tensor.to(dtype) for tensor in tensors], "auto", draw)[0]
        assert result.dtype == dtype and not used_a_kernel(result)
        with ops.engine("votes"):
            assert_equal([result], [call(*(tensor.double() for tensor in tensors))], f"seed {seed}", tolerance)


@every_op
def test_an_argument_of_another_shape_is_refused_by_both_engines_or_gives_both_the_same(case):
    def outcome(engine):
        try:
            with ops.engine(engine):
                return call(*tensors).double()
        except ValueError as error:
            return str(error)

    refusals = 0
    for seed in range(40):
        draw = Draw(seed)
        call, tensors = case(draw)
        at = draw.random.integers(len(tensors))
        shape = list(tensors[at].shape)
        axis = draw.random.integers(len(shape))
        shape[axis : axis + 1] = [[shape[axis] + 1], [max(shape[axis] - 1, 1)], [1], [shape[axis], 1], []][seed % 5]
        tensors[at] = draw.floats(*shape) / 4
        fast, plain = outcome("auto"), outcome("tensors")
        if isinstance(plain, str):
            assert fast == plain and "must" in plain
            refusals += 1
        else:
            assert_equal([fast], [plain], f"seed {seed}")
    assert refusals >= 16


@pytest.mark.parametrize("ptr", [[0, 2, 9], [0, 2], [1, 5], [0, 7, 5], [0, -1, 5], [], [[0, 5]], [0.0, 5.0]], ids=str)
def test_a_ptr_that_does_not_cut_the_nodes_is_refused(ptr):
    with pytest.raises(ValueError, match="ptr must"):
        ops.route(torch.ones(5, 2, 3), torch.ones(2, 2, 3, 3), torch.tensor(ptr), rounds=2)
    with pytest.raises(ValueError, match="ptr must"):
        ops.attend(torch.ones(5, 3), torch.tensor(ptr), torch.ones(2, 3), torch.ones(2), torch.ones(2, 2))


def test_indices_out_of_range_are_refused():
    batch = Draw(1).batch
    for end in (-1, batch.num_nodes):
        with pytest.raises(ValueError, match="edge_index must lie"):
            GraphBatch.from_pyg(SimpleNamespace(x=batch.x, ptr=batch.ptr, edge_index=torch.tensor([[end], [0]])))
        with pytest.raises(ValueError, match="neighbours must lie"):
            replace(batch, neighbours=torch.full_like(batch.neighbours, end))
    with pytest.raises(ValueError, match="rows must lie"):
        ops.sum_rows(torch.ones(3, 2), torch.tensor([[3]]))
    with pytest.raises(ValueError, match="targets must lie"):
        ops.capsule_loss(torch.ones(1, 2, 2), torch.tensor([2]), torch.ones(1, 1), torch.arange(2))


def test_a_stack_on_one_way_edges_is_torch_geometrics_gcn():
    from torch_geometric.data import Batch, Data
    from torch_geometric.nn import GCNConv

    graph = Data(torch.randn(5, 3), torch.tensor([[0, 1, 2, 0, 4], [1, 2, 3, 3, 3]]))
    layer, x = GCNConv(3, 16), graph.x.clone().requires_grad_()
    batch = GraphBatch.from_pyg(Batch.from_data_list([graph]))
    ours, theirs = (
        ops.gcn_layers(x, batch, [ops.GCNWeights(layer.lin.weight, layer.bias)]),
        layer(x, graph.edge_index).tanh(),
    )
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(each.sum(), [x, layer.lin.weight]) for each in (ours, theirs)))


def test_edge_features_gate_each_message_and_can_have_a_gradient():
    edge_attr = torch.tensor([2.0, -3.0], requires_grad=True)
    x, edge_index = torch.tensor([[1.0], [10], [100]]), torch.tensor([[2, 1], [1, 0]])
    batch = GraphBatch.from_pyg(
        SimpleNamespace(x=x, ptr=torch.tensor([0, 3]), edge_index=edge_index, edge_attr=edge_attr)
    )
    sums = ops.propagate(x, batch, ops.SUM, gates=torch.ones(1, 1))
    assert sums.flatten().tolist() == [1 - 2 * 10, 10 + 3 * 100, 100]
    assert torch.autograd.grad(sums.sum(), edge_attr)[0].tolist() == [100, 10]


def test_what_a_kernel_cannot_differentiate_is_an_error_and_not_a_wrong_gradient():
    call, tensors = CASES[0](Draw(0))
    tensors = [tensor.requires_grad_() for tensor in tensors]
    with pytest.raises(RuntimeError, match="second derivatives"):
        torch.autograd.grad(call(*tensors).square().sum(), tensors, create_graph=True)
    loss = call(*tensors).square().sum()
    tensors[1].detach().add_(1)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_the_engine_belongs_to_its_block_and_its_thread():
    def compiles():
        return used_a_kernel(ops.sum_rows(torch.ones(2, 2, requires_grad=True), torch.tensor([[0]])))

    with ThreadPoolExecutor(1) as other:
        assert other.submit(compiles).result()
        with pytest.raises(ZeroDivisionError), ops.engine("tensors"):
            assert not compiles() and other.submit(compiles).result()
            raise ZeroDivisionError
    assert compiles()
    with pytest.raises(ValueError, match="auto, tensors, votes"), ops.engine("fast"):
        pass


def test_a_cached_kernel_is_compiled_again_when_a_file_that_it_calls_changes(tmp_path):
    shutil.copy(ROOT / "capsmodel/nn/kernels/simd.py", tmp_path)
    kernel = "from simd import kernel\n{}\n@kernel()\ndef answer():\n    return {}\n"
    (tmp_path / "outer.py").write_text(kernel.format("import inner", "inner.answer()"))
    script = "from outer import answer; print(answer(), len(answer.stats.cache_hits))"
    printed = []
    for number in (1, 1, 22):
        (tmp_path / "inner.py").write_text(kernel.format("", number))
        printed.append(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split())
    assert printed == [["1", "0"], ["1", "1"], ["22", "0"]]
