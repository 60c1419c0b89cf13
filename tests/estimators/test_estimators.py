import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from rdkit import Chem
from torch_geometric.data import Data

import capsmodel
from capsmodel import CapsError, GraphClassifier, GraphRegressor
from capsmodel.data.graph import Graph

SMILES = [f"{'C' * length}{end}" for length in range(1, 21) for end in ("N", "O", "(C)N", "(C)O")]
AMINE = np.array([text.endswith("N") for text in SMILES])
CARBONS = np.array([text.count("C") for text in SMILES], dtype=float)
QUICK = {"epochs": 12, "batch_size": 8}


@pytest.fixture(scope="module")
def classifier():
    return GraphClassifier(**QUICK).fit(SMILES, np.where(AMINE, 7, -1))


@pytest.fixture(scope="module")
def regressor():
    table = pd.DataFrame({"mass": 12 * CARBONS, "amine": AMINE * 1.0}).astype(object)
    table.loc[CARBONS > 18, "mass"], table.loc[::9, "amine"] = ">216", None
    return GraphRegressor(validation_share=0.25, epochs=30, batch_size=8).fit(SMILES, table)


def test_answers_are_in_the_classes_of_y_and_probabilities_agree_with_them(classifier):
    assert classifier.classes_.tolist() == [-1, 7]
    assert classifier.predict(["CC(C)CCN", "CC(C)CCO"]).tolist() == [7, -1]
    probabilities = classifier.predict_proba(SMILES)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert (classifier.classes_[probabilities.argmax(axis=1)] == classifier.predict(SMILES)).all()
    assert classifier.score(SMILES, np.where(AMINE, 7, -1)) > 0.95


def test_one_graph_or_many_in_any_container_get_the_same_answer(classifier):
    expected = classifier.predict_proba(["CCCN"])
    molecule = Chem.MolFromSmiles("NCCC")
    for given in ("CCCN", molecule, [molecule], ("CCCN",), np.array(["CCCN"]), pd.Series(["CCCN"], index=[5])):
        np.testing.assert_allclose(classifier.predict_proba(given), expected, atol=1e-5)


def test_torch_geometric_data_needs_no_y_and_is_read_as_in_training():
    def star(size, kind):
        ends = torch.tensor(list(nx.star_graph(size).to_directed().edges)).T
        return Data(x=torch.eye(3)[[kind] * (size + 1)], edge_index=ends)

    model = GraphClassifier("wl").fit([star(n, kind) for n in range(2, 12) for kind in range(3)], [0, 1, 2] * 10)
    assert [model.predict(star(5, kind)).item() for kind in range(3)] == [0, 1, 2]


def test_an_explanation_adds_up_to_its_scores_and_draws_itself(classifier):
    [explanation] = classifier.explain("CCCN")
    assert explanation.attention.shape[0] == 4
    assert explanation.contributions.sum(axis=0) + explanation.remainder == pytest.approx(explanation.scores, abs=1e-4)
    assert "<svg" in explanation._repr_html_()
    assert classifier.maps()._repr_html_()


def test_the_representation_has_a_row_a_graph_and_named_columns(classifier):
    assert classifier.transform(SMILES[:3]).shape == (3, len(classifier.get_feature_names_out()))


def test_a_method_without_capsules_says_that_it_cannot_explain():
    with pytest.raises(CapsError, match="Majority class cannot explain"):
        GraphClassifier("majority").fit(SMILES, AMINE).explain("CCN")


def test_with_no_validation_share_every_graph_trains():
    model = GraphClassifier("majority", validation_share=0).fit(SMILES[:10], [0] * 3 + [1] * 7)
    assert model.judge("CCN")[0].scores == pytest.approx({"0": 0.3, "1": 0.7})


def test_the_seed_decides_the_model_and_the_callers_random_numbers_are_left_alone():
    state = torch.get_rng_state()
    first, again, other = (GraphClassifier(random_state=k, epochs=1).fit(SMILES, AMINE) for k in (1, 1, 2))
    assert (first.transform("CCN") == again.transform("CCN")).all()
    assert (first.transform("CCN") != other.transform("CCN")).any()
    assert (state == torch.get_rng_state()).all()


def test_several_labels_with_gaps():
    labels = np.column_stack([AMINE, CARBONS > 10]).astype(float)
    labels[::5, 1] = np.nan
    model = GraphClassifier("fingerprint", trees=30).fit(SMILES, labels)
    assert model.predict(["C" * 18 + "N", "CCO"]).tolist() == [[1, 1], [0, 0]]
    assert model.score(SMILES, labels) > 0.85


