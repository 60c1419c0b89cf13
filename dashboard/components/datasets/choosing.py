"""Choose a dataset of the catalogue. Its name is kept in the URL."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from capsmodel.data.dataset import Dataset
from capsmodel.store import catalogue
from dashboard import layout
from dashboard.text import literal


def _remove(name: str) -> None:
    catalogue.remove(name)
    st.query_params.pop("dataset", None)


def chosen_dataset(room: DeltaGenerator) -> Dataset:
    """The page ends here if the dataset must be downloaded and the user has not asked for that."""
    entry = catalogue.find(name := st.query_params.get("dataset", catalogue.DEFAULT))
    st.session_state["dataset"] = name = entry.name if entry else name
    room.selectbox(
        "Dataset",
        dict.fromkeys([*(entry.name for entry in catalogue.entries()), name]),
        key="dataset",
        on_change=lambda: st.query_params.update(dataset=st.session_state["dataset"] or catalogue.DEFAULT),
        accept_new_options=True,
        help="Type the name of any other set of the TU collection to download it.",
        width=240,
    )
    room.button("Add your own", icon=":material/upload:", on_click=st.session_state.update, kwargs={"adding": True})
    if entry is None or not entry.available:
        st.markdown(f"**{literal(name)}** is not on this machine. {entry.about if entry else ''}")
        if not st.button("Download it from the TU collection", type="primary", icon=":material/download:"):
            st.stop()
    with st.spinner("Loading the dataset…"):
        dataset = catalogue.load(name)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(literal(dataset.about), width="stretch")
        if entry and entry.source == "added":
            with st.popover("Remove", icon=":material/delete:", type="tertiary"):
                st.button("Remove it, and keep its runs", on_click=_remove, args=(name,))
        layout.link("train", "Train on it", dataset=name)
    return dataset
