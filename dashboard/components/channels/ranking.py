"""Which channels tell two classes apart, and the capsules as a file."""

import numpy as np
import pandas as pd
import streamlit as st

from capsmodel.data.spreadsheet import csv_bytes
from capsmodel.explain import channels as analysis
from capsmodel.store.runs import Run
from dashboard import selection
from dashboard.queries import channels, runs


def ranking(run: Run, fold: int) -> None:
    names, targets, flags = run.class_names, runs.dataset(run).targets, channels.flags(run, fold)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        first = st.selectbox("Tell this class", range(len(names)), format_func=names.__getitem__, width=220)
        others = [index for index in range(len(names)) if index != first]
        second = st.selectbox("from this one", others, format_func=names.__getitem__, width=220)
        st.space("stretch")
        st.download_button(
            "Download the capsules",
            lambda: csv_bytes(_capsules(run, fold)),
            f"{run.id}-fold-{fold + 1}-capsules.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )
    table = pd.DataFrame(
        {
            "Channel": name,
            "Separation": analysis.separation(channel.vectors, targets, run.folds[fold], (first, second)),
            "Mean length": np.linalg.norm(channel.vectors, axis=1).mean(),
            "Note": flags.get(name, ""),
        }
        for name, channel in channels.channels(run, fold).items()
        if channel.role in ("voting", "class")
    ).sort_values("Separation", ascending=False)

    def choose() -> None:
        for row in st.session_state["channel-ranking"].selection.rows:
            selection.choose(channel=table["Channel"].iloc[row])

    st.dataframe(
        table,
        hide_index=True,
        height=420,
        column_config={
            "Separation": st.column_config.ProgressColumn(
                "Separation (AUC)", format="%.3f", min_value=0.5, max_value=1
            ),
            "Mean length": st.column_config.NumberColumn(format="%.2f"),
        },
        key="channel-ranking",
        on_select=choose,
        selection_mode="single-row",
    )
    st.caption(
        "A linear boundary is fitted to each channel's training capsules and scored on held-out graphs, in capsule "
        "space and not on the map: 0.5 is chance and 1 is perfect. Tick a row to take that channel to the other tabs."
    )


def _capsules(run: Run, fold: int) -> pd.DataFrame:
    dataset = runs.dataset(run)
    columns = {
        "name": [graph.name for graph in dataset.graphs],
        "class": [run.class_names[target] for target in dataset.targets],
        "split": runs.splits(run, fold),
    }
    for name, channel in channels.channels(run, fold).items():
        if channel.role in ("voting", "class"):
            columns |= {f"{name} [{place + 1}]": values for place, values in enumerate(channel.vectors.T)}
    return pd.DataFrame(columns).reset_index(names="graph")
