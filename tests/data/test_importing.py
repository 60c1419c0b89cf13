import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from capsmodel.data.importing import Choices, build
from capsmodel.data.schemes import folds_for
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
    imported = build(assay("CF,>8,", "CCl,<5,", "CBr,>5,", "CI,n/a,", "C1C,7,"), "Mine", Choices(threshold=6.5))
    assert imported.dataset.class_names == ("pIC50 < 6.5", "pIC50 >= 6.5")
    assert imported.dataset.targets.tolist() == [1, 0] * 13
    assert imported.dataset.fold_scheme == "cluster"
    assert ["row 30" in imported.warnings[0], "row 28" in imported.warnings[1]] == [True, True]
    assert "row 28, row 29" in imported.warnings[2]


def test_a_group_column_sets_the_folds():
    dataset = build(assay(), "Mine", Choices(("PIC50",), threshold=6.5, group="series")).dataset
    assert (dataset.fold_scheme, dataset.groups[:3]) == ("group", ("s1", "s1", "s2"))


def test_duplicates_are_found_by_structure_after_cleaning():
    rows, choices = ("[NH3+]CC.[Cl-],7.5,", "OCCC,7.5,", "C[C@H](O)CC,5,", "C[C@@H](O)CC,5,"), Choices(threshold=6.5)
    assert "Duplicate graphs: 1" in build(assay(*rows), "", choices).warnings[0]
    cleaned = assay(*rows, cleaning=("desalt", "neutralise"))
    kept = build(cleaned, "", choices)
    assert "Duplicate graphs: 2" in kept.warnings[0] and "one class: 1, such as row 7 = row 27" in kept.warnings[1]
    dropped = build(cleaned, "", Choices(threshold=6.5, drop_duplicates=True)).dataset
    assert (len(kept.dataset), len(dropped), dropped.cleaning) == (28, 25, ("desalt", "neutralise"))


def labelled(*classes):
    return read("smiles,class\n" + "".join(f"{'C' * k},{kind}\n" for k, kind in enumerate(classes, 1)))


@pytest.mark.parametrize(
    ("reading", "choices", "cause"),
    [
        (labelled(*"a" * 20), Choices(), "a single class"),
        (labelled(*"ab" * 10, "c"), Choices(), "too small.*'c' has 1"),
        (read("DQc\nDQo"), Choices(), "no classes"),
        (assay(), Choices(), "--class pIC50 or --class series"),
        (assay(header="smiles,label,series"), Choices(), "Give a threshold"),
        (assay(), Choices(("Ki",)), "no column 'Ki'"),
        (assay('CF,"1,200",'), Choices(threshold=6), "decimals or thousands"),
    ],
)
def test_what_cannot_be_trained_on_is_refused(reading, choices, cause):
    with pytest.raises(InputError, match=cause):
        build(reading, "Mine", choices)


def test_spellings_of_a_class_are_one_class_and_small_ones_can_be_dropped():
    reading = labelled(*["Yes", "1.0"] * 5, *["yes ", "1"] * 5, "typo")
    dataset = build(reading, "", Choices(drop_small_classes=True)).dataset
    assert (dataset.class_names, len(dataset)) == (("1", "Yes"), 20)


def test_small_classes_and_few_groups_get_fewer_folds():
    assert len(folds_for(build(labelled(*"abc" * 9), "").dataset, 0)) == 9
    sites = table("class,site", *(f"{'ab'[k % 2]},{'xyz'[k % 3]}" for k in range(24)))
    assert len(folds_for(build(sites, "", Choices(("class",), group="site")).dataset, 0)) == 3


def test_thirty_numbered_classes_in_a_tu_zip_are_classes():
    reading = read(zipped(tu_files([nx.path_graph(2 + k) for k in range(120)], list(range(30)) * 4)))
    assert build(reading, "").dataset.class_names == tuple(map(str, range(30)))


def test_class_folders_and_a_label_that_disagree_are_a_question():
    def files(labels):
        graphs = (json.dumps({"edges": list(g.edges), "label": own}) for g, own in zip(GRAPHS, labels, strict=True))
        return read(
            zipped({f"{kind}/{k}.json": text for k, (kind, text) in enumerate(zip(CLASSES, graphs, strict=True))})
        )

    with pytest.raises(InputError, match="--class folder or --class label"):
        build(files([0] * 10 + [1] * 10), "")
    assert build(files([0, 1] * 10), "").dataset.class_names == ("0", "1")


