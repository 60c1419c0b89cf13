"""No test has a card: torch's answers about one are stood in for."""

import pytest
import torch

from capsmodel.errors import InputError
from capsmodel.execution import control
from capsmodel.training import device
from tests.support import toy_dataset


@pytest.fixture(autouse=True)
def no_card(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(device, "_card_fault", device._card_fault.__wrapped__)


def test_without_a_card_auto_takes_the_cpu_and_cuda_is_refused_before_it_is_queued(workspace):
    assert device.place("auto") == device.place("cpu") == device.Placement(torch.device("cpu"), "cpu", None)
    with pytest.raises(InputError, match="no CUDA card"):
        control.submit(toy_dataset(), "capsgnn", device="cuda")
    assert not list(workspace.glob("runs/*"))


def test_a_card_that_torch_cannot_run_on_is_passed_over_with_the_reason(monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nCompile with ...")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)
    placed = device.place("auto")
    assert (placed.name, "no kernel image is available)" in placed.note) == ("cpu", True)
    assert device.place("cpu").note is None
    with pytest.raises(InputError, match="no kernel image"):
        device.place("cuda")