def test_numbers_come_in_their_units_with_intervals_and_contributions(regressor):
    (mass, amine), [explanation] = regressor.predict("CCCCC(C)CCCCN")[0], regressor.explain("CCCCC(C)CCCCN")
    assert (mass, amine) == (pytest.approx(120, abs=25), pytest.approx(1, abs=0.3))
    assert explanation.contributions.sum(axis=0) + explanation.remainder == pytest.approx([mass, amine], abs=1e-2)
    low, high = regressor.predict_interval("CCCCC(C)CCCCN")[0, 0]
    assert low < mass < high
    assert regressor.judge("CCCCC(C)CCCCN")[0].intervals["mass"] == pytest.approx((low, high))


def test_an_interval_without_validation_graphs_is_refused():
    model = GraphRegressor("majority", validation_share=0).fit(SMILES, CARBONS)
    assert model.predict(["CCN"]) == pytest.approx([CARBONS.mean()])
    with pytest.raises(CapsError, match="nine validation graphs"):
        model.predict_interval("CCN")


@pytest.mark.parametrize("name", ["classifier", "regressor"])
def test_a_saved_model_gives_the_same_answers(name, request, tmp_path):
    model = request.getfixturevalue(name)
    model.save(tmp_path / "model")
    loaded = capsmodel.load_model(str(tmp_path / "model"))
    assert (type(loaded), loaded.get_params(), len(list(tmp_path.iterdir()))) == (type(model), model.get_params(), 1)
    for answer in ("predict", "transform", "predict_proba" if name == "classifier" else "predict_interval"):
        np.testing.assert_array_equal(getattr(loaded, answer)(SMILES), getattr(model, answer)(SMILES), strict=True)


def without(name):
    def damage(path):
        with zipfile.ZipFile(path) as old:
            kept = {other: old.read(other) for other in old.namelist() if other != name}
        with zipfile.ZipFile(path, "w") as new:
            for other, content in kept.items():
                new.writestr(other, content)

    return damage


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(path.read_bytes()[:-100]),
        lambda path: path.write_text("smiles,class"),
        flip_a_byte,
        without("model.json"),
        without("weights-0.safetensors"),
    ],
    ids=["cut short", "another file", "one byte", "no manifest", "no weights"],
)
def test_a_damaged_file_is_named(classifier, damage, tmp_path):
    classifier.save(path := tmp_path / "mine.capslens")
    damage(path)
    with pytest.raises(CapsError, match=r"mine\.capslens cannot be loaded"):
        capsmodel.load_model(path)


@pytest.mark.parametrize(
    ("model", "graphs", "y", "cause"),
    [
        (GraphClassifier(), ["CC", "C1C", "CN"], [0, 1, 0], "C1C"),
        (GraphClassifier(), ["CC", "CO", "CN"], [0, 1], "3 graphs"),
        (GraphClassifier(), ["CC", "CO", "CN"], ["a", None, "b"], r"y\[1\] is missing"),
        (GraphClassifier(), ["CC", "CO", "CN"], [0.5, 1.2, 3.1], "continuous"),
        (GraphClassifier(), ["CC", "CO"], [[0, 1], [2, 0]], r"y\[1, 0\]"),
        (GraphClassifier(epoks=3), ["CC", "CO"], [0, 1], "no setting 'epoks'"),
        (GraphClassifier("forest"), ["CC", "CO"], [0, 1], "Got 'forest'"),
        (GraphClassifier(validation_share=2), ["CC", "CO"], [0, 1], "validation_share"),
        (GraphRegressor(), ["CC", "CO"], [1, "high"], r"y\[1\] is 'high'"),
        (GraphRegressor(), ["CC", "CO"], [1, 1], "constant"),
    ],
)
def test_bad_input_is_named(model, graphs, y, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(graphs, y)


def test_an_answer_that_is_a_guess_comes_with_a_warning(classifier):
    with pytest.warns(UserWarning, match="guesses: 1"):
        classifier.predict(["CCN", "FF"])


def test_a_graph_over_a_limit_is_named_and_the_others_get_their_verdicts():
    model = GraphClassifier("mlg").fit([nx.path_graph(n) for n in range(3, 23)], [0] * 10 + [1] * 10)
    huge = Graph.from_pairs(90_000, [(0, k) for k in range(1, 90_000)])
    found = model.judge([nx.path_graph(4), huge, nx.path_graph(21)])
    assert [(each.class_name, bool(each.objection)) for each in found] == [("0", False), (None, True), ("1", False)]
    with pytest.raises(CapsError, match="index 1"):
        model.predict([nx.path_graph(4), huge])
