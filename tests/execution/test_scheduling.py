from dataclasses import fields

import pytest

from capsmodel.errors import InputError
from capsmodel.execution import scheduling
from capsmodel.execution.queue import QueuedFold
from capsmodel.execution.scheduling import Capacity

GIB = 2**30


def queued(number, run, seconds=60, memory=0, prepare_seconds=0):
    given = {"id": number, "run": run, "seconds": seconds, "memory": memory, "prepare_seconds": prepare_seconds}
    return QueuedFold(**dict.fromkeys(field.name for field in fields(QueuedFold)) | given | {"preparation": run})


def choose(waiting, running=(), served=None, capacity=None, prepared=False):
    chosen = scheduling.choose(waiting, running, served or {}, capacity or Capacity(2), lambda _: prepared)
    return chosen and chosen.run


def test_the_first_fold_of_the_oldest_run_starts_first_and_then_the_short_runs():
    long, short = queued(1, "long"), queued(11, "short", seconds=1)
    assert choose([short, long]) == "long"
    assert choose([short, long], [long], {"long": 60, "short": 9}) == "short"


def test_one_short_fold_may_join_long_ones_that_hold_every_slot():
    long, short, spare = queued(1, "long"), queued(11, "short", seconds=1), Capacity(2, spare=True)
    assert choose([long, short], [long, long], capacity=spare) == "short"
    assert choose([long], [long, long], capacity=spare) is None
    assert choose([short], [long, short], capacity=spare) is None
    assert choose([short], [long, long]) is None


def test_folds_wait_for_memory_but_one_always_runs():
    large, medium, short = queued(1, "large", memory=5 * GIB), queued(2, "medium", memory=GIB), queued(3, "short", 1)
    capacity = Capacity(4, memory=8 * GIB)
    assert choose([large, medium], [large], capacity=capacity) is None
    assert choose([large, medium, short], [large], capacity=capacity) == "short"
    assert choose([large], capacity=Capacity(4, memory=GIB)) == "large"


def test_a_slow_preparation_is_done_by_one_fold_while_other_runs_go_ahead():
    patches, other = queued(1, "patches", prepare_seconds=30), queued(11, "other")
    assert choose([patches, other], [patches]) == "other"
    assert choose([patches, other], [patches], prepared=True) == "patches"


def test_the_environment_caps_the_processes(monkeypatch):
    monkeypatch.setenv("CAPSMODEL_PROCESSES", "3")
    assert (scheduling.local_capacity(0).slots, scheduling.local_capacity(0).spare) == (3, False)
    monkeypatch.setenv("CAPSMODEL_PROCESSES", "many")
    with pytest.raises(InputError, match="CAPSMODEL_PROCESSES"):
        scheduling.local_slots()


def test_folds_on_a_card_wait_for_its_memory_and_others_do_not():
    network, kernel, capacity = (
        queued(1, "network", memory=GIB),
        queued(2, "kernel", memory=GIB),
        Capacity(16, card=4 * GIB),
    )

    def starts(waiting, running):
        return scheduling.choose([waiting], running, {}, capacity, lambda _: True, lambda each: each is network)

    assert starts(network, [network, kernel]) and starts(kernel, [network] * 3)
    assert not starts(network, [network] * 2)


@pytest.mark.parametrize(("script", "expected"), [("echo 8192; echo 4096", 4 * GIB), ("echo '[N/A]'", float("inf"))])
def test_the_driver_says_how_much_of_the_card_is_free(tmp_path, monkeypatch, script, expected):
    (program := tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert scheduling.card_bytes.__wrapped__() == expected
