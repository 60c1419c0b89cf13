"""What CapsGNN and its scalar twin read of graphs."""

from collections.abc import Sequence

from capsmodel.arrays import Array, Arrays
from capsmodel.data.graph import Graph
from capsmodel.models.capsgnn.settings import CapsGNNSettings
from capsmodel.models.capsgnn.subtrees import Known, subtrees_of
from capsmodel.nn.batch import Columns
from capsmodel.training import structure
from capsmodel.training.inputs import Inputs, Vocabulary
from capsmodel.training.job import Job
from capsmodel.training.task import Task

BATCH_NODES = 4000  # when answering


def prepare(graphs: Sequence[Graph], settings: CapsGNNSettings, task: Task) -> Arrays:
    return structure.prepare(graphs, task) if settings.structure else {}


def columns_of(vocabulary: Vocabulary, settings: CapsGNNSettings) -> Columns:
    return vocabulary.columns(structure.COLUMNS if settings.structure else 0)


def inputs_of(
    graphs: Sequence[Graph], vocabulary: Vocabulary, settings: CapsGNNSettings, prepared: Arrays | None = None
) -> Inputs:
    graphs = list(graphs)  # a stored dataset makes them anew in each pass
    prepared = prepare(graphs, settings, Task()) if prepared is None else prepared
    subtrees = subtrees_of(graphs, vocabulary, settings.subtrees) if settings.subtrees else None
    return Inputs(graphs, vocabulary, prepared["structure"] if settings.structure else None, subtrees)


def known_in(inputs: Inputs, training: Array) -> Known:
    return Known.fit([inputs.subtrees[graph] for graph in training]) if inputs.subtrees else Known()


def inputs_for(job: Job[CapsGNNSettings]) -> tuple[Vocabulary, Inputs]:
    """The training graphs' vocabulary, and the whole dataset encoded with it."""
    settings = job.settings
    vocabulary = Vocabulary.fit(
        job.training_graphs, exact_degrees=settings.exact_degrees, details=settings.details, edges=settings.edges
    )
    return vocabulary, inputs_of(job.dataset.graphs, vocabulary, settings, job.prepared)
