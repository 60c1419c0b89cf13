"""CapsGNN's scalar twin: the same encoder, with dense layers in place of both capsule blocks."""

from torch import Tensor, nn

from capsmodel.models.capsgnn.implementation import inputs_for, prepare
from capsmodel.models.capsgnn.network import CapsGNN, Parts, build_encoder, encode
from capsmodel.models.capsgnn.settings import CapsGNNSettings
from capsmodel.models.capsgnn.trained import is_compiled
from capsmodel.nn.batch import Columns, GraphBatch
from capsmodel.nn.routing import sum_by_graph
from capsmodel.training.loop import Classifier, Trainer, best_device
from capsmodel.training.method import Fit, Job

__all__ = ["fit", "prepare"]


class ScalarTwin(Classifier):
    """Mean node features go through one hidden layer, sized to match the two routings' parameter count."""

    def __init__(self, columns: Columns, classes: int, settings: CapsGNNSettings, compiled: bool) -> None:
        super().__init__()
        twin = CapsGNN(columns, classes, settings, Parts(), compiled)
        blocks = (twin.attention, twin.to_graph, twin.to_class)
        budget = sum(parameter.numel() for block in blocks for parameter in block.parameters())
        features = settings.node_channels * settings.node_width
        hidden = max(1, round((budget - classes) / (features + 1 + classes)))
        self.settings, self.compiled = settings, compiled
        self.encoder = build_encoder(columns, settings, Parts(), compiled)
        self.head = nn.Sequential(nn.Linear(features, hidden), nn.ReLU(), nn.Linear(hidden, classes))

    def forward(self, batch: GraphBatch) -> Tensor:
        nodes = encode(self.encoder, batch, self.settings, self.compiled).flatten(1)
        return self.head(sum_by_graph(nodes, batch.ptr) / batch.sizes[:, None])


def fit(job: Job[CapsGNNSettings]) -> Fit:
    _, inputs = inputs_for(job)
    classes, compiled = len(job.dataset.class_names), is_compiled(job.settings, best_device())
    return Trainer(job, lambda: ScalarTwin(inputs.columns, classes, job.settings, compiled), inputs.batch).run()
