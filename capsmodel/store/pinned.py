"""A dataset as it was when a run was trained on it, whatever has taken its name since."""

import re

from capsmodel.data import storage
from capsmodel.data.dataset import Dataset
from capsmodel.errors import InputError
from capsmodel.store import catalogue, datasets, paths


def load(name: str, content_hash: str | None = None) -> Dataset:
    """The dataset of that name. With the start of a hash, that very content: a run's copy, or the catalogue's."""
    if content_hash is None:
        return catalogue.load(name)
    if not re.fullmatch("[0-9a-f]{6,32}", content_hash):
        raise InputError(f"A dataset's hash is 6 to 32 digits and letters a to f. Got {content_hash!r}.")
    copy = next(paths.datasets().glob(f"{content_hash}*.safetensors"), None)
    dataset = datasets.load(copy.stem) if copy else catalogue.load(name)
    if not storage.digest(dataset).startswith(content_hash):
        raise InputError(
            f"{dataset.name} is no longer the data with hash {content_hash}, and no run here has a copy of that. "
            "Import such a run, or leave out --dataset-hash to train on the present data."
        )
    if dataset.name.casefold() != name.strip().casefold():
        raise InputError(f"The hash {content_hash} is that of {dataset.name}, not of {name}.")
    return dataset
