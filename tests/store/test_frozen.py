"""Runs that an earlier version exported. Never regenerate them to make this pass: users have such runs too."""

import numpy as np
import pytest

from capsmodel import registry, store
from capsmodel.execution import control
from capsmodel.store import archive
from tests.support import ROOT

FIXTURES = ROOT / "tests" / "fixtures"


@pytest.mark.parametrize("file", sorted(FIXTURES.glob("format-*/*.zip")), ids=lambda file: file.stem)
def test_a_frozen_run_opens_with_the_same_predictions(file):
    with file.open("rb") as content:
        run = archive.import_run(content)
    dataset, result = run.dataset(), run.result(0)
    assert control.state(run).status == "finished"
    assert result.train_accuracy == (result.predictions == dataset.targets)[run.folds[0].train].mean()
    if run.has_capsules:
        assert result.scores.std(axis=0).min() > 1e-3, "Scores that do not depend on the graph would prove nothing."
        np.testing.assert_allclose(run.model(0).capsules(dataset.graphs).lengths, result.scores, atol=1e-5)


def test_every_capsule_model_has_a_frozen_run_in_the_current_format():
    frozen = {file.stem for file in FIXTURES.glob(f"format-{store.FORMAT}/*.zip")}
    models = [method for method in registry.BUILT_IN.values() if method.has_capsules]
    assert frozen >= {f"{method.name}-{preset}" for method in models for preset in method.presets}
