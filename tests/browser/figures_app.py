"""A page with a figure of every kind and no model. With `?restless` it reruns without end."""

import time

import numpy as np
import pandas as pd
import streamlit as st

from capsmodel.data.graph import Graph
from capsmodel.data.molecules import from_smiles
from capsmodel.errors import CapsError
from capsmodel.plots.charts.maps import Colouring, cells
from capsmodel.plots.drawing.shading import relative
from dashboard import scripts
from dashboard.components.chart import chart
from dashboard.components.gallery import Tile, gallery
from dashboard.components.graph_view import graph_view
from dashboard.files import ASSETS


def gone():
    raise CapsError("The run has been deleted.")


def slowly(rows):
    time.sleep(0.5)  # as on a busy machine: a rerun is due before the file is ready
    return pd.DataFrame(rows)


def main():
    st.set_page_config(layout="wide")
    st.html(ASSETS / "page.css")
    st.title("Figures")
    rng = np.random.default_rng(0)
    points, kinds = rng.random((60, 2)), np.array(["active", "<b>inert</b>"] * 30)
    colouring = Colouring("Class", kinds, {"active": "#ff0000", "<b>inert</b>": "#0000ff"})
    figure = cells({"Capsule 3": points}, colouring, columns=1, height=440).update_layout(dragmode="lasso")
    figure.update_xaxes(fixedrange=False).update_yaxes(fixedrange=False)
    phenol = from_smiles("Oc1ccccc1", "phenol")
    regions = tuple(f"<region> {number}" for number in range(12))
    arcs = np.argwhere(rng.random((12, 12)) < 0.2)
    brain = Graph.from_pairs(12, arcs, weights=rng.normal(size=len(arcs)), directed=True, ids=regions, labels=regions)
    first, second, third = st.columns(3)
    with first:
        chart(figure, lambda: slowly(points), key="map", title="Map of capsule 3 · A/B · fold 1", on_select="rerun")
    with second:
        attention = relative("Attention", np.arange(7) / 21)
        graph_view(phenol, attention, key="molecule", title="Attention · phenol", chosen=[0], caption="A molecule.")
    with third:
        graph_view(brain, key="brain", title="Connections", caption="Weights and arrows.")
    tiles = [Tile(phenol, "phenol", "active", "#ff0000"), Tile(brain, "<img src=x>")]
    gallery(tiles, key="tiles", title="Two graphs", table=gone)
    if "restless" in st.query_params:
        st.session_state["runs"] = st.session_state.get("runs", 0) + 1
        st.text(f"Run {st.session_state['runs']}")
        st.fragment(run_every=0.3)(rerun_if_alone)(st.session_state["runs"])


def rerun_if_alone(run):
    """As a page does that waits for a map or a fold."""
    if st.session_state.get("watched") == run:
        st.rerun()
    st.session_state["watched"] = run


app = st.App(main, routes=scripts.routes())
