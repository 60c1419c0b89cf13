"""Make the exported runs that every later version must open: `python -m scripts.freeze_runs`.

Run it when a method or a format is new. It never replaces a file: a frozen run that no longer opens is a bug.
"""

import os
import tempfile
from pathlib import Path
from typing import Any

from capsmodel import registry, store
from capsmodel.data import importing, readers
from capsmodel.data.dataset import Dataset
from capsmodel.execution import control
from capsmodel.store import archive

FOLDER = Path(__file__).parents[1] / "tests" / "fixtures" / f"format-{store.FORMAT}"
_SMALL = {"epochs": 6, "batch_size": 8, "layers": 2, "hidden": 8, "graph_capsules": 4, "filters": 4, "channels": 2}


def _molecules() -> Dataset:
    """Thirty small alcohols and amines, with atom details and bond types, so that every input is pinned."""
    groups = {"alcohol": "O", "amine": "N"}
    rests = [f"{ring}{'C' * chain}" for ring in ("c1ccccc1", "C1CC1", "ClC=C") for chain in range(1, 6)]
    table = "smiles,class\n" + "".join(f"{rest}{end},{name}\n" for name, end in groups.items() for rest in rests)
    return importing.build(readers.read(table.encode(), "frozen.csv"), "Frozen").dataset


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    dataset = _molecules()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["CAPSMODEL_HOME"] = home
        for method in registry.BUILT_IN.values():
            small: dict[str, Any] = {key: value for key, value in _SMALL.items() if key in method.settings.model_fields}
            for preset in method.presets if method.has_capsules else list(method.presets)[:1]:
                if not (file := FOLDER / f"{method.name}-{preset}.zip").exists():
                    heavy = (method.name, preset) == ("patchycaps", "paper")  # its decoder alone is a megabyte
                    overrides = small | {"reconstruction_weight": 0} if heavy else small
                    run = control.train(dataset, method.name, preset=preset, overrides=overrides, max_folds=1)
                    file.write_bytes(archive.export_run(run))


if __name__ == "__main__":
    main()
