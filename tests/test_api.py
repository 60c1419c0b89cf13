import networkx as nx
import pytest

import capsmodel
from tests.execution.live import shared_workspace as shared_workspace


def test_every_public_name_exists():
    assert all(callable(getattr(capsmodel, name)) for name in capsmodel.__all__)
    assert not hasattr(capsmodel, "submit")


def test_from_networkx_graphs_to_a_verdict():
    graphs = [shape(size) for shape in (nx.cycle_graph, nx.star_graph) for size in range(5, 25)]
    capsmodel.add_dataset(capsmodel.from_networkx(graphs, ["ring"] * 20 + ["star"] * 20, name="Shapes"))
    trained = capsmodel.train("Shapes", overrides={"epochs": 15, "batch_size": 8}, max_folds=1)

    run = capsmodel.open_run(trained.id)
    assert [capsmodel.classify(run, shape(12)).class_name for shape in (nx.cycle_graph, nx.star_graph)] == [
        "ring",
        "star",
    ]
    with pytest.raises(capsmodel.CapsError, match="a mistake in the plugin"):
        capsmodel.train("Shapes", "walk", overrides={"fault": "bug"})
