"""Where folds are fitted: in child processes on this machine. `cluster` offers the same on Dask."""

from collections.abc import Callable
from contextlib import suppress
from typing import Protocol, TypeAlias

import psutil

from capsmodel.execution import scheduling
from capsmodel.execution.attempt import FoldProcess
from capsmodel.execution.processes import Child, Message
from capsmodel.execution.scheduling import Capacity

Deliver: TypeAlias = Callable[[FoldProcess, Message], None]


class Executor(Protocol):
    def capacity(self) -> Capacity: ...

    def start(self, order: Message, deliver: Deliver) -> FoldProcess:
        """Begin a fold. Its messages go to `deliver`, on another thread, and end with one that `is_last`."""

    def release(self, line: FoldProcess) -> None:
        """The fold has ended well, so its process can take another."""

    def close(self) -> None: ...


class Pool:
    """Children live from fold to fold, so that each imports torch once."""

    def __init__(self) -> None:
        self.children: dict[Child, set[str]] = {}  # with the methods that each has imported
        self.idle: list[Child] = []

    def capacity(self) -> Capacity:
        held = 0
        for child in list(self.children):
            with suppress(psutil.Error):
                held += psutil.Process(child.process.pid).memory_info().rss if child.alive else 0
        return scheduling.local_capacity(held)

    def start(self, order: Message, deliver: Deliver) -> Child:
        self.children = {child: methods for child, methods in self.children.items() if child.alive}
        self.idle = [child for child in self.idle if child.alive]
        code, method = f"{order.facts['code']} {order.facts['plugin']}", order.facts["method"]
        if fitting := [child for child in self.idle if child.code == code]:
            child = max(reversed(fitting), key=lambda child: method in self.children[child])
            self.idle.remove(child)
        else:
            if self.idle:
                self.idle.pop(0).close()
            child = Child(code)
        self.children.setdefault(child, set()).add(method)
        child.receive = lambda message: deliver(child, message)
        child.send(order)
        return child

    def release(self, line: FoldProcess) -> None:
        self.idle += [child for child in self.children if child is line]

    def close(self) -> None:
        for child in self.children:
            child.close()
