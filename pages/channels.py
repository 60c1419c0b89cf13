import streamlit as st

from dashboard import layout, selection
from dashboard.components.channels.atlas import atlas
from dashboard.components.channels.card import card
from dashboard.components.channels.decoder import decoder
from dashboard.components.channels.ranking import ranking
from dashboard.components.channels.representations import representations
from dashboard.queries import runs

run, fold = selection.require_run(layout.header("Channels", "What does each capsule separate?"))

views = {"Maps": atlas, "Ranking": ranking, "Meaning": card, "Decoder": decoder}
if any(layer.role == "view" for layer in runs.layers(run, fold)):
    views["Representations"] = representations
for tab, view in zip(st.tabs(list(views), key="channels-view", on_change="rerun"), views.values(), strict=True):
    if tab.open:
        with tab:
            view(run, fold)
