"""Folds on a Dask cluster, with no shared disk.

A Dask task starts a child like the local ones and relays its messages through two queues on the scheduler. So a fold
has a process, and with it torch's random state, to itself, however many threads the Dask worker has.
"""

import threading
import time
from contextlib import closing, suppress
from queue import Empty, SimpleQueue

from distributed import Client, KilledWorker, Queue, get_worker

from capsmodel.execution.attempt import FoldProcess
from capsmodel.execution.executors import Deliver, Pool
from capsmodel.execution.processes import Message
from capsmodel.execution.scheduling import Capacity

_POLL_SECONDS = 0.1
_CONNECT_SECONDS = 10
_pool, _pool_lock = Pool(), threading.Lock()  # on a Dask worker


def relay(upward: str, order: Message) -> None:
    """The Dask task. If its Dask worker dies, Dask runs it again, and the new child fetches the last checkpoint."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    inbox: SimpleQueue[Message] = SimpleQueue()
    with closing(Queue(upward)) as up, closing(Queue()) as down:
        up.put(vars(Message("hello", {"queue": down.name})))
        with _pool_lock:
            child = _pool.start(order, lambda _, message: inbox.put(message))
        last = None
        try:
            while last is None and task.state == "executing":  # "cancelled" once nobody waits for it
                for letter in down.get(batch=True):
                    child.send(Message(**letter))
                with suppress(Empty):
                    message = inbox.get(timeout=_POLL_SECONDS)
                    up.put(vars(message))
                    last = message.kind if message.is_last else None
        finally:
            if last in ("finished", "stopped"):
                with _pool_lock:
                    _pool.release(child)
            else:
                child.close()


class Cluster:
    """An executor with a slot for each thread of the cluster."""

    def __init__(self, address: str) -> None:
        self.address = address
        self.threads = 0
        self._client: Client | None = None
        self._lock = threading.Lock()

    def client(self) -> Client:
        with self._lock:
            if self._client is None or self._client.status != "running":
                self._client = Client(self.address, timeout=_CONNECT_SECONDS, set_as_default=False)
            return self._client

    def capacity(self) -> Capacity:
        return Capacity(max(1, self.threads))  # the first fold connects, and counts them

    def start(self, order: Message, deliver: Deliver) -> FoldProcess:
        return RemoteFold(self, order, deliver)

    def release(self, line: FoldProcess) -> None:
        """The Dask worker keeps the child."""

    def close(self) -> None:
        if self._client:
            self._client.close()


class RemoteFold:
    """This end of a `relay`. A thread of its own does all that may wait for the network."""

    def __init__(self, cluster: Cluster, order: Message, deliver: Deliver) -> None:
        self.cluster, self.order, self.deliver = cluster, order, deliver
        self.outbox: SimpleQueue[Message] = SimpleQueue()
        self.closed = False
        threading.Thread(target=self._run, daemon=True).start()

    def send(self, message: Message) -> None:
        self.outbox.put(message)

    def close(self) -> None:
        self.closed = True

    def _run(self) -> None:
        try:
            self._exchange(self.cluster.client())
            return
        except KilledWorker:
            cause = "Several Dask workers died while fitting this fold, perhaps out of memory."
        except OSError:
            cause = f"The Dask scheduler at {self.cluster.address} cannot be reached."
        except Exception as error:  # whatever went wrong out there, it ends only this run
            cause = f"The Dask cluster at {self.cluster.address} failed: {type(error).__name__}: {error}"
        self.deliver(self, Message("failed", {"error": cause.splitlines()[0]}))

    def _exchange(self, client: Client) -> None:
        up, down = Queue(client=client), None
        future = client.submit(relay, up.name, self.order, pure=False)
        try:
            while not self.closed:
                self.cluster.threads = sum(client.nthreads().values())
                for message in (Message(**letter) for letter in up.get(batch=True)):
                    if message.kind == "hello":
                        down = Queue(message.facts["queue"], client)
                    else:
                        self.deliver(self, message)
                        self.closed |= message.is_last
                if future.status in ("error", "cancelled"):
                    future.result()  # raises the cause
                while down and not self.outbox.empty():
                    down.put(vars(self.outbox.get()))
                time.sleep(_POLL_SECONDS)
        finally:
            future.release()
            for used in filter(None, (up, down)):
                used.close()
