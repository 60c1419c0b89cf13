"""Can the explanation be trusted? Deletion curves for the run, and the folds' agreement on one graph."""

import pandas as pd
import streamlit as st

from capsmodel.explain import faithfulness
from capsmodel.plots import palette
from capsmodel.plots.charts.channels import deletion_lines
from capsmodel.plots.drawing.shading import Shading
from dashboard.components.chart import chart
from dashboard.components.gallery import Tile, gallery
from dashboard.queries import channels, runs
from dashboard.queries.traces import Explained
from dashboard.text import literal


def trust(subject: Explained, key: str) -> None:
    run, folds = subject.run, subject.run.finished_folds()
    left, right = st.columns([3, 2])
    with left, st.card("Does deleting the important nodes undo predictions?"):
        curves = pd.concat(channels.deletion_curves(run, fold) for fold in folds)
        caption = (
            f"The mean over {curves['graph'].nunique()} test graphs of this run, each judged by its own fold. "
            "An order that names the nodes the model relies on falls faster than the random one."
        )
        chart(deletion_lines(curves), curves, key=f"{key}-deletion", caption=caption)
    with right, st.card("Do the folds agree on this graph?"):
        if len(folds) < 2:
            st.caption("This takes at least two finished folds.")
            return
        target = subject.rivals[0]
        found = faithfulness.fold_agreement([runs.model(run, fold).trace(subject.graph) for fold in folds], target)
        st.markdown(
            f"Two folds share **{found.overlap:.0%}** of the nodes that argue most for "
            f"{literal(run.class_names[target])} (their top fifth). Chance would give {found.chance:.0%}."
        )
        shading = Shading("Share of folds that pick the node", found.picked_by, 1.0, palette.class_colour(target))
        table = pd.DataFrame({"node": subject.graph.node_ids, "share of folds": found.picked_by})
        tile = Tile(subject.figure, f"{len(folds)} folds", shading=shading)
        gallery([tile], key=f"{key}-agreement", width=300, table=table)
