import json
from dataclasses import replace

import numpy as np
import pytest

from capsmodel import registry, store
from capsmodel.cli import main
from capsmodel.data.splits import stratified_folds
from capsmodel.errors import InputError
from capsmodel.execution import control, launch
from capsmodel.store import catalogue, results
from capsmodel.studies import planning, records, space, tables
from capsmodel.studies.findings import findings
from tests.execution.live import DATASET, PATIENCE, live_workspace
from tests.store.staging import stage
from tests.support import toy_numbers

FOLDS = stratified_folds(DATASET.targets, 0)


def staged(plan, wrong=None, finished=None):
    """The study over finished runs, in which variant i gets the graphs `wrong[i]` wrong."""
    for index, variant in enumerate(plan.variants):
        mistakes = (wrong or {}).get(index, ())
        stage(plan.dataset, variant.method, mistakes, finished, overrides=variant.overrides, **plan.choices)
    return records.start(plan)


@pytest.mark.parametrize(
    ("kind", "runs"), [("modules", 6), ("scalars", 16), ("patchy-ablation", 4), ("patchy-grid", 36), ("search", 3)]
)
def test_a_plan_counts_distinct_runs_and_queues_nothing(kind, runs):
    plan = planning.plan(kind, DATASET, max_folds=3)
    drafts = [control.draft(DATASET, one.method, overrides=one.overrides, **plan.choices)[0] for one in plan.variants]
    assert len({(run.method, json.dumps(run.settings)) for run in drafts}) == runs
    assert len({run.fold_keys for run in drafts}) == 1
    assert (plan.fits, plan.reused) == (3 * runs, 0)
    assert plan.seconds > 0 and not store.list_runs()


def test_a_setting_for_all_runs_pins_an_axis_of_the_grid_and_skips_a_method_without_it():
    assert len(planning.plan("patchy-grid", DATASET, overrides={"epochs": "2"}).variants) == 12
    ablation = planning.plan("patchy-ablation", DATASET, overrides={"channels": 4})
    assert ["channels" in variant.overrides for variant in ablation.variants] == [True, False, True, False]


