"""The three ways to bring a graph: upload, paste, or an example. The latest one counts."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

import streamlit as st

from capsmodel.data.readers import Reading
from capsmodel.data.readers.record import Record
from capsmodel.store.runs import Run
from dashboard import view
from dashboard.components.reading import FORMATS, understood
from dashboard.queries import classify, files, runs
from dashboard.queries.classify import Batch
from dashboard.queries.files import Source
from dashboard.text import literal

LONGEST_TEXT = 1500  # characters that go into the address; a longer paste is kept as a file
KEPT_UPLOADS = 3
_PASTED = "Pasted graph"
_OWN = {"one": ("A graph from the dataset", 1), "several": ("Several from the dataset", 15)}
_MOLECULES = {"nitrobenzene": "O=[N+]([O-])c1ccccc1", "caffeine": "Cn1cnc2c1c(=O)n(C)c(=O)n2C"}
_GONE = "This link is to a file that was uploaded in another tab, or before a reload. Upload it again."


@dataclass(frozen=True)
class _Pasted(view.Text):
    def set(self, value: str | None) -> None:
        if value and len(value) > LONGEST_TEXT:
            _keep({_PASTED: value.encode()})
            return
        super().set(value)
        if value:
            SOURCE.set(None)


SOURCE = view.Choice("source", "")  # an example, or the key of an upload
TEXT = _Pasted("text")


def pick_graphs(run: Run) -> Batch | None:
    """Read as the run's dataset was, with a line on what was understood."""
    upload, paste, example = st.columns([3, 3, 2])
    key = f"classify-uploader-{st.session_state.get('classify-uploaded', 0)}"

    def uploaded() -> None:
        _keep({file.name: file.getvalue() for file in st.session_state[key]})

    upload.file_uploader(
        "Upload a file, or several at once", accept_multiple_files=True, key=key, help=FORMATS, on_change=uploaded
    )
    with paste:
        text = TEXT.text_area("Or paste", placeholder="SMILES, an edge list, GraphML, …", height=68)
    with example:
        gone = _GONE if str(SOURCE.asked).startswith("file-") else ""
        chosen = SOURCE.selectbox("Or try an example", _offered(run), gone=gone, on_change=lambda _: TEXT.set(None))
    if chosen in _OWN:
        return _from_dataset(run, _OWN[chosen][1])
    if not (chosen or text.strip()):
        return None
    source = _uploads().get(chosen) or _source(_example(chosen) if chosen else {_PASTED: text.encode()})
    request = understood(source, classify.options_for(run))
    return Batch((source.key, request.options), files.reading(request))


def _offered(run: Run) -> dict[str, str]:
    """Uploads are listed too, so that they outlast a visit to another page."""
    of_molecules = runs.dataset(run).node_kind.endswith("atoms") or SOURCE.asked in _MOLECULES
    return {
        "": "Choose one",
        **{key: f"Yours: {', '.join(source.files)[:80]}" for key, source in reversed(_uploads().items())},
        **{key: title for key, (title, _) in _OWN.items()},
        **{name: name.capitalize() for name in _MOLECULES if of_molecules},
        "karate": "The karate club",
    }


def _uploads() -> dict[str, Source]:
    return st.session_state.setdefault("classify-uploads", {})


def _source(content: Mapping[str, bytes]) -> Source:
    """Known by its content, so that a link to an upload works again once the same file is uploaded."""
    parts = (hashlib.sha256(part).digest() for name, data in content.items() for part in (name.encode(), data))
    return Source(content, f"file-{hashlib.sha256(b''.join(parts)).hexdigest()[:16]}")


def _keep(content: Mapping[str, bytes]) -> None:
    source = _source(content)
    others = [pair for pair in _uploads().items() if pair[0] != source.key]
    st.session_state["classify-uploads"] = dict([*others, (source.key, source)][-KEPT_UPLOADS:])
    # A new key empties the uploader, or the next file would join these.
    st.session_state["classify-uploaded"] = st.session_state.get("classify-uploaded", 0) + 1
    SOURCE.set(source.key)
    TEXT.set(None)


def _example(name: str) -> dict[str, bytes]:
    if name in _MOLECULES:
        return {name.capitalize(): f"{_MOLECULES[name]} {name.capitalize()}".encode()}
    import networkx as nx

    return {"The karate club": "\n".join(nx.generate_edgelist(nx.karate_club_graph(), data=False)).encode()}


def _from_dataset(run: Run, count: int) -> Batch:
    """They are not read again: the dataset's recipe has been applied to them once already."""
    dataset, test = runs.dataset(run), run.folds[0].test
    chosen = test[:: max(1, len(test) // count)][:count].tolist()
    graphs = [dataset.graphs[index] for index in chosen]
    records = tuple(Record(graph, fields={"smiles": graph.smiles} if graph.smiles else {}) for graph in graphs)
    what = literal(graphs[0].name[:60]) if len(graphs) == 1 else f"{len(graphs)} graphs"
    about = f"The models that were trained on {'it' if len(graphs) == 1 else 'them'} do better than on new graphs."
    st.markdown(f"**{what}** from {literal(run.dataset_name)}. :small[:gray[{about}]]")
    return Batch((run.dataset_hash, *chosen), Reading("dataset", records))
