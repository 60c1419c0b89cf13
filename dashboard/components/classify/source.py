"""The three ways to bring a graph: upload, paste, or an example. The latest one counts."""

import json
from collections.abc import Callable
from functools import partial

import streamlit as st

from capsmodel.data.dataset import Dataset
from capsmodel.data.graph import Graph
from capsmodel.store.runs import Run
from dashboard.components.reading import FORMATS
from dashboard.queries import runs
from dashboard.queries.files import Source

_SOURCE, _TEXT, _EXAMPLE, _UPLOADS = "classify-source", "classify-text", "classify-example", "classify-uploads"
_MOLECULES = {"Nitrobenzene": "O=[N+]([O-])c1ccccc1", "Caffeine": "Cn1cnc2c1c(=O)n(C)c(=O)n2C"}


def _as_json(graph: Graph, dataset: Dataset) -> dict[str, object]:
    columns = {} if graph.labels is None else {"labels": list(graph.labels)}
    if graph.attributes is not None:
        columns |= dict(zip(dataset.attribute_names, graph.attributes.T.tolist(), strict=False))
    nodes = [{name: values[node] for name, values in columns.items()} for node in range(graph.num_nodes)]
    return {"name": graph.name, "nodes": nodes, "edges": graph.edges.tolist()}


def _from_dataset(run: Run, count: int) -> str:
    dataset, test = runs.dataset(run), run.folds[0].test
    graphs = [dataset.graphs[index] for index in test[:: max(1, len(test) // count)][:count]]
    if dataset.statistics.molecules:
        return "smiles\tname\n" + "".join(f"{graph.smiles}\t{graph.name}\n" for graph in graphs)
    return json.dumps([_as_json(graph, dataset) for graph in graphs])


def _karate_club() -> str:
    import networkx as nx

    return "\n".join(nx.generate_edgelist(nx.karate_club_graph(), data=False))


def _examples(run: Run) -> dict[str, Callable[[], str]]:
    molecules = _MOLECULES if runs.dataset(run).node_kind.endswith("atoms") else {}
    return {
        "A graph from the dataset": lambda: _from_dataset(run, 1),
        "Several from the dataset": lambda: _from_dataset(run, 15),
        **{name: partial(str, f"{smiles} {name}") for name, smiles in molecules.items()},
        "The karate club": _karate_club,
    }


def _take(widget: str, files: dict[str, bytes]) -> None:
    """Make these files the source, and empty the other inputs. It outlasts a visit to another page."""
    state = st.session_state
    state[_SOURCE] = Source(files) if files else None
    state.update({key: empty for key, empty in ((_TEXT, ""), (_EXAMPLE, None)) if key != widget})
    state[_UPLOADS] = state.get(_UPLOADS, 0) + 1  # a new key empties the uploader, or the next file would join these


def source_picker(run: Run) -> Source | None:
    state, examples = st.session_state, _examples(run)
    upload, paste, example = st.columns([3, 3, 2])
    key = f"{_UPLOADS}-{state.get(_UPLOADS, 0)}"
    upload.file_uploader(
        "Upload a file, or several at once",
        accept_multiple_files=True,
        key=key,
        help=FORMATS,
        on_change=lambda: _take(_UPLOADS, {file.name: file.getvalue() for file in state[key]}),
    )
    paste.text_area(
        "Or paste",
        placeholder="SMILES, an edge list, GraphML, …",
        key=_TEXT,
        height=68,
        on_change=lambda: _take(_TEXT, {"Pasted graph": state[_TEXT].encode()} if state[_TEXT].strip() else {}),
    )
    example.selectbox(
        "Or try an example",
        examples,
        None,
        key=_EXAMPLE,
        on_change=lambda: _take(_EXAMPLE, {name: examples[name]().encode()} if (name := state[_EXAMPLE]) else {}),
    )
    source: Source | None = state.get(_SOURCE)
    return source
