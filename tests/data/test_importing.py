import json

import networkx as nx
import numpy as np
import pytest

from capsmodel.data import convert
from capsmodel.data.importing import Recipe, build
from capsmodel.errors import InputError
from tests.data.files import read, tu_files, zipped

GRAPHS = [shape(size) for size in range(4, 14) for shape in (nx.cycle_graph, nx.star_graph)]
CLASSES = ["ring", "star"] * 10
FILES = {f"g{k}.gml": "\n".join(nx.generate_gml(graph)) for k, graph in enumerate(GRAPHS)}
PAIRS = list(zip(FILES, CLASSES, strict=True))
LAYOUTS = {
    "folders": zipped({f"all/{kind}/{name}": FILES[name] for name, kind in PAIRS}),
    "a folder a graph": zipped({f"{kind}/{name}/graph.gml": FILES[name] for name, kind in PAIRS}),
    "table": zipped(FILES | {"index.csv": "kind;file\n" + "".join(f"{kind};{name}\n" for name, kind in PAIRS[::-1])}),
    "bare table": zipped(FILES | {"labels.txt": "".join(f"{name[:-4]} {kind}\n" for name, kind in PAIRS)}),
    "attribute": json.dumps([{"edges": list(g.edges), "target": k} for g, k in zip(GRAPHS, CLASSES, strict=True)]),
    "TU": zipped(tu_files(GRAPHS, [0, 1] * 10) | {"readme.txt": "Class labels:\n 0 ring\n 1 star\n"}),
}


def assert_rings_and_stars(dataset):
    assert dataset.class_names == ("ring", "star")
    assert sorted(dataset.targets) == [0] * 10 + [1] * 10
    assert [graph.degrees.max() > 2 for graph in dataset.graphs] == dataset.targets.tolist()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_classes_are_found_in_each_layout(layout):
    imported = build(read(LAYOUTS[layout]), "Mine")
    assert_rings_and_stars(imported.dataset)
    assert (imported.warnings, imported.dataset.fold_scheme) == ((), "random")


def assay(*rows, header="smiles,pIC50,series", **options):
    """24 amines and alcohols, of which the amines reach 7, and then `rows`."""
    body = [f"{'C' * k}{end},{5 + 2 * (end == 'N') + k / 100},s{k}" for k in range(1, 13) for end in "NO"]
    return read("\n".join([header, *body, *rows]), **options)


def test_a_threshold_divides_a_measurement_and_bounds_count_where_they_settle_it():
    imported = build(assay("CF,>8,", "CCl,<5,", "CBr,>5,", "CI,n/a,", "C1C,7,"), "Mine", Recipe(threshold=6.5))
    assert imported.dataset.class_names == ("pIC50 < 6.5", "pIC50 >= 6.5")
    assert imported.dataset.targets.tolist() == [1, 0] * 13
    assert imported.dataset.fold_scheme == "cluster"
    assert "row 30" in imported.warnings[0] and "row 28, row 29" in imported.warnings[1]


def test_a_group_column_sets_the_folds():
    dataset = build(assay(), "Mine", Recipe("PIC50", 6.5, "series")).dataset
    assert (dataset.fold_scheme, dataset.groups[:3]) == ("group", ("s1", "s1", "s2"))


def test_duplicates_are_found_by_structure_after_cleaning():
    rows, recipe = ("[NH3+]CC.[Cl-],7.5,", "OCCC,7.5,", "C[C@H](O)CC,5,", "C[C@@H](O)CC,5,"), Recipe(threshold=6.5)
    assert "Duplicate graphs: 1" in build(assay(*rows), "", recipe).warnings[0]
    cleaned = assay(*rows, cleaning=("desalt", "neutralise"))
    kept = build(cleaned, "", recipe)
    assert "Duplicate graphs: 2" in kept.warnings[0] and "one class: 1, such as row 7 = row 27" in kept.warnings[1]
    dropped = build(cleaned, "", Recipe(threshold=6.5, drop_duplicates=True)).dataset
    assert (len(kept.dataset), len(dropped), dropped.cleaning) == (28, 25, ("desalt", "neutralise"))


def labelled(*classes):
    return read("smiles,class\n" + "".join(f"{'C' * k},{kind}\n" for k, kind in enumerate(classes, 1)))


@pytest.mark.parametrize(
    ("reading", "recipe", "cause"),
    [
        (labelled(*"a" * 20), Recipe(), "a single class"),
        (labelled(*"ab" * 10, "c"), Recipe(), "too small for ten folds.*'c' has 1"),
        (read("DQc\nDQo"), Recipe(), "no classes"),
        (assay(), Recipe(), "--class pIC50 or --class series"),
        (assay(header="smiles,label,series"), Recipe(), "Give a threshold"),
        (assay(), Recipe("Ki"), "no column 'Ki'"),
        (assay('CF,"1,200",'), Recipe(threshold=6), "decimals or thousands"),
    ],
)
def test_what_cannot_be_trained_on_is_refused(reading, recipe, cause):
    with pytest.raises(InputError, match=cause):
        build(reading, "Mine", recipe)


def test_spellings_of_a_class_are_one_class_and_small_ones_can_be_dropped():
    reading = labelled(*["Yes", "1.0"] * 5, *["yes ", "1"] * 5, "typo")
    dataset = build(reading, "", Recipe(drop_small_classes=True)).dataset
    assert (dataset.class_names, len(dataset)) == (("1", "Yes"), 20)


def test_networkx_graphs_become_a_dataset():
    assert_rings_and_stars(convert.from_networkx(GRAPHS, np.array(CLASSES)))
    with pytest.warns(UserWarning, match="Duplicate graphs"):
        convert.from_networkx(GRAPHS * 2, CLASSES * 2)
    with pytest.raises(InputError, match="20 graphs but 19 classes"):
        convert.from_networkx(GRAPHS, CLASSES[1:])


def test_torch_geometric_features_divide_into_attributes_and_labels():
    import torch
    from torch_geometric.data import Data

    items = []
    for index, graph in enumerate(GRAPHS):
        nodes = torch.arange(len(graph))
        x = torch.column_stack([nodes / 2, nodes % 2, torch.eye(3)[nodes % 3]])
        items.append(Data(x, torch.tensor(list(graph.to_directed().edges)).T, y=torch.tensor([index % 2])))
    dataset = convert.from_torch_geometric(items)
    assert (dataset.class_names, dataset.graphs[0].num_edges) == (("0", "1"), 4)
    assert dataset.graphs[0].labels == ("0", "1", "2", "0")
    assert dataset.graphs[0].attributes.tolist() == [[0, 0], [0.5, 1], [1, 0], [1.5, 1]]
