"""A child of a pool: runs one step after another, and passes on what each tells its task."""

import gc
import os
import threading
import time
import traceback
from collections.abc import Sequence
from dataclasses import astuple
from queue import SimpleQueue
from typing import IO

from capsmodel import plugins
from capsmodel.errors import CapsError
from capsmodel.execution import steps
from capsmodel.execution.messages import CHECKPOINT, Message, read_messages
from capsmodel.training.task import Epoch, Stopped, Task

_REPORT_SECONDS = 0.3


class PipedTask(Task):
    def __init__(self, start: Message, outgoing: IO[bytes]) -> None:
        self.start, self.outgoing = start, outgoing
        self.stop, self.reported = False, 0.0

    def run(self) -> Message:
        step: steps.Step = getattr(steps, self.start.facts["step"])
        try:
            return Message("finished", files=step(steps.Order(**self.start.facts["order"]), self.start.files, self))
        except Stopped:
            return Message("stopped")
        except (Exception, SystemExit) as error:
            return Message("failed", describe(error))

    def progress(self, done: float, history: Sequence[Epoch] = ()) -> None:
        if time.monotonic() - self.reported >= _REPORT_SECONDS:
            curves = [[round(float(value), 5) for value in astuple(epoch)] for epoch in history]
            Message("progress", {"done": min(1.0, max(0.0, float(done))), "history": curves}).write(self.outgoing)
            self.reported = time.monotonic()

    def should_stop(self) -> bool:
        return self.stop

    def save_checkpoint(self, content: bytes) -> None:
        Message("checkpoint", files={CHECKPOINT: content}).write(self.outgoing)

    def load_checkpoint(self) -> bytes | None:
        return self.start.files.get(CHECKPOINT)


def describe(error: BaseException) -> dict[str, str | None]:
    """An error as one line, with a traceback where the line cannot name the cause."""
    if isinstance(error, CapsError):
        return {"cause": str(error), "details": plugins.own_traceback(error.__cause__)}
    # Torch's CPU allocator raises a plain RuntimeError.
    if isinstance(error, MemoryError) or any(sign in str(error) for sign in ("DefaultCPUAllocator", "out of memory")):
        return {"cause": "The fold ran out of memory. Try a smaller batch size or model."}
    own = plugins.own_traceback(error)
    cause = f"{type(error).__name__}: {error}".splitlines()[0]
    return {
        "cause": f"The plugin raised {cause}" if own else cause,
        "details": own or "".join(traceback.format_exception(error)),
    }


def _listen(incoming: IO[bytes], outgoing: IO[bytes], tasks: SimpleQueue[PipedTask]) -> None:
    try:
        for message in read_messages(incoming):
            if message.kind == "start":
                tasks.put(latest := PipedTask(message, outgoing))
            else:
                latest.stop = True
    finally:
        os._exit(0)  # the parent is gone, and nobody would keep the result


def main() -> None:
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever a method reads or prints stays out of the messages.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    gc.set_threshold(20_000)  # at the usual 700, collections take a sixth of the time that importing torch does
    tasks: SimpleQueue[PipedTask] = SimpleQueue()
    threading.Thread(target=_listen, args=[incoming, outgoing, tasks], daemon=True).start()
    try:
        while True:
            tasks.get().run().write(outgoing)
    except BrokenPipeError:
        os._exit(0)


if __name__ == "__main__":
    main()
