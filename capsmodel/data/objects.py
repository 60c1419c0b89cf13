"""Python's graph objects, read as a file's entries are, with an account of what that drops."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from capsmodel.arrays import Array
from capsmodel.data.graph import Graph
from capsmodel.data.readers import Options, Reading, Record, finish
from capsmodel.data.readers.draft import LOOPS, REPEATS, Draft, from_arcs, texts
from capsmodel.data.readers.record import each
from capsmodel.data.readers.text import listed
from capsmodel.errors import InputError

EXPECTED = "A graph must be SMILES, an RDKit molecule, a networkx graph or torch-geometric Data"
_TORCH_KEYS = {"x", "edge_index", "edge_attr", "edge_weight", "y", "num_nodes", "smiles", "name", "idx"}


def _is_molecule(source: Any) -> bool:
    return hasattr(source, "GetAtoms")


def _is_networkx(source: Any) -> bool:
    return hasattr(type(source), "adj")


def _is_torch(source: Any) -> bool:
    return hasattr(type(source), "edge_index")


def is_graph(source: Any) -> bool:
    batch = hasattr(source, "to_data_list")
    return (
        isinstance(source, Graph | str)
        or _is_molecule(source)
        or _is_networkx(source)
        or (_is_torch(source) and not batch)
    )


def read(items: Sequence[Any], options: Options) -> tuple[Reading, list[str]]:
    """A record for each item, and a sentence for each kind of thing that was dropped."""
    tensors = [item for item in items if _is_torch(item) and not isinstance(getattr(item, "smiles", None), str)]
    reader = _Reader(options, _one_hot_columns(tensors, options))
    records = each(((f"graph {position}", item) for position, item in enumerate(items)), reader.record)
    if not any(record.graph for record in records):
        raise InputError(f"Cannot read {records[0].place}: {records[0].error}")
    first = next(record.graph for record in records if record.graph is not None)
    names = () if options.attributes else _names("x", first.attributes)
    reading = Reading("Python objects", records, attribute_names=names)
    if all(isinstance(item, Graph) for item in items):  # they have been read before
        edges = {"edge_attributes": _names("edge_attr", first.edge_attributes), "directed": first.arcs is not None}
        own = replace(reading.recipe, attributes=names or options.attributes, **edges)  # type: ignore[arg-type]
        return replace(reading, recipe=options.precedent or own), []
    reading = finish(reading, options)
    recipe, unused = reading.recipe, reader.unused
    unused["Node attributes"] |= set(reading.label_choices) - {recipe.label, *recipe.attributes}
    unused["Edge attributes"] |= {name for record in records if record.links for name in record.links.columns}
    unused["Edge attributes"] -= {recipe.weight, recipe.edge_label, *recipe.edge_attributes}
    unused["Edge attributes"] -= set() if options.precedent else _constant_edge_columns(records)
    losses = [f"{what} not used: {listed(sorted(names), 8)}." for what, names in unused.items() if names]
    counts = Counter({change: sum(r.changes.get(change, 0) for r in reading.records) for change in (LOOPS, REPEATS)})
    losses += [change.format(count) for change, count in counts.items() if count]
    if not options.directed and any(record.directed for record in records):
        losses.append(
            "Edge direction was dropped"
            + (", as in training." if options.precedent else ". To keep it, pass directed=True.")
        )
    return reading, losses


def _names(stem: str, values: Array | None) -> tuple[str, ...]:
    return () if values is None else tuple(f"{stem} {k + 1}" for k in range(values.shape[1]))


def _constant_edge_columns(records: Sequence[Record]) -> set[str]:
    """Leaving these out loses nothing."""
    seen: dict[str, set[Any]] = defaultdict(set)
    for links in filter(None, (record.links for record in records)):
        for name, column in links.columns.items():
            if len(seen[name]) < 2:
                seen[name].update(column)
    return {name for name, values in seen.items() if len(values) < 2}


@dataclass(frozen=True)
class _Reader:
    options: Options
    one_hot: int  # how many of the last columns of `x` are the label
    unused: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def record(self, source: Any) -> Record:
        if isinstance(source, Graph):
            return Record(source)
        if _is_networkx(source):
            return self._networkx(source)
        if _is_torch(source) and not isinstance(getattr(source, "smiles", None), str):
            return self._torch(source)
        if _is_torch(source) or isinstance(source, str) or _is_molecule(source):
            return Record(self._molecule(source.smiles if _is_torch(source) else source))
        raise InputError(f"{EXPECTED}. Got {'None' if source is None else type(source).__name__}.")

    def _molecule(self, source: Any) -> Graph:
        from rdkit import Chem

        from capsmodel.data import molecules

        if isinstance(source, str):
            isotopes = re.search(r"\[[1-9]", source) is not None
            graph = molecules.from_smiles(str(source).strip(), str(source).strip(), self.options.cleaning)
        else:
            isotopes = any(atom.GetIsotope() for atom in source.GetAtoms())
            graph = molecules.from_molecule(Chem.Mol(source), "", self.options.cleaning)  # which changes its copy
            graph = replace(graph, name=(source.HasProp("_Name") and source.GetProp("_Name")) or graph.smiles or "")
            if any(conformer.Is3D() for conformer in source.GetConformers()):
                self.unused["Parts of molecules"].add("3D coordinates")
        if isotopes:
            self.unused["Parts of molecules"].add("isotopes")
        return graph

    def _networkx(self, graph: Any) -> Record:
        draft = Draft(fields=graph.graph, directed=graph.is_directed())
        # 1 and "1" are two nodes.
        spell = str if len(set(map(str, graph))) == len(graph) else repr
        samples: dict[str, dict[Any, Any]] = {"Node attributes": {}, "Edge attributes": {}}
        for node, values in graph.nodes(data=True):
            draft.node(spell(node), values)
            samples["Node attributes"] |= values
        for source, target, values in graph.edges(data=True):
            draft.edge(spell(source), spell(target), values)
            samples["Edge attributes"] |= values
        for what, values in samples.items():  # those that are neither text nor numbers
            self.unused[what] |= {
                str(k) for k, value in values.items() if not (value is None or any(texts({k: value})))
            }
        return draft.record()

    def _torch(self, data: Any) -> Record:
        features, codes = _features(data), None
        if self.one_hot:
            features, codes = features[:, : -self.one_hot], features[:, -self.one_hot :].argmax(axis=1)
        elif features.shape[1] == 1 and features.dtype.kind == "i" and not self.options.attributes:
            features, codes = features[:, :0], features[:, 0]
        ends = np.empty((0, 2)) if data.edge_index is None else data.edge_index.numpy(force=True).T
        weights, attributes = (_edge_table(data, name, len(ends)) for name in ("edge_weight", "edge_attr"))
        if not np.isfinite(features).all():
            raise InputError("`x` has a missing or infinite value.")
        if ends.shape[1:] != (2,):
            raise InputError("`edge_index` must have two rows.")
        self.unused["Fields of the data"] |= set(data.keys()) - _TORCH_KEYS
        return from_arcs(
            len(features),
            ends,
            weights[:, 0] if weights.size else None,
            edge_columns=dict(zip(_names("edge_attr", attributes), attributes.T, strict=True)),
            labels=None if codes is None else tuple(map(str, codes)),
            attributes=features.astype(np.float32) if features.size else None,
        )


def _features(data: Any) -> Array:
    if data.x is None:
        return np.empty((data.num_nodes or 0, 0))
    values = data.x.to_dense().numpy(force=True)
    return values[:, None] if values.ndim == 1 else values


def _edge_table(data: Any, name: str, edges: int) -> Array:
    if (tensor := getattr(data, name, None)) is None or not edges:
        return np.empty((edges, 0))
    if len(tensor) != edges or not tensor.isfinite().all():
        raise InputError(f"`{name}` must have finite numbers for each of the {edges:,} columns of `edge_index`.")
    return tensor.numpy(force=True).reshape(edges, -1).astype(np.float64)


def _one_hot_columns(items: Sequence[Any], options: Options) -> int:
    """The widest run of last columns with a single 1 in every row. Attributes, before them, may be 0 or 1 too."""
    tables = [table for table in map(_features, items) if len(table)]
    widest = min((int(np.cumprod(np.isin(table[:, ::-1], (0, 1)).all(axis=0)).sum()) for table in tables), default=0)
    if options.precedent is not None:  # a few graphs must not decide afresh what is an attribute
        widest = min([widest, *(table.shape[1] - len(options.attributes) for table in tables)])
    return next((k for k in range(widest, 0, -1) if all((table[:, -k:].sum(axis=1) == 1).all() for table in tables)), 0)
