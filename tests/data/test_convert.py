import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from rdkit import Chem
from torch_geometric.data import Data

from capsmodel.data import convert
from capsmodel.data.matching import options_for
from capsmodel.data.readers import Options
from capsmodel.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
GRAPHS = [shape(size) for size in range(4, 14) for shape in (nx.cycle_graph, nx.star_graph)]
CLASSES = ["ring", "star"] * 10


def test_networkx_graphs_become_a_dataset():
    dataset = convert.from_networkx(GRAPHS, np.array(CLASSES))
    assert (dataset.class_names, dataset.targets.tolist()) == (("ring", "star"), [0, 1] * 10)
    with pytest.warns(UserWarning, match="Duplicate graphs"):
        convert.from_networkx(GRAPHS * 2, CLASSES * 2)
    with pytest.raises(InputError, match="20 graphs but 19 classes"):
        convert.from_networkx(GRAPHS, CLASSES[1:])


def test_networkx_graphs_take_numbers_labels_and_a_split():
    sizes = pd.DataFrame({"nodes": map(len, GRAPHS), "half": [None, *np.arange(19) / 2]})
    numbers = convert.from_networkx(GRAPHS, values=sizes, split=["train"] * 15 + ["test"] * 5, wanted="low")
    assert (numbers.class_names, numbers.fold_scheme, numbers.target.lowest_first) == (tuple(sizes), "split", True)
    np.testing.assert_equal(numbers.target.measured(numbers.targets), sizes.to_numpy(float))
    answers = np.array([[0, 1], [1, 0]] * 10)
    labels = convert.from_networkx(GRAPHS, answers)
    assert (labels.target.kind, labels.targets.tolist()) == ("labels", answers.tolist())


def tensors(graph, **fields):
    return Data(edge_index=torch.tensor(list(graph.to_directed().edges)).T, num_nodes=len(graph), **fields)


def test_torch_geometric_features_divide_into_attributes_and_labels():
    items = []
    for index, graph in enumerate(GRAPHS):
        nodes = torch.arange(len(graph))
        x = torch.column_stack([nodes / 2, nodes % 2, torch.eye(3)[nodes % 3]])
        items.append(tensors(graph, x=x, y=torch.tensor([index % 2])))
    dataset = convert.from_torch_geometric(items)
    assert (dataset.class_names, dataset.graphs[0].num_edges) == (("0", "1"), 4)
    assert dataset.graphs[0].labels == ("0", "1", "2", "0")
    assert dataset.graphs[0].attributes.tolist() == [[0, 0], [0.5, 1], [1, 0], [1.5, 1]]
    lone = convert.to_graphs(Data(torch.tensor([[0.0, 0, 0, 1, 0]])), options_for(dataset)).graphs[0]
    assert (lone.labels, lone.attributes.tolist()) == (("1",), [[0, 0]])


@pytest.mark.parametrize(("y", "kind"), [([0.5], "numbers"), ([1, 0], "labels"), ([3, 1], "numbers"), ([3], "classes")])
def test_the_kind_of_target_follows_y(y, kind):
    items = [
        tensors(graph, y=torch.tensor([y]) * (k % 2) + torch.tensor([y]).eq(0) * (1 - k % 2))
        for k, graph in enumerate(GRAPHS)
    ]
    assert convert.from_torch_geometric(items).target.kind == kind


ARROWS = nx.DiGraph([(0, 1, {"weight": -2, "length": 5}), (2, 1, {"weight": 3, "length": 7})])
ARROW_DATA = Data(edge_index=torch.tensor([[0, 2], [1, 1]]), edge_attr=torch.tensor([5, 7]), num_nodes=3)
ARROW_DATA.edge_weight = torch.tensor([-2, 3])


@pytest.mark.parametrize("source", [ARROWS, ARROW_DATA])
def test_edges_keep_what_they_carry_and_lose_their_direction_with_a_warning(source):
    converted = convert.to_graphs(source, Options(directed=True))
    (graph,) = converted.graphs
    assert (graph.weights.tolist(), graph.edge_attributes.tolist()) == ([[-2, 0], [0, 3]], [[5], [7]])
    assert converted.single
    again = convert.to_graphs([source], Options().following(converted.recipe))
    np.testing.assert_equal(vars(again.graphs[0]), vars(graph))
    with pytest.warns(UserWarning, match="direction was dropped"):
        assert convert.to_graphs(source).graphs[0].arcs is None


@pytest.mark.parametrize(
    ("source", "loss"),
    [
        (nx.Graph([(0, 0), (0, 1)]), "Self loops"),
        (nx.MultiGraph([(0, 1), (0, 1)]), "merged"),
        (nx.Graph([(0, 1, {"made": {"by": "me"}})]), "Edge attributes not used: made"),
        (nx.random_geometric_graph(5, 1, seed=0), "Node attributes not used: pos 1, pos 2"),
        (Data(pos=torch.ones(2, 3)), "not used: pos"),
        ("[13CH4]", "isotopes"),
    ],
)
def test_what_is_dropped_is_a_warning(source, loss):
    with pytest.warns(UserWarning, match=loss):
        convert.to_graphs(source)


def test_a_molecule_is_the_same_in_every_form():
    smiles = "C[C@H](N)C(=O)O"
    sources = [smiles, Chem.AddHs(Chem.MolFromSmiles(smiles)), Data(smiles=smiles), *convert.to_graphs(smiles).graphs]
    assert [graph.smiles for graph in convert.to_graphs(sources).graphs] == [smiles] * 4
    assert len(convert.to_graphs(pd.DataFrame({"smiles": ["C", "CC"]})).dataset("", np.arange(2), "ab")) == 2


@pytest.mark.parametrize("faulty", ["C1C", None, nx.Graph(), float("nan"), Data(torch.tensor([[np.nan]]))])
def test_an_unreadable_graph_is_named_by_its_position(faulty):
    with pytest.raises(InputError, match="Cannot read graph 2"):
        convert.to_graphs(["C", "CC", faulty, "N"])