def test_every_repeat_is_counted():
    reading = read("smiles,class\n" + "CCO,a\nOCC,b\n" * 30)
    assert "59 of the 60 repeat an earlier one" in build(reading, "").warnings[0]


def test_names_that_differ_in_case_and_a_value_that_flattens_the_rest_are_pointed_out():
    def warnings(name, size):
        nodes = [
            [{"id": "Anna", "size": k}, {"id": name if k == 3 else "Bo", "size": size * (k == 7)}] for k in range(20)
        ]
        graphs = [{"nodes": own, "edges": [], "class": k % 2, "name": f"g{k}"} for k, own in enumerate(nodes)]
        return build(read(json.dumps(graphs), attributes=("size",)), "").warnings

    assert warnings("Bo", 500) == ()
    spelling, outlier = warnings("anna", 1e30)
    assert "'Anna' and 'anna'" in spelling and "'size' is 1e+30 in g7" in outlier


def table(header, *rows):
    """A chain of carbons before each row, so row k + 1 of the file has k of them."""
    return read("\n".join([f"smiles,{header}", *(f"{'C' * k},{row}" for k, row in enumerate(rows, 1))]))


def test_numbers_keep_their_gaps_and_bounds():
    rows = ["1.5,", ">10000,-2", "≤ 3,n.d.", "n/a,", *(f"{k},{k}" for k in range(10, 20))]
    imported = build(table("IC50 (nM),logP", *rows), "", Choices(values=("ic50 (nm)", "logP")))
    dataset, nan, inf = imported.dataset, np.nan, np.inf
    assert (dataset.target.names, dataset.target.lowest_first, len(dataset)) == (("IC50 (nM)", "logP"), True, 13)
    expected = [[[1.5, 1.5], [nan, nan]], [[1e4, inf], [-2, -2]], [[-inf, 3], [nan, nan]]]
    np.testing.assert_equal(dataset.targets[:3], expected)
    assert "--log" in imported.warnings[0] and "row 5" in imported.warnings[1]
    logged = build(table("IC50 (nM),logP", *rows), "", Choices(values=("IC*",), logarithm=True)).dataset
    assert (logged.target.names, logged.targets[1].tolist()) == (("log10(IC50 (nM))",), [[4, inf]])


def test_labels_keep_their_gaps_in_any_words():
    reading = table("a,b,split", *["1,Yes,train", "0.0,,train", ",no,TEST", "1,no,valid"] * 4)
    dataset = build(reading, "", Choices(("*",), split="split", wanted="B")).dataset
    np.testing.assert_equal(dataset.targets[:4], [[1, 1], [0, np.nan], [np.nan, 0], [1, 0]])
    assert (dataset.target.kind, dataset.target.wanted, dataset.fold_scheme) == ("labels", 1, "split")
    assert dataset.split[:4].tolist() == [0, 0, 2, 1]
    hits = build(table("a,b", *["hit,miss", "miss,hit"] * 5), "", Choices(("a", "b"), wanted="hit")).dataset
    assert hits.targets[:2].tolist() == [[1, 0], [0, 1]]


def test_whole_numbers_can_be_classes_numbers_or_cut():
    reading, column = table("grade", *"123" * 4), ("grade",)
    ways = (Choices(column), Choices(values=column), Choices(column, threshold=2))
    names = [build(reading, "", choices).dataset.target.names for choices in ways]
    assert names == [("1", "2", "3"), ("grade",), ("grade < 2", "grade >= 2")]


@pytest.mark.parametrize(
    ("column", "wanted", "first"),
    [
        ("pKi", None, ">="),
        ("Ki (nM)", None, "<"),
        ("-log IC50", None, ">="),
        ("pKi", "low", "<"),
        ("Ki", "Ki >= 7", ">="),
    ],
)
def test_the_potent_side_of_a_threshold_is_wanted_even_where_the_other_is_rare(column, wanted, first):
    reading = table(column, *(6.5 + k / 8 for k in range(30)))
    target = build(reading, "", Choices(threshold=7, wanted=wanted)).dataset.target
    assert (target.rare, target.names[target.wanted]) == (0, f"{column} {first} 7")


def test_yes_is_the_wanted_class_unless_another_is_named():
    reading = labelled(*["active", "inactive"] * 10)
    assert [build(reading, "", Choices(wanted=word)).dataset.target.wanted for word in (None, "Inactive")] == [0, 1]


ACTIVITIES = "Standard Type,Standard Relation,Standard Value,Standard Units,pChEMBL Value"
EXACT = [f"IC50,'=',{10 * k}.5,nM,{8 - k / 10}" for k in range(1, 13)]


