"""Make the runs and model files that every later version must open: `python -m scripts.freeze_runs`.

Run it when a method or a format is new. It never replaces a file: a frozen run that no longer opens is a bug.
"""

import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from capsmodel import registry, store
from capsmodel.data import convert, importing, readers
from capsmodel.data.dataset import Dataset
from capsmodel.execution import control
from capsmodel.store import archive

FOLDER = Path(__file__).parents[1] / "tests" / "fixtures" / f"format-{store.FORMAT}"
_SMALL = {"epochs": 6, "batch_size": 8, "layers": 2, "hidden": 8, "graph_capsules": 4, "filters": 4, "channels": 2}
_SMALL |= {"trees": 10, "width": 8}
_UNSEEN = ["OCCCCCCC1CC1", "C[C@H](N)c1ccccc1", "Cl/C=C/CO"]


def _molecules(**choices: Any) -> Dataset:
    """Thirty small alcohols and amines, with atom details, bond types and stereochemistry, so that all are pinned."""
    rows = ["smiles,class,length,mass,aromatic,amine,split"]
    for name, end in {"alcohol": "O", "amine": "N"}.items():
        for number, ring in enumerate(("c1ccccc1", "C1CC1", "Cl/C=C/")):
            for chain in range(1, 6):
                length = ">4" if chain == 5 else chain
                mass = "" if (number, chain) == (1, 2) else 40 + 14 * chain + 20 * number
                amine = "" if chain == 3 else int(end == "N")
                split = "test" if chain == 2 + number else "train"
                rows.append(f"{ring}{'C' * chain}{end},{name},{length},{mass},{int(number == 0)},{amine},{split}")
    reading = readers.read("\n".join(rows).encode(), "frozen.csv")
    return importing.build(reading, "Frozen", importing.Choices(**choices)).dataset


def _flows() -> Dataset:
    """Weighted, directed graphs on six named nodes. The class is the way in which one connection runs."""
    random, graphs = np.random.default_rng(0), []
    for index in range(30):
        graph = nx.DiGraph()
        for source, target in map(tuple, ["bc", "cd", "de", "ef", "fa", "ce", "ab" if index % 2 else "ba"]):
            graph.add_edge(f"region {source}", f"region {target}", weight=round(random.uniform(-1, 2), 2))
        graphs.append(graph)
    return convert.from_networkx(graphs, ["back", "forth"] * 15, name="Frozen flows", label="name", directed=True)


def _cases() -> Iterator[tuple[str, Dataset, str, dict[str, Any]]]:
    """A file's name, and the arguments of `train`."""
    classes, flows = _molecules(classes=("class",)), _flows()
    for method in registry.BUILT_IN.values():
        for preset in method.presets if method.has_capsules else list(method.presets)[:1]:
            heavy = (method.name, preset) == ("patchycaps", "paper")  # its decoder alone is a megabyte
            choices = {"preset": preset, "overrides": {"reconstruction_weight": 0} if heavy else {}}
            yield f"{method.name}-{preset}", flows if method.name == "linear" else classes, method.name, choices
    numbers = _molecules(values=("length", "mass"), split="split", wanted="low")
    for name in ("capsgnn", "fingerprint"):
        yield f"numbers-{name}", numbers, name, {"repeats": 2, "metric": "mae", "final": True, "name": "Numbers"}
    for name in ("capsgnn", "wl"):
        yield f"labels-{name}", _molecules(classes=("aromatic", "amine")), name, {"folds": 3}
    for name in ("capsgnn", "gin"):
        yield f"edges-{name}", flows, name, {}


def _freeze_model(run: store.Run, file: Path) -> None:
    """A saved estimator, beside what it says of molecules that it has not seen."""
    (model := run.estimator()).save(file)
    said = {smiles: found.values for smiles, found in zip(_UNSEEN, model.judge(_UNSEEN), strict=True)}
    file.with_suffix(".json").write_text(json.dumps(said, indent=1) + "\n")


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["CAPSMODEL_HOME"] = home
        for name, dataset, method, choices in _cases():
            if not (file := FOLDER / f"{name}.zip").exists():
                small = {key: _SMALL[key] for key in _SMALL.keys() & registry.method(method).settings.model_fields}
                choices["overrides"] = small | choices.get("overrides", {})
                run = control.train(dataset, method, max_folds=1, **choices)
                file.write_bytes(archive.export_run(run))
                if run.has_final:
                    _freeze_model(run, file.with_suffix(".model"))


if __name__ == "__main__":
    main()
