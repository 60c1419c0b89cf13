"""Choose a dataset of the catalogue."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from capsmodel.data.dataset import Dataset
from capsmodel.store import catalogue
from dashboard import actions, layout, view
from dashboard.text import literal

DATASET, ADDING = view.Choice("dataset", catalogue.default()), view.Flag("add")


def show(name: str) -> None:
    DATASET.set(name)
    ADDING.set(None)


def _remove(name: str) -> None:
    catalogue.remove(name)
    DATASET.set(None)


def _offer_download(name: str) -> None:
    label, download = "Download it from the TU collection", partial(catalogue.load, name)
    actions.button(label, download, on=name, type="primary", icon=":material/download:")


def chosen_dataset(room: DeltaGenerator) -> Dataset:
    """The page ends here if the dataset must be downloaded and the user has not asked for that."""
    entries, asked = {entry.name: entry for entry in catalogue.entries()}, DATASET.asked or ""
    if asked not in entries and (found := catalogue.find(asked)):  # in another case
        DATASET.set(found.name)
    try:
        with room:
            gone = f"There is no dataset {asked[:80]!r} here. If you added it, it has been removed."
            entry = entries[DATASET.selectbox("Dataset", list(entries), gone=gone, width=240)]
    except view.GoneError as error:
        layout.broken_link(error)
        if catalogue.could_download(asked):
            with st.container(horizontal=True, horizontal_alignment="center", vertical_alignment="center"):
                st.caption("Is it a public benchmark?", width="content")
                _offer_download(asked)
        st.stop()
    room.button("Add your own", icon=":material/upload:", on_click=ADDING.set, args=(True,))
    if not entry.available:
        st.markdown(f"**{literal(entry.name)}** is not on this machine. {entry.about}")
        _offer_download(entry.name)
        st.stop()
    with st.spinner("Loading the dataset…"):
        dataset = catalogue.load(entry.name)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(literal(dataset.about), width="stretch")
        if entry.source == "added":
            actions.confirmed(
                "Remove",
                partial(_remove, entry.name),
                on=entry.name,
                question=f"Remove **{literal(entry.name)}**? Its runs stay, with their own copy of it.",
                answer="Remove it, and keep its runs",
                icon=":material/delete:",
                type="tertiary",
            )
        layout.link("train", "Train on it", dataset=entry.name)
    return dataset
