"""The training loop of every network."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import astuple, dataclass, field
from typing import Any, Protocol, Self, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from capsmodel.arrays import Array, Arrays, pack, unpack
from capsmodel.errors import CapsError
from capsmodel.training.device import place
from capsmodel.training.heads import Head, head_for, head_of
from capsmodel.training.job import Fit, Job, Trained, Weights
from capsmodel.training.optimiser import FlatAdamW
from capsmodel.training.task import Epoch

CHECKPOINT_SECONDS = 5.0


class Batch(Protocol):
    def to(self, device: torch.device, /) -> Self: ...


Collate: TypeAlias = Callable[[Array], Batch]  # graph indices to a batch


class Classifier(nn.Module):
    """A network whose `forward` gives the outputs that a head takes. Capsule networks override both methods."""

    target_head = Head()  # `Trainer` and `restore` set it
    progress = 1.0  # the share of training that is done, for a loss that is phased in

    def scores(self, batch: Any) -> Tensor:
        """(B, K)."""
        return self.target_head.scores(self(batch))

    def losses(self, batch: Any, targets: Tensor) -> tuple[Tensor, Tensor]:
        """Each graph's loss (B,), and its scores (B, K)."""
        outputs = self(batch)
        return self.target_head.losses(outputs, targets), self.target_head.scores(outputs.detach())


def tensors_of(network: nn.Module) -> Arrays:
    """A copy of the weights and buffers."""
    return {name: tensor.detach().cpu().numpy().copy() for name, tensor in network.state_dict().items()}


def load_tensors(network: nn.Module, tensors: Arrays) -> None:
    network.load_state_dict({name: torch.tensor(array) for name, array in tensors.items()})


def restore(network: Classifier, weights: Weights) -> None:
    """Make a freshly built network the one that `Trainer.finish` stored, ready to answer."""
    load_tensors(network, weights.tensors)
    network.target_head = head_of(weights.vocabulary)
    network.eval()


@torch.no_grad()
def scores_of(network: Classifier, batches: Iterable[Any]) -> Array:
    return torch.cat([network.scores(batch) for batch in batches]).cpu().numpy()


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

    Each epoch reseeds every random source from the job's seed and its own number, and the learning rate is a function
    of the epoch. So weights, optimiser and record are all that an exact resume needs.
    """

    def __init__(self, job: Job[Any], build: Callable[[], Classifier], collate: Collate) -> None:
        self.job, self.collate, self.device = job, collate, place(job.device).device
        torch.manual_seed(job.seed)
        self.network = build().to(self.device)
        self.optimiser = FlatAdamW(self.network, job.settings.weight_decay)
        self.network.target_head = head_for(job.target, job.training_targets)
        targets = job.dataset.targets
        self.targets = targets.astype(np.float32) if targets.dtype.kind == "f" else targets
        self.weights = np.zeros(len(targets), np.float32)
        for part in (job.fold.train, job.fold.validation):
            self.weights[part] = job.target.weights(targets[part])
        self.record, self.resumed_seconds = _Record(), 0.0

    def run(self) -> Fit:
        """Train, and score every graph of the dataset: all that a plugin's `fit(job)` has to do."""
        trained = self.finish({})
        batches = chunks(np.arange(len(self.job.dataset)), self.job.settings.batch_size)
        scores = scores_of(self.network.eval(), (self.collate(indices).to(self.device) for indices in batches))
        return Fit(scores, trained.history, trained.chosen, trained.tried, trained.parameters, trained.resumed_seconds)

    def finish(self, vocabulary: Mapping[str, Any]) -> Trained:
        """Train, and give the chosen weights with `vocabulary`, the JSON that the network is built from again."""
        history = self.train()
        return Trained(
            Weights(tensors_of(self.network), {**vocabulary, "head": self.network.target_head.to_json()}),
            history=history,
            chosen={"epoch": self.record.best_epoch + 1},
            parameters=sum(parameter.numel() for parameter in self.network.parameters()),
            resumed_seconds=self.resumed_seconds,
        )

    def train(self) -> tuple[Epoch, ...]:
        """Go through the remaining epochs, and leave the chosen one's weights in `network`.

        Without validation graphs, that is the last.
        """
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
        """One pass over the training graphs. Returns their mean loss and their score."""
        settings = self.job.settings
        random = np.random.default_rng([self.job.seed, epoch])
        torch.manual_seed(int(random.integers(2**62)))
        order = random.permutation(self.job.fold.train)
        self.network.train()
        self.network.progress = epoch / settings.epochs
        total, seen, scores = 0.0, 0, []
        for indices in chunks(order, settings.batch_size):
            loss, batch_scores = self._loss(indices)
            self.optimiser.descend(loss, settings.rate_at(epoch + seen / len(order)))
            total, seen = total + loss.item() * len(indices), seen + len(indices)
            scores.append(batch_scores.detach())
        return total / seen, self._score(torch.cat(scores).cpu().numpy(), order)

    def _loss(self, indices: Array) -> tuple[Tensor, Tensor]:
        self.job.task.stop_if_asked()
        targets = torch.from_numpy(self.targets[indices]).to(self.device)
        losses, scores = self.network.losses(self.collate(indices).to(self.device), targets)
        return losses @ torch.from_numpy(self.weights[indices] / len(indices)).to(self.device), scores

    def _score(self, scores: Array, indices: Array) -> float:
        return self.job.target.curve_metric.measure(scores, self.job.dataset.targets[indices])

    def _finish_epoch(self, epoch: int, train_loss: float, train_score: float) -> None:
        settings, record = self.job.settings, self.record
        loss, score, rank = self._validate() if len(self.job.fold.validation) else (math.nan, math.nan, (epoch, 0.0))
        if not math.isfinite(train_loss + rank[1]):
            raise CapsError(f"The loss became NaN in epoch {epoch + 1}. Try a lower learning rate.")
        record.history.append(Epoch(train_loss, train_score, loss, score))
        if epoch + 1 >= settings.select_from * settings.epochs and rank > record.best_rank:
            record.best, record.best_epoch, record.best_rank = tensors_of(self.network), epoch, rank

    @torch.no_grad()
    def _validate(self) -> tuple[float, float, tuple[float, float]]:
        """The loss, the curve's score, and what epochs are ranked by."""
        validation = self.job.fold.validation
        self.network.eval()
        results = [self._loss(indices) for indices in chunks(validation, self.job.settings.batch_size)]
        loss = sum(mean.item() * len(scores) for mean, scores in results) / len(validation)
        scores = torch.cat([scores for _, scores in results]).cpu().numpy()
        merit = self.job.target.merit(scores, self.job.dataset.targets[validation])
        return loss, self._score(scores, validation), (merit, -loss)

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
