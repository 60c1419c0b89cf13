"""Steps on a Dask cluster, with no shared disk.

A step and its data are one Dask task, its files are that task's result, and releasing its future cancels it. Its
progress and latest checkpoint are two variables on the scheduler, so a task that Dask starts again goes on from there.
"""

import threading
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple

from distributed import Client, KilledWorker, Variable, get_worker

from capsmodel.errors import CapsError
from capsmodel.execution.pool import POLL_SECONDS, Pool, StepError
from capsmodel.execution.scheduling import Capacity
from capsmodel.execution.steps import Files, Order, Step
from capsmodel.training.task import Epoch, Stopped, Task

_ANSWER_SECONDS = 10
_pool = Pool()  # on a Dask worker, whose threads would otherwise share torch's random state


class DaskTask(Task):
    """What a step on a Dask worker knows of the world."""

    def __init__(self, report: Variable, checkpoint: Variable) -> None:
        worker = get_worker()
        self.scheduled = worker.state.tasks[worker.get_current_task()]
        self.report, self.checkpoint = report, checkpoint
        self.latest = report.get(_ANSWER_SECONDS)

    def progress(self, done: float, history: Sequence[Epoch] = ()) -> None:
        self._publish(done=done, history=[astuple(epoch) for epoch in history])

    def should_stop(self) -> bool:
        return self.scheduled.state != "executing"  # "cancelled" once nobody waits for it

    def save_checkpoint(self, content: bytes) -> None:
        self.checkpoint.set(content)
        self._publish(checkpoint=uuid.uuid4().hex)

    def load_checkpoint(self) -> bytes | None:
        return self.checkpoint.get(_ANSWER_SECONDS)

    def _publish(self, **news: object) -> None:
        self.latest |= {"version": uuid.uuid4().hex, **news}
        self.report.set(self.latest)


def run_step(step: Step, order: Order, files: Files, report: Variable, checkpoint: Variable) -> Files:
    """The function that Dask is given."""
    task = DaskTask(report, checkpoint)
    try:
        return _pool.run(step, order, files, task)
    finally:
        if task.should_stop():  # whoever made the variables is gone, or has deleted them before the last write
            report.delete()
            checkpoint.delete()


class Cluster:
    """An executor with a slot for each thread of the cluster."""

    def __init__(self, address: str) -> None:
        self.address = address
        self._threads = 0
        self._client: Client | None = None
        self._lock = threading.Lock()

    def capacity(self) -> Capacity:
        return Capacity(max(1, self._threads))  # the first step connects, and counts them

    def run(self, step: Step, order: Order, files: Files, task: Task) -> Files:
        try:
            return self._submit(self._connect(), step, order, files, task)
        except (CapsError, Stopped):
            raise
        except KilledWorker:
            cause = "Several Dask workers died while fitting this fold, perhaps out of memory."
        except OSError:
            cause = f"The Dask scheduler at {self.address} cannot be reached."
        except Exception as error:  # whatever went wrong out there, it ends only this run
            cause = f"The Dask cluster at {self.address} failed: {type(error).__name__}: {error}"
        raise StepError(cause.splitlines()[0])

    def _connect(self) -> Client:
        with self._lock:
            if self._client is None or self._client.status != "running":
                self._client = Client(self.address, timeout=_ANSWER_SECONDS, set_as_default=False)
            return self._client

    def _submit(self, client: Client, step: Step, order: Order, files: Files, task: Task) -> Files:
        report, checkpoint = Variable(client=client), Variable(client=client)
        seen = {"version": None, "done": 0.0, "history": (), "checkpoint": None}
        checkpoint.set(task.load_checkpoint())
        report.set(seen)
        future = client.submit(run_step, step, order, files, report, checkpoint, pure=False)
        try:
            while not future.done():
                task.stop_if_asked()
                self._threads = sum(client.nthreads().values())
                if (latest := report.get(_ANSWER_SECONDS))["version"] != seen["version"]:
                    if latest["checkpoint"] != seen["checkpoint"]:
                        task.save_checkpoint(checkpoint.get(_ANSWER_SECONDS))
                    task.progress(latest["done"], [Epoch(*epoch) for epoch in latest["history"]])
                    seen = latest
                with suppress(TimeoutError):
                    future.exception(timeout=POLL_SECONDS)  # waits, and fetches no result
            return future.result()
        finally:
            future.release()
            report.delete()
            checkpoint.delete()

    def close(self) -> None:
        if self._client:
            self._client.close()
