"""The training loop of every network."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass, field
from typing import Any, Protocol, Self, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from capsmodel.arrays import Array, Arrays, pack, unpack
from capsmodel.errors import CapsError
from capsmodel.training import balance
from capsmodel.training.method import Fit, Job
from capsmodel.training.optimiser import FlatAdamW
from capsmodel.training.task import Epoch

CHECKPOINT_SECONDS = 5.0


class Batch(Protocol):
    def to(self, device: torch.device, /) -> Self: ...


Collate: TypeAlias = Callable[[Array], Batch]  # graph indices to a batch


class Classifier(nn.Module):
    """A network whose `forward` gives logits. Capsule networks override both methods."""

    def scores(self, batch: Any) -> Tensor:
        """(B, K) class scores."""
        return self(batch).softmax(dim=1)

    def losses(self, batch: Any, targets: Tensor) -> tuple[Tensor, Tensor]:
        """Each graph's loss (B,), and its class scores (B, K)."""
        logits = self(batch)
        return nn.functional.cross_entropy(logits, targets, reduction="none"), logits.detach().softmax(dim=1)


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def tensors_of(network: nn.Module) -> Arrays:
    """A copy of the weights and buffers."""
    return {name: tensor.detach().cpu().numpy().copy() for name, tensor in network.state_dict().items()}


def load_tensors(network: nn.Module, tensors: Arrays) -> None:
    network.load_state_dict({name: torch.tensor(array) for name, array in tensors.items()})


def chunks(indices: Array, size: int) -> Iterator[Array]:
    """Batches of at most `size` that differ in length by one at most, so that none is a noisy leftover."""
    return iter(np.array_split(indices, math.ceil(len(indices) / size)))


@dataclass
class _Record:
    """What training has achieved so far."""

    history: list[Epoch] = field(default_factory=list)
    best: Arrays = field(default_factory=dict)
    best_epoch: int = 0
    best_rank: tuple[float, float] = (-math.inf, 0.0)
    seconds: float = 0.0


