"""A method for testing the machinery: it needs no torch, checkpoints at every step, and fails on request."""

import os
import signal
import time
from pathlib import Path
from typing import Literal

import numpy as np

from capsmodel.arrays import pack, unpack
from capsmodel.training.method import Cost, Fit, Method
from capsmodel.training.settings import Settings
from capsmodel.training.task import Epoch


class WalkSettings(Settings):
    epochs: int = 2
    pause: float = 0.0
    ballast: int = 0  # bytes that make a checkpoint slow to write
    forecast: float = 0.1
    gate: str = ""  # a file; until it exists, each fold waits after its first checkpoint
    hurry: str = ""  # a file; once it exists, there are no more pauses or checkpoints
    fault: Literal["none", "bug", "memory", "killed", "deaf", "shape", "one class"] = "none"


class Walk:
    @staticmethod
    def prepare(dataset, settings, task):
        return {"sizes": np.array([graph.num_nodes for graph in dataset.graphs])}

    @staticmethod
    def fit(job):
        settings, task = job.settings, job.task
        print("Output must not reach the worker's pipe.", flush=True)
        cause(settings.fault)
        scores, first = np.outer(job.prepared["sizes"], np.ones(len(job.dataset.class_names))), 0
        if checkpoint := task.load_checkpoint():
            arrays, first = unpack(checkpoint, "The checkpoint")
            scores = arrays["scores"]
        history = [Epoch(1 / epoch, 0.5, 2 / epoch, 0.5) for epoch in range(1, settings.epochs + 1)]
        for epoch in range(first, settings.epochs):
            scores = scores + np.random.default_rng([job.seed, epoch]).normal(size=scores.shape)
            if settings.hurry and Path(settings.hurry).exists():
                continue
            task.save_checkpoint(pack({"scores": scores, "ballast": np.zeros(settings.ballast, np.uint8)}, epoch + 1))
            while True:
                task.progress((epoch + 1) / settings.epochs, history[: epoch + 1])
                task.stop_if_asked()
                time.sleep(settings.pause)
                if not settings.gate or Path(settings.gate).exists():
                    break
                time.sleep(0.05)
        scores = {"shape": scores[1:], "one class": 0 * scores}.get(settings.fault, scores)
        return Fit(scores, tuple(history), chosen={"resumed at": first, "process": os.getpid()})


def cause(fault):
    if fault == "bug":
        raise ZeroDivisionError("a mistake in the plugin")
    if fault == "memory":
        np.empty(2**60, np.uint8)
    if fault == "killed":
        os.kill(os.getpid(), signal.SIGKILL)  # what the system does when memory runs out
    if fault == "deaf":
        time.sleep(3600)


def cost(data, settings):
    return Cost(settings.forecast, 0, warning="This walk takes hours." if settings.forecast > 3600 else None)


METHODS = [Method("walk", "Random walk", "network", "Adds noise.", WalkSettings, Walk, cost)]
