"""Any run judges new graphs, from Python and from the command line."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone

import capsmodel
from capsmodel.cli.main import run as command
from capsmodel.data.dataset import Dataset
from capsmodel.data.molecules import from_smiles
from capsmodel.data.targets import Numbers
from capsmodel.execution import control
from tests.execution.live import finish
from tests.execution.live import shared_workspace as shared_workspace

SMILES = [f"{'C' * length}{end}" for length in range(1, 26) for end in ("N", "O", "(C)N", "(C)O")]
AMINE = np.array([text.endswith("N") for text in SMILES])
SIZE = np.array([text.count("C") for text in SMILES], dtype=float)
CLASSES = Dataset(
    "Chains",
    tuple(from_smiles(text, text) for text in SMILES),
    AMINE.astype(np.int64),
    ("alcohol", "amine"),
    "heavy atoms",
)
IC50 = Numbers.between(1000 - 900 * AMINE + SIZE + np.random.default_rng(0).normal(0, 5, len(SMILES)))
NUMBERS = replace(CLASSES, targets=IC50, class_names=("IC50",), target_kind="numbers", wanted="low")
LABELS = replace(
    CLASSES, targets=np.column_stack([SIZE > 12, AMINE]) * 1.0, class_names=("long", "amine"), target_kind="labels"
)


SHALLOW = {"depth": 2, "pairs": 0}  # one atom decides


@pytest.fixture(scope="module")
def runs():
    datasets = {"classes": CLASSES, "numbers": NUMBERS, "labels": LABELS}
    return {
        kind: finish(control.submit(data, "minmax", overrides=SHALLOW, max_folds=2)) for kind, data in datasets.items()
    }


@pytest.fixture
def predict(runs, tmp_path, capsys):
    def ask(kind, *flags):
        (file := tmp_path / "new.csv").write_text(
            "name,smiles\nweak,CCCCC(C)CO\nbad,C1C\nstrong,CCCCC(C)CN\nfar,c1ccncc1\n"
        )
        assert command(["predict", runs[kind].id, str(file), "--json", "--csv", str(tmp_path / "out.csv"), *flags]) == 0
        rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
        graphs = json.loads(capsys.readouterr().out)["graphs"]
        return {graph["name"]: graph for graph in graphs}, {row["name"]: row for row in rows}

    return ask


def test_a_baseline_classifies_one_graph_or_many(runs):
    assert capsmodel.classify(runs["classes"], "CC(C)CCN").class_name == "amine"
    assert [found.class_name for found in capsmodel.classify(runs["classes"], ["OCC(C)C", "NCC(C)C"])] == list(
        CLASSES.class_names
    )


def test_numbers_come_with_intervals_and_the_wanted_direction_ranks_first(predict):
    graphs, rows = predict("numbers")
    low, high = graphs["strong"]["intervals"]["IC50"]
    assert low < graphs["strong"]["values"]["IC50"] < high < graphs["weak"]["values"]["IC50"]
    assert (rows["strong"]["rank"], rows["weak"]["rank"], rows["bad"]["status"]) == ("1", "3", "invalid")
    assert rows["strong"]["ranked by"] == "predicted IC50, lowest first"
    assert float(rows["strong"]["IC50, 90% high"]) == pytest.approx(high, rel=1e-5)


def test_labels_come_as_probabilities_and_rank_by_the_one_that_is_asked_for(predict):
    graphs, rows = predict("labels", "--rank-by", "amine")
    assert graphs["weak"]["probabilities"]["amine"] < 0.5 < graphs["strong"]["probabilities"]["amine"]
    assert (graphs["weak"]["class"], rows["strong"]["rank"], rows["strong"]["nearest value"]) == (None, "1", "yes")


def test_a_compound_far_from_the_training_data_gets_a_remark(predict):
    _, rows = predict("classes")
    assert ["extrapolation" in rows[name]["remarks"] for name in ("strong", "far")] == [False, True]


def test_a_run_gives_an_estimator_that_saves_and_clones(runs, tmp_path):
    run = runs["numbers"]
    test = [SMILES[k] for k in run.folds[1].test]
    run.estimator(1).save(tmp_path / "fold")
    stored = run.result(1).scores[run.folds[1].test, 0]
    np.testing.assert_allclose(capsmodel.load_model(tmp_path / "fold").predict(test), stored, rtol=1e-4)
    both = run.estimator()
    assert both.predict(test) == pytest.approx([found.values["IC50"] for found in capsmodel.classify(run, test)])
    assert clone(both).fit(SMILES, SIZE).score(SMILES, SIZE) > 0.9
    assert runs["classes"].estimator().predict("CC(C)CCN").tolist() == ["amine"]


def test_the_final_model_judges_once_it_exists_with_the_folds_intervals():
    run = finish(control.submit(NUMBERS, "majority", max_folds=2))
    before = capsmodel.classify(run, "CCN")
    control.fit_final(run)
    control.wait(run)
    after = capsmodel.classify(run, "CCN")
    assert (len(before.fold_lengths), len(after.fold_lengths)) == (2, 1)
    assert after.values["IC50"] == pytest.approx(IC50.mean())
    assert np.ptp(after.intervals["IC50"]) == pytest.approx(np.ptp(before.intervals["IC50"]))
