"""Random calls of every op: awkward sizes, empty graphs, and edges that are one-way, repeated or loops."""

from types import SimpleNamespace

import numpy as np
import torch

from capsmodel.nn import ops
from capsmodel.nn.batch import GraphBatch


class Draw:
    def __init__(self, seed):
        self.random = random = np.random.default_rng(seed)
        sizes = random.choice([0, 1, 2, 7, 8, 9, 20], random.integers(1, 5))
        sizes[random.integers(len(sizes))] += 3
        self.graphs, self.nodes, self.columns = len(sizes), int(sizes.sum()), int(random.integers(1, 4))
        self.ptr = self.indices(np.cumsum([0, *sizes]))
        edges = int(random.choice([0, self.nodes, 3 * self.nodes]))
        self.edge_index = torch.tensor(random.integers(self.nodes, size=(2, edges)))
        edge_attr = self.floats(edges, self.columns) * (self.floats(edges, self.columns) > -0.5)
        given = {"x": torch.zeros(self.nodes, 1), "ptr": self.ptr, "edge_index": self.edge_index}
        self.batch = GraphBatch.from_pyg(SimpleNamespace(**given, edge_attr=edge_attr))

    def size(self):
        """Around the kernels' vectors of eight, their pairs, and their blocks of 64."""
        return int(self.random.choice([1, 2, 3, 7, 8, 9, 16, 21, 32, 70]))

    def few(self):
        return int(self.random.integers(1, 5))

    def floats(self, *shape):
        return torch.tensor(self.random.normal(size=shape), dtype=torch.float32)

    def weight(self, *shape):
        return self.floats(*shape) * shape[-1] ** -0.5

    def indices(self, values):
        """int64 or int32, with a stride."""
        return (
            torch.tensor(values)
            .to([torch.int64, torch.int32][self.random.integers(2)])
            .repeat_interleave(2, -1)[..., ::2]
        )

    def laid_out(self, tensor):
        """The same values: as they are, with the axes reversed in memory, or as every second element."""
        backwards = tuple(reversed(range(tensor.dim())))
        layouts = (
            tensor.clone(),
            tensor.permute(backwards).contiguous().permute(backwards),
            tensor.repeat_interleave(2, -1)[..., ::2],
        )
        return layouts[self.random.integers(3)]


def attend(draw):
    features, hidden = draw.size(), draw.size()
    weights = draw.weight(hidden, features), draw.floats(hidden), 3 * draw.weight(draw.size(), hidden)
    return lambda x, *weights: ops.attend(x, draw.ptr, *weights), [draw.floats(draw.nodes, features), *weights]


def embed(draw):
    width = draw.size()
    tables = [draw.weight(draw.size(), width) for _ in range(draw.few())]
    x = draw.laid_out(draw.floats(draw.nodes, sum(map(len, tables))))
    factors = draw.laid_out(draw.floats(draw.nodes, len(tables)))
    return lambda *tables: ops.embed(x.to(tables[0].dtype), tables, factors.to(tables[0].dtype)), tables


def sum_rows(draw):
    rows = draw.size()
    chosen = draw.indices(draw.random.integers(-1, rows, size=(draw.nodes, draw.few())))
    factors = draw.floats(*chosen.shape).detach()
    return lambda table: ops.sum_rows(table, chosen, factors.to(table.dtype)), [draw.floats(rows, draw.size())]


def propagate(draw):
    width, powers = draw.size(), [ops.SUM, ops.MEAN, ops.SYMMETRIC][draw.random.integers(3)]
    tensors = [draw.floats(draw.nodes, width), draw.floats(draw.columns, width)][: draw.random.integers(1, 3)]
    return lambda x, *gates: ops.propagate(x, draw.batch, powers, *gates), tensors


def gcn_layers(draw):
    widths = [draw.size(), *[draw.size()] * draw.few()]
    weights = [each for inputs in widths[:-1] for each in (draw.weight(widths[1], inputs), draw.floats(widths[1]))]

    def call(x, *weights):
        return ops.gcn_layers(x, draw.batch, list(map(ops.GCNWeights, weights[::2], weights[1::2])))

    return call, [draw.floats(draw.nodes, widths[0]), *weights]


def residual_layers(draw):
    hidden, width, depth, training = draw.size(), draw.size(), draw.few(), bool(draw.random.integers(2))
    shapes = [(hidden, 2 * hidden), (hidden,), (hidden,), (hidden, hidden), (width, hidden), (width,)]
    shapes += [(draw.columns, hidden)] * draw.random.integers(2)
    mean, variance = draw.floats(hidden), 0.5 + draw.floats(hidden).abs()

    def call(x, *weights):
        own = (weights[at : at + len(shapes)] for at in range(0, len(weights), len(shapes)))
        layers = [ops.ResidualWeights(mean.to(x, copy=True), variance.to(x, copy=True), *each) for each in own]
        capsules = ops.residual_layers(x, draw.batch, layers, training)
        return torch.cat([capsules.flatten(), layers[-1].mean, layers[-1].variance])

    return call, [draw.floats(draw.nodes, hidden), *(draw.weight(*shape) for shape in shapes * depth)]


def route(draw):
    channels, width, rounds = draw.few(), draw.size(), draw.few()
    children, scale = draw.weight(draw.nodes, channels, width), draw.floats(draw.nodes, channels)
    weight = draw.weight(channels, draw.size(), width, draw.size())

    priors = [2 * draw.floats(draw.nodes, weight.shape[1])] * draw.random.integers(2)

    def call(children, scale, weight, *priors):
        return ops.route(children, weight, draw.ptr, rounds, scale, 0.7, *priors)

    return call, [children, scale, weight, *priors]


def capsule_loss(draw):
    classes, width, hidden, counted = draw.few(), draw.size(), draw.size(), draw.size()
    targets = draw.indices(draw.random.integers(classes, size=draw.graphs))
    x = draw.laid_out((draw.floats(draw.nodes, counted + 2) > 1).float())
    decoder = [draw.weight(hidden, width), draw.floats(hidden), draw.weight(counted, hidden), draw.floats(counted)]

    def call(capsules, *decoder):
        given = ops.Decoder(*decoder) if decoder else None
        return ops.capsule_loss(capsules, targets, x.to(capsules.dtype), draw.ptr, given, weight=0.6)

    return call, [0.7 * draw.weight(draw.graphs, classes, width), *decoder * int(draw.random.integers(2))]


CASES = [attend, embed, sum_rows, propagate, gcn_layers, residual_layers, route, capsule_loss]