class Trainer:
    """Trains one network on one fold.

    Each epoch reseeds every random source from the job's seed and its own number, and the step size is a function
    of the epoch. So weights, optimiser and record are all that an exact resume needs.
    """

    def __init__(self, job: Job[Any], build: Callable[[], Classifier], collate: Collate) -> None:
        self.job, self.collate, self.device = job, collate, best_device()
        torch.manual_seed(job.seed)
        self.network = build().to(self.device)
        self.optimiser = FlatAdamW(self.network, job.settings.weight_decay)
        classes = len(job.dataset.class_names)
        training_targets = job.dataset.targets[job.fold.train]
        self.rare = balance.rare_class(training_targets) if classes == 2 else None
        self.class_weights = balance.class_weights(training_targets, classes).astype(np.float32)
        self.record, self.resumed_seconds = _Record(), 0.0

    def run(self) -> Fit:
        """Train, and score every graph of the dataset."""
        history = self.train()
        return Fit(
            scores=self._score_everything(),
            history=history,
            chosen={"epoch": self.record.best_epoch + 1},
            parameters=sum(parameter.numel() for parameter in self.network.parameters()),
            resumed_seconds=self.resumed_seconds,
        )

    def train(self) -> tuple[Epoch, ...]:
        """Go through the remaining epochs, and leave the chosen one's weights in `network`."""
        settings, task, record = self.job.settings, self.job.task, self.record
        if (checkpoint := task.load_checkpoint()) is not None:
            self._restore(checkpoint)
        started, saved = time.thread_time(), time.monotonic()
        for epoch in range(len(record.history), settings.epochs):
            self._finish_epoch(epoch, *self.train_epoch(epoch))
            record.seconds = self.resumed_seconds + time.thread_time() - started
            task.progress((epoch + 1) / settings.epochs, record.history)
            if time.monotonic() - saved >= CHECKPOINT_SECONDS or task.should_stop():
                task.save_checkpoint(self._checkpoint())
                saved = time.monotonic()
        load_tensors(self.network, record.best)
        return tuple(record.history)

    def train_epoch(self, epoch: int) -> tuple[float, float]:
        """One pass over the training graphs. Returns their mean loss and accuracy."""
        settings = self.job.settings
        random = np.random.default_rng([self.job.seed, epoch])
        torch.manual_seed(int(random.integers(2**62)))
        order = random.permutation(self.job.fold.train)
        self.network.train()
        total, seen, scores = 0.0, 0, []
        for indices in chunks(order, settings.batch_size):
            loss, batch_scores = self._loss(indices)
            self.optimiser.descend(loss, settings.rate_at(epoch + seen / len(order)))
            total, seen = total + loss.item() * len(indices), seen + len(indices)
            scores.append(batch_scores.detach())
        return total / seen, self._accuracy(torch.cat(scores).cpu().numpy(), order)

    def _loss(self, indices: Array) -> tuple[Tensor, Tensor]:
        self.job.task.stop_if_asked()
        targets = self.job.dataset.targets[indices]
        losses, scores = self.network.losses(
            self.collate(indices).to(self.device), torch.from_numpy(targets).to(self.device)
        )
        weights = torch.from_numpy(self.class_weights[targets] / len(indices)).to(self.device)
        return losses @ weights, scores

    def _accuracy(self, scores: Array, indices: Array) -> float:
        return float((scores.argmax(axis=1) == self.job.dataset.targets[indices]).mean())

    @torch.no_grad()
    def _finish_epoch(self, epoch: int, train_loss: float, train_accuracy: float) -> None:
        settings, validation, record = self.job.settings, self.job.fold.validation, self.record
        self.network.eval()
        results = [self._loss(indices) for indices in chunks(validation, settings.batch_size)]
        loss = sum(mean.item() * len(scores) for mean, scores in results) / len(validation)
        if not math.isfinite(train_loss + loss):
            raise CapsError(f"The loss became NaN in epoch {epoch + 1}. Try a lower learning rate.")
        scores = torch.cat([scores for _, scores in results]).cpu().numpy()
        record.history.append(Epoch(train_loss, train_accuracy, loss, self._accuracy(scores, validation)))
        rank = (balance.selection_score(scores, self.job.dataset.targets[validation], self.rare), -loss)
        if epoch + 1 >= settings.select_from * settings.epochs and rank > record.best_rank:
            record.best, record.best_epoch, record.best_rank = tensors_of(self.network), epoch, rank

    @torch.no_grad()
    def _score_everything(self) -> Array:
        self.network.eval()
        batches = chunks(np.arange(len(self.job.dataset)), self.job.settings.batch_size)
        scores = [self.network.scores(self.collate(indices).to(self.device)) for indices in batches]
        return torch.cat(scores).cpu().numpy()

    def _checkpoint(self) -> bytes:
        record = self.record
        arrays = {f"network/{name}": array for name, array in tensors_of(self.network).items()}
        arrays |= {f"best/{name}": array for name, array in record.best.items()}
        arrays |= {f"optimiser/{name}": tensor.cpu().numpy() for name, tensor in self.optimiser.state.items()}
        header = {
            "history": [astuple(epoch) for epoch in record.history],
            "best_epoch": record.best_epoch,
            "best_rank": record.best_rank,
            "seconds": record.seconds,
        }
        return pack(arrays, header)

    def _restore(self, checkpoint: bytes) -> None:
        arrays, header = unpack(checkpoint, "The checkpoint")

        def under(prefix: str) -> Arrays:
            return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

        load_tensors(self.network, under("network/"))
        for name, array in under("optimiser/").items():
            self.optimiser.state[name].copy_(torch.tensor(array))
        record = self.record
        record.history = [Epoch(*epoch) for epoch in header["history"]]
        record.best, record.best_epoch = under("best/"), header["best_epoch"]
        record.best_rank, record.seconds = tuple(header["best_rank"]), header["seconds"]
        self.resumed_seconds = record.seconds
