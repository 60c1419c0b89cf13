"""An estimator as one file: a zip of JSON and safetensors, so that opening it runs no code."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from capsmodel import registry
from capsmodel.arrays import pack, unpack
from capsmodel.atomic import write_atomically
from capsmodel.data import storage, targets
from capsmodel.data.readers.archive import Archive, open_archive
from capsmodel.data.splits import Fold
from capsmodel.errors import CapsError, InputError
from capsmodel.estimators.predictor import Member, Predictor
from capsmodel.evaluation.calibration import Calibration
from capsmodel.training.method import Weights
from capsmodel.training.trace import CapsuleLayer

FORMAT = 2
_MANIFEST, _DATASET, _RESULTS = "model.json", "dataset.safetensors", "results.safetensors"


def save(path: Path, predictor: Predictor, estimator: dict[str, Any]) -> None:
    """`estimator` is the JSON that `load` gives back with the predictor."""
    _, plugin = registry.lookup(predictor.method_name)
    calibration, layers = predictor.calibration, predictor.layers
    manifest = {
        "format": FORMAT,
        "method": predictor.method_name,
        "plugin_hash": plugin and plugin.hash,
        "settings": predictor.setting_values,
        "target": calibration.target.to_json(),
        "members": len(predictor.members),
        "layers": [(layer.name, layer.role, layer.channels) for layer in layers],
        "estimator": estimator,
    }
    results = {"scores": calibration.scores, "targets": calibration.targets}
    results |= {f"layer {number}": layer.values for number, layer in enumerate(layers)}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        zipped.writestr(_MANIFEST, json.dumps(manifest, indent=1))
        zipped.writestr(_DATASET, storage.to_bytes(predictor.dataset))
        zipped.writestr(_RESULTS, pack(results))
        for number, member in enumerate(predictor.members):
            zipped.writestr(f"weights-{number}.safetensors", pack(member.weights.tensors, member.weights.vocabulary))
            zipped.writestr(f"fold-{number}.safetensors", pack(vars(member.fold)))
    write_atomically(path, content.getvalue())


def load(path: Path) -> tuple[Predictor, dict[str, Any]]:
    try:
        with open_archive(path) as archive:
            if _MANIFEST not in archive.names:
                raise InputError("It is not a saved model.")
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["format"] > FORMAT:
                raise InputError("A newer version of CapsLens saved it. Upgrade to open it.")
            return _predictor(archive, manifest), dict(manifest["estimator"])
    except CapsError as error:
        raise InputError(f"The model in {path} cannot be loaded. {error}") from error
    except (LookupError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"The model in {path} cannot be loaded. It is damaged.") from error


def _predictor(archive: Archive, manifest: dict[str, Any]) -> Predictor:
    def content(name: str) -> bytes:
        with archive.open(name) as file:
            return file.read()

    def member(number: int) -> Member:
        tensors, vocabulary = unpack(content(f"weights-{number}.safetensors"), "A model's weights")
        return Member(Weights(tensors, vocabulary), Fold(**unpack(content(f"fold-{number}.safetensors"), "A fold")[0]))

    _, plugin = registry.lookup(manifest["method"])
    if (plugin and plugin.hash) != manifest["plugin_hash"]:
        raise InputError(f"The plugin that defines {manifest['method']} was edited after the model was trained.")
    dataset, (results, _) = storage.from_bytes(content(_DATASET)), unpack(content(_RESULTS), "Its results")
    layers = enumerate(manifest["layers"])
    predictor = Predictor(
        manifest["method"],
        manifest["settings"],
        dataset,
        tuple(map(member, range(manifest["members"]))),
        Calibration(targets.from_json(manifest["target"]), results["scores"], results["targets"]),
        tuple(CapsuleLayer(name, role, tuple(names), results[f"layer {k}"]) for k, (name, role, names) in layers),
    )
    if not predictor.models or not np.isin(predictor.training_graphs, np.arange(len(dataset))).all():
        raise ValueError("The parts of the model do not fit together.")
    return predictor
