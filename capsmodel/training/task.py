"""All that a running `prepare` or `train` knows of the world around it."""

from collections.abc import Sequence
from dataclasses import dataclass


class Stopped(Exception):  # noqa: N818 - a request that was honoured, not an error
    """The task was asked to stop, and did."""


@dataclass(frozen=True)
class Epoch:
    """One point of the learning curves. Scores are on the target's `curve_metric`: for classes, accuracy."""

    train_loss: float
    train_score: float
    validation_loss: float
    validation_score: float

    @property
    def train_accuracy(self) -> float:
        return self.train_score

    @property
    def validation_accuracy(self) -> float:
        return self.validation_score


class Task:
    """Reports to nobody, keeps nothing and never stops. Executors override all but `stop_if_asked`."""

    def progress(self, done: float, history: Sequence[Epoch] = ()) -> None:
        """Report the share of the work that is done, from 0 to 1, and every epoch so far."""

    def should_stop(self) -> bool:
        """Called once a batch, so it must be cheap."""
        return False

    def save_checkpoint(self, content: bytes) -> None:
        """Keep `content` in place of the previous checkpoint."""

    def load_checkpoint(self) -> bytes | None:
        """The last checkpoint that an earlier attempt at this task saved."""
        return None

    def stop_if_asked(self) -> None:
        if self.should_stop():
            raise Stopped