@pytest.mark.parametrize(
    ("kind", "request_", "cause"),
    [
        ("everything", {}, "must be one of"),
        ("modules", {"overrides": {"attention": "false"}}, "varies 'attention'"),
        ("modules", {"overrides": {"colour": "red"}}, "no setting 'colour'"),
        ("modules", {"method": "gin"}, "run a search"),
        ("search", {"method": "majority"}, "which settings"),
        ("search", {"vary": {"layers": "2, 02"}}, "two different"),
        ("search", {"vary": {"layers": "2, many"}}, "'many'"),
        ("search", {"vary": {"layers": " "}}, "values of layers"),
        ("search", {"vary": {"layers": "2..5"}}, "how many samples"),
        ("search", {"vary": {"layers": "2..inf"}, "samples": 3}, "two numbers"),
        ("search", {"vary": {"encoder": "1..2"}, "samples": 3}, "no numeric setting"),
        ("search", {"vary": dict.fromkeys(["layers", "epochs", "rounds"], "1,2,3,4,5,6")}, "216 combinations"),
        ("search", {"max_folds": 0}, "at least 1"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(kind, request_, cause):
    with pytest.raises(InputError, match=cause):
        planning.plan(kind, DATASET, **request_)


def test_a_random_search_is_seeded_distinct_and_logarithmic_over_a_wide_range():
    method = registry.method("capsgnn")
    axes = {
        name: space.read_axis(method, name, text) for name, text in [("learning_rate", "1e-4..1"), ("layers", "2..4")]
    }
    drawn = space.points(axes, 200, seed=1)
    assert drawn == space.points(axes, 200, seed=1) != space.points(axes, 200, seed=2)
    assert {point["layers"] for point in drawn} == {2, 3, 4}
    assert 0.003 < np.median([point["learning_rate"] for point in drawn]) < 0.03
    assert len(space.points({"layers": axes["layers"]}, 10, seed=1)) == 3


def test_a_search_chooses_per_fold_on_validation_graphs_alone():
    # Fold 1 tests on the graphs that fold 0 validates on. Each fold's choice is the worse one on its test graphs.
    wrong = {0: [*FOLDS[0].test[:3], *FOLDS[1].validation[:1]], 1: FOLDS[0].validation[:2]}

    found = findings(staged(planning.plan("search", DATASET, vary={"layers": "1,2"}, max_folds=2), wrong))
    assert [(choice.variant, choice.test) for choice in found.choices()] == [("layers=1", 0.5), ("layers=2", 4 / 6)]
    assert found.search_result()[::2] == pytest.approx((7 / 12, 2))
    assert "Test" not in tables.variants(found, "validation")[0]


def test_a_fold_is_decided_only_when_every_setting_has_finished_it():
    study = staged(planning.plan("search", DATASET, vary={"layers": "1,2"}, max_folds=2))
    study.runs()["layers=2"].path(1, results.SUMMARY).unlink()
    assert [choice.fold for choice in findings(study).choices()] == [0]


def test_finished_runs_are_reused_and_other_settings_or_folds_are_not():
    study = staged(planning.plan("modules", DATASET, max_folds=2))
    again = planning.plan("modules", DATASET, max_folds=2)
    assert (again.reused, again.seconds) == (12, 0)
    assert records.start(again).id == study.id
    assert (len(records.list_studies()), len(store.list_runs())) == (1, 6)
    assert planning.plan("search", DATASET, preset="paper", vary={"attention": "true, false"}, max_folds=2).reused == 4
    assert planning.plan("modules", DATASET, max_folds=2, split_seed=1).reused == 0
    assert planning.plan("modules", DATASET, max_folds=2, overrides={"epochs": 7}).reused == 0


def test_differences_are_paired_and_stand_beside_the_papers_figures():
    wrong = {2: np.concatenate([fold.test[: 3 + number % 2] for number, fold in enumerate(FOLDS)])}
    found = findings(staged(planning.plan("modules", replace(DATASET, name="NCI1")), wrong))
    line = tables.variants(found, "validation")[2]
    assert (line["Variant"], line["Paper (validation, quoted)"]) == ("No attention", "78.4 ± 1.9")
    assert line["Difference (validation)"].startswith("-58.3 (")
    assert tables.conditions(found).endswith("10 random folds, seed 0.")
    assert line["Paper's difference"] == "-0.9"
    for part in ("validation", "test"):
        assert tables.verdict(found, part).endswith(f"{part} accuracy: No attention is 58.3 points behind CapsGNN.")
    assert tables.variants(found, "test")[1]["Difference (test)"] == "+0.0 (the same on every fold)"


def test_the_papers_table_stands_beside_ours_on_a_dataset_that_it_lacks():
    found = findings(staged(planning.plan("patchy-ablation", DATASET, max_folds=2)))
    line = tables.paper(found)[0]
    assert (line["Ours, Toy"], line["Paper, MUTAG"]) == ("100.0 ± 0.0", "88.9 ± 5.5")
    assert tables.verdict(found, "test") == "Telling a difference from noise takes at least 3 finished folds."


def test_a_search_over_numbers_chooses_the_lowest_error():
    numbers = toy_numbers()
    plan = planning.plan("search", numbers, method="wl", vary={"depth": "1,2"}, folds=3, repeats=2, metric="mae")
    exact = np.nan_to_num(numbers.target.measured(numbers.targets))
    for variant, error in zip(plan.variants, (2, 1), strict=True):
        stage(numbers, "wl", scores=exact - error, overrides=variant.overrides, **plan.choices)
    found = findings(records.start(plan))
    assert (plan.fits, [choice.variant for choice in found.choices()]) == (12, ["depth=2"] * 6)
    assert tables.verdict(found, "validation").endswith("a test MAE of 1.000 ± 0.000 over 3 folds.")


@pytest.mark.parametrize(("kind", "vary"), [("modules", None), ("search", {"layers": "1,2", "routing": "true,false"})])
def test_a_deleted_run_is_named_and_restored_as_it_was(kind, vary, monkeypatch):
    monkeypatch.setattr(launch, "start_worker", lambda: None)
    study = staged(planning.plan(kind, DATASET, vary=vary, overrides={"epochs": 7}, max_folds=3, seed=4))
    name, deleted = next(iter(study.runs().items()))
    assert records.relying_on(deleted) == [study]
    control.delete(deleted)
    assert findings(study).lost == [name]
    assert vary or tables.verdict(findings(study), "test").endswith("compared with CapsGNN, whose run is gone.")
    records.restore(study)
    restored = records.list_studies()[0].runs()[name]
    assert (restored.variant, restored.fold_keys, restored.seed) == (deleted.variant, deleted.fold_keys, 4)


def test_removing_a_study_stops_the_runs_that_no_other_study_needs(monkeypatch):
    monkeypatch.setattr(launch, "start_worker", lambda: None)
    first, _ = (records.start(planning.plan("search", DATASET, vary={"layers": each})) for each in ("1,2", "2,3"))
    records.remove(first)
    assert [control.state(run).status for run in first.runs().values()] == ["cancelled", "queued"]


def test_a_study_outlives_its_runs_and_a_damaged_file_hides_no_other(workspace):
    study = staged(planning.plan("patchy-ablation", DATASET, max_folds=2))
    control.delete(study.runs()["Patchy CNN (canonical)"])
    (workspace / "studies" / "cut.json").write_text('{"format": 1, "ki')
    assert records.list_studies() == [study]
    found = findings(study)
    assert [found.difference(row, "test") is None for row in found.rows] == [False, True, True]
    records.remove(study)
    assert (records.list_studies(), len(store.list_runs())) == ([], 3)


def test_the_command_trains_a_study_and_a_plugins_search(workspace, capsys):
    def study(*arguments, code=0):
        assert main.run(["study", *arguments, "--max-folds", "1", "--json"]) == code
        printed = capsys.readouterr()
        return json.loads(printed.out), printed.err

    with live_workspace(workspace):
        catalogue.add(DATASET)
        planned, forecast = study("scalars", "Toy", "--dry-run")
        assert (planned["fits"], store.list_runs()) == (16, []) and "16 fits" in forecast

        queued, _ = study("scalars", "Toy", "--set", "epochs=1", "--background")
        control.wait(store.open_run(queued["runs"][-1]["run"]), timeout=PATIENCE)
        trained, _ = study("scalars", "Toy", "--set", "epochs=1")
        assert (trained["study"], trained["id"]) == ("scalars", queued["id"])
        sizes = np.array([run["folds"][0]["parameters"] for run in trained["runs"]])
        np.testing.assert_allclose(sizes[::2], sizes[1::2], rtol=0.05)

        searched, _ = study("search", "Toy", "--model", "walk", "--vary", "fault=bug,none,one class", code=1)
        assert [run["status"] for run in searched["runs"]] == ["failed", "finished", "finished"]
        best = max(searched["runs"][1:], key=lambda run: run["folds"][0]["validation_accuracy"])
        assert (searched["choices"][0]["variant"], searched["test"]) == (best["variant"], best["accuracy"])
