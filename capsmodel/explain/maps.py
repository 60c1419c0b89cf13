"""Two-dimensional maps of a fold's capsule channels: PCA at once, and t-SNE when a background thread has made it."""

import hashlib
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from capsmodel.arrays import Array, pack, unpack
from capsmodel.atomic import write_atomically
from capsmodel.errors import CapsError
from capsmodel.explain.tsne import principal_plane, tsne
from capsmodel.training.trace import CapsuleLayer

MOST_POINTS = 5000
_BACKLOG = 100  # maps that may wait; older wishes than these are dropped


@dataclass(frozen=True, eq=False)
class Channel:
    """One vector a graph."""

    name: str
    role: str  # its layer's, or "joined"
    index: int  # within its layer
    vectors: Array  # (B, d)


def channels_of(layers: Sequence[CapsuleLayer]) -> dict[str, Channel]:
    """By name: the output capsules joined, each of them, each voting channel, then other representations."""
    found = []
    for layer in sorted(layers, key=lambda layer: ("class", "voting", "view").index(layer.role)):
        if layer.role == "class":
            found.append(Channel(f"All {layer.name.lower()}", "joined", 0, layer.values.reshape(len(layer.values), -1)))
        for index, name in enumerate(layer.channels):
            title = f"{layer.name.removesuffix('s')}: {name}" if layer.role == "class" else name
            found.append(Channel(title, layer.role, index, layer.values[:, index]))
    return {channel.name: channel for channel in found}


def sample(indices: Array, most: int = MOST_POINTS) -> Array:
    """At most `most` of the indices, in order, and the same ones every time."""
    if len(indices) <= most:
        return indices
    return np.sort(np.random.default_rng(0).choice(indices, most, replace=False))


@dataclass(frozen=True, eq=False)
class Map:
    vectors: Array  # (n, d)
    points: Array  # (n, 2)
    is_tsne: bool

    def place(self, vector: Array) -> Array:
        """Where a new graph lands: at the median of its five nearest neighbours in capsule space."""
        neighbours = np.linalg.norm(self.vectors - vector, axis=1).argsort(kind="stable")[:5]
        return np.median(self.points[neighbours], axis=0)


class Atlas:
    """Hands out maps without ever waiting for one. The latest wishes are served first, and results kept in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock, self._threads = folder, threading.Lock(), 0
        self._wanted: dict[Path, tuple[Array, float]] = {}
        self._started: set[Path] = set()  # a map that failed stays here, and so stays a PCA

    def maps(self, channels: Sequence[Array], perplexity: float) -> list[Map]:
        """A map of each (n, d) array. Those that are still a PCA are being made, the first first."""
        return [self._map(vectors, perplexity) for vectors in reversed(channels)][::-1]

    @property
    def busy(self) -> bool:
        return self._threads > 0

    def _map(self, vectors: Array, perplexity: float) -> Map:
        content = np.ascontiguousarray(vectors)
        name = hashlib.sha256(f"{content.shape} {float(perplexity)}".encode() + content.tobytes()).hexdigest()[:32]
        path = self._folder / f"{name}.safetensors"
        with suppress(OSError, CapsError):
            return Map(vectors, unpack(path.read_bytes(), "A map")[0]["points"], is_tsne=True)
        with self._lock:
            if path not in self._started:
                self._wanted.pop(path, None)
                self._wanted[path] = vectors, perplexity
                self._wanted = dict(list(self._wanted.items())[-_BACKLOG:])
                if self._threads < max(1, (os.cpu_count() or 1) // 2):
                    self._threads += 1
                    threading.Thread(target=self._work, daemon=True).start()
        return Map(vectors, principal_plane(vectors), is_tsne=False)

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._wanted:
                    self._threads -= 1
                    return
                path, wish = self._wanted.popitem()
                self._started.add(path)
            with suppress(OSError, MemoryError, ValueError):
                write_atomically(path, pack({"points": tsne(*wish)}))
                self._started.discard(path)