def test_a_relation_column_makes_bounds_of_its_own_values_alone():
    reading = table(ACTIVITIES, "IC50,'>',20,nM,7.7", *EXACT)
    own = build(reading, "", Choices(values=("Standard Value",))).dataset
    assert (own.targets[0].tolist(), own.target.lowest_first) == ([[20, np.inf]], True)
    other = build(reading, "", Choices(values=("pChEMBL Value",)))
    assert (other.dataset.targets[0].tolist(), other.dataset.target.lowest_first) == ([[7.7, 7.7]], False)
    assert "marks bounds in row 2" in other.warnings[0]
    assert len(build(reading, "", Choices(("Standard Value",), threshold=60)).dataset) == 12


@pytest.mark.parametrize(
    ("header", "row", "only"),
    [
        (ACTIVITIES, "IC50,'=',2,uM,", "Standard Units=nM"),
        (ACTIVITIES, "Ki,'=',2,nM,", "Standard Type=IC50"),
        ("endpoint,sign,result,unit,p", "IC50,=,2,,", "unit=nM"),
        ("what,sign,result,unit,p", "Ki,=,2,nM,", "what=IC50"),
    ],
)
def test_values_of_two_units_or_types_are_not_mixed(header, row, only):
    reading, column = table(header, row, *EXACT), (header.split(",")[2],)
    for choices in (Choices(values=column), Choices(column, threshold=60)):
        with pytest.raises(InputError, match=f"--only '?{only}"):
            build(reading, "", choices)
        assert len(build(reading, "", replace(choices, only=(only,))).dataset) == 12
        assert len(build(reading, "", replace(choices, only=(only.split("=")[0] + "=*",))).dataset) == 13


def test_columns_that_are_only_called_like_a_relation_or_unit_are_left_alone():
    reading = table("operator,x,subunit", *(f"{'AB'[k % 2]}nna,{k}.5,{'ab'[k % 2]}" for k in range(12)))
    assert np.isfinite(build(reading, "", Choices(values=("x",))).dataset.targets).sum() == 2 * 12


def test_dropped_duplicates_leave_their_mean_and_the_labels_that_they_agree_on():
    rows = "".join(f"{'N' * k},{k},{k % 2},{k % 2}\n" for k in range(1, 11))
    reading = read(f"smiles,x,a,b\nCO,>9,1,\nOC,1,0,1\nCO,2,,1\n{rows}")
    numbers = build(reading, "", Choices(values=("x",), drop_duplicates=True)).dataset
    labels = build(reading, "", Choices(("a", "b"), drop_duplicates=True)).dataset
    np.testing.assert_equal([len(numbers), numbers.targets[0], labels.targets[0]], [11, [[1.5, 1.5]], [np.nan, 1]])


@pytest.mark.parametrize(
    ("last", "choices", "cause"),
    [
        ("high,1,1,,test", Choices(values=("x",)), "'x', row 14 has 'high', which is no number"),
        ("0,1,1,,test", Choices(values=("x",), logarithm=True), "'x', row 14 has '0'.*logarithm"),
        ("1e30,1,1,,test", Choices(values=("x",)), "'x', row 14.*limit"),
        ("1,1,1,,test", Choices(values=("x", "same")), "'same' is constant"),
        ("1,1,1,,test", Choices(("a", "same")), "'same' is constant: it is yes"),
        ("1,1,1,,test", Choices(values=("blank",)), "'blank' is empty"),
        ("1,2,1,,test", Choices(("a", "same")), "'a', row 14 has '2', which is neither yes nor no"),
        ("1,2,1,,test", Choices(("*",)), r"'a' .* '2' has 1 \(row 14\)"),
        ("1,1,1,,tset", Choices(("a",), split="set"), "'set', row 14 has 'tset'"),
        ("1,1,1,,", Choices(("a",), split="set"), "'set', row 14 is empty"),
        ("1,1,1,,train", Choices(("a",), split="set"), "no test rows"),
        ("1,1,1,,test", Choices(("a",), wanted="2"), "wanted class must be one of 0, 1"),
        ("1,1,1,,test", Choices(values=("x",), wanted="up"), "high, low"),
    ],
)
def test_a_bad_cell_is_named_by_column_and_row(last, choices, cause):
    with pytest.raises(InputError, match=cause):
        build(table("x,a,same,blank,set", *(f"{k},{k % 2},1,,train" for k in range(1, 13)), last), "", choices)
