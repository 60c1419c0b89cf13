"""The folds that every accuracy benchmark uses."""

import os
from pathlib import Path

from capsmodel.data.dataset import Dataset
from capsmodel.data.splits import Fold, read_splits, stratified_folds


def folds_of(dataset: Dataset, split_seed: int = 0) -> tuple[Fold, ...]:
    """The published folds in `$CAPSMODEL_DATASETS/splits` where there are some, else our own."""
    published = Path(os.environ.get("CAPSMODEL_DATASETS", ""), "splits", f"{dataset.name}.json")
    if published.exists():
        return read_splits(published.read_bytes(), dataset)
    return stratified_folds(dataset.targets, split_seed)
