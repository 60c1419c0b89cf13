"""Judge new graphs with a run."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, overload

from capsmodel.arrays import Array
from capsmodel.data import convert, matching
from capsmodel.data.graph import Graph
from capsmodel.data.readers import Options
from capsmodel.estimators.prediction import Prediction
from capsmodel.store.predictors import predictor_of
from capsmodel.store.runs import Run

if TYPE_CHECKING:
    import networkx


def options_for(run: Run, options: Options | None = None) -> Options:
    """The options under which a file is read as the run's dataset was."""
    return matching.options_for(run.dataset(), options)


def predict(run: Run, graphs: Sequence[Graph]) -> list[Prediction]:
    """For graphs that were read with `options_for(run)`."""
    return predictor_of(run).predict(graphs)


@overload
def classify(run: Run, graph: "str | networkx.Graph", label: str | None = None) -> Prediction: ...
@overload
def classify(run: Run, graph: list[Any] | tuple[Any, ...], label: str | None = None) -> list[Prediction]: ...
@overload
def classify(run: Run, graph: Iterable[Any] | Any, label: str | None = None) -> Any: ...
def classify(run: Run, graph: Any, label: str | None = None) -> Prediction | list[Prediction]:
    """A run's answer for one graph, or a list of them for many.

    A graph is a SMILES string, an RDKit molecule, a networkx graph or torch-geometric data. `label` names the node
    attribute that holds the category, if it is not the one that the dataset was read with.
    """
    predictor = predictor_of(run)
    converted = convert.to_graphs(graph, predictor.options if label is None else options_for(run, Options(label)))
    predictions = predictor.predict(converted.graphs)
    return predictions[0] if converted.single else predictions


def neighbours(run: Run, fold: int, graph: Graph, among: Array) -> tuple[Array, Array]:
    """The dataset's graphs `among`, from the nearest to a matched graph in the fold's own space, and how far."""
    return predictor_of(run, [fold]).neighbours(graph, among)
