"""Can the explanation be trusted? Whether attention selects, deletion curves, and the folds' agreement on one graph."""

import numpy as np
import pandas as pd
import streamlit as st

from capsmodel.explain import faithfulness
from capsmodel.plots import palette
from capsmodel.plots.charts.channels import deletion_lines
from capsmodel.plots.drawing.shading import Shading
from dashboard.components.chart import chart
from dashboard.components.gallery import Tile, gallery
from dashboard.export import titled
from dashboard.queries import channels, runs
from dashboard.queries.traces import Explained
from dashboard.text import literal


def trust(subject: Explained, key: str) -> None:
    if subject.trace.measure.is_attention:
        _selectivity(subject)
    left, right = st.columns([3, 2])
    with left, st.card("Does deleting the important nodes undo predictions?"):
        _deletion(subject, key)
    with right, st.card("Do the folds agree on this graph?"):
        _agreement(subject, key)


def _selectivity(subject: Explained) -> None:
    run = subject.run
    found = np.concatenate([channels.selectivity(run, fold, subject.column) for fold in run.finished_folds()])
    if not len(found):
        return
    spread, standing = found.mean(axis=0)
    verdict = "verdict" if run.target.exclusive else "side of the mean"
    with st.card("Does attention select?", height="content"):
        row = st.container(horizontal=True, gap="large")
        about = "The exponential of the attention's entropy, over the node count: the share of nodes that it covers."
        row.metric("Spread of attention", f"{spread:.2f}", help=about, width="content")
        about = "With attention set to zero outside the third of a graph's nodes that has most of it."
        row.metric(f"Same {verdict} from the top third", f"{standing:.0%}", help=about, width="content")
        st.caption(
            f"Means over {len(found):,} test graphs of this run. A spread of 1 is uniform attention. Attention shows "
            "what the model needs where its spread is low and the answer stands without the other nodes."
        )


def _deletion(subject: Explained, key: str) -> None:
    run, target = subject.run, subject.target
    curves = pd.concat(channels.deletion_curves(run, fold, subject.column) for fold in run.finished_folds())
    name = target.names[subject.column]
    lead = "Lead of the predicted class" if target.exclusive else f"{name}: distance from the training mean"
    caption = (
        f"The mean over {curves['graph'].nunique()} test graphs of this run, each judged by its own fold. "
        "An order that names the nodes the model relies on falls faster than the random one."
    )
    title = titled("Deletion curves", run)
    chart(deletion_lines(curves, lead), curves, key=f"{key}-deletion", title=title, caption=caption)


def _agreement(subject: Explained, key: str) -> None:
    run, graph, target = subject.run, subject.graph, subject.target
    if len(folds := run.finished_folds()) < 2:
        st.caption("This takes at least two finished folds.")
        return
    claim = channels.claim(run, subject.fold, subject.column, subject.trace.lengths)
    found = faithfulness.fold_agreement([runs.model(run, fold).trace(graph) for fold in folds], claim)
    verbs = {1: "raise", -1: "lower"} if target.continuous else {1: "argue for", -1: "argue against"}
    st.markdown(
        f"Two folds share **{found.overlap:.0%}** of the nodes that {verbs[claim.sign]} "
        f"{literal(target.names[claim.column])} most (their top fifth). Chance would give {found.chance:.0%}."
    )
    colour = palette.class_colour(claim.column) if target.exclusive else palette.ACCENT
    shading = Shading("Share of folds that pick the node", found.picked_by, 1.0, colour)
    gallery(
        [Tile(subject.figure, f"{len(folds)} folds", shading=shading)],
        key=f"{key}-agreement",
        title=titled("Agreement of the folds", run, graph=graph),
        width=300,
        table=pd.DataFrame({"graph": graph.name, "node": graph.node_ids, "share of folds": found.picked_by}),
    )
