"""Which channels tell most about the target, and the capsules as a file."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from capsmodel.arrays import Array
from capsmodel.data.splits import Fold
from capsmodel.data.spreadsheet import csv_bytes
from capsmodel.explain import channels as analysis
from capsmodel.store.runs import Run
from dashboard import view
from dashboard.components.channels.choices import capsule_channels
from dashboard.components.graph_picker import truths
from dashboard.components.run_picker import CHANNEL, RUN
from dashboard.export import file_name, titled
from dashboard.queries import channels, runs
from dashboard.text import literal

FIRST = view.Choice("tell", within=RUN)
SECOND = view.Choice("from", within=RUN, adapts=True)


def ranking(run: Run, fold: int, column: int) -> None:
    target, known, flags = run.target, capsule_channels(run, fold), channels.flags(run, fold)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        values = _sides(run) if target.exclusive else target.measured(runs.dataset(run).targets)[:, column]
        name = literal(target.names[column])
        if not target.exclusive:
            st.markdown(f"Which channels know most about **{name}**?", width="content")
        st.space("stretch")
        st.download_button(
            "Download the capsules",
            lambda: csv_bytes(_capsules(run, fold)),
            f"{file_name(titled('Capsules', run, fold))}.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )
    measure: Callable[[Array, Array, Fold], float]
    if target.continuous:
        measure, heading, fit, chance = analysis.explained_variance, "Variance explained (R²)", "A line", 0.0
    else:
        measure, heading, fit, chance = analysis.separation, "Separation (AUC)", "A linear boundary", 0.5
    table = pd.DataFrame(
        {
            "Channel": name,
            heading: measure(channel.vectors, values, run.folds[fold]),
            "Mean length": np.linalg.norm(channel.vectors, axis=1).mean(),
            "Note": flags.get(name, ""),
        }
        for name, channel in known.items()
        if channel.role != "joined"
    ).sort_values(heading, ascending=False, kind="stable")
    looks = {
        heading: st.column_config.ProgressColumn(format="%.3f", min_value=chance, max_value=1),
        "Mean length": st.column_config.NumberColumn(format="%.2f"),
    }
    CHANNEL.table(table, table["Channel"], CHANNEL.optional(known), height=420, column_config=looks)
    st.caption(
        f"{fit} is fitted to each channel's training capsules and scored on held-out graphs, in capsule space and not "
        f"on the map: {chance:g} is chance and 1 is perfect. Tick a row to take that channel to the other tabs."
    )


def _sides(run: Run) -> Array:
    """(B,): 0 and 1 for the two classes that the user picks, and NaN for the others."""
    names, known = run.target.names, truths(run, 0)
    first = FIRST.selectbox("Tell this class", names, width=220)
    second = SECOND.selectbox("from this one", [name for name in names if name != first], width=220)
    return np.select([known == first, known == second], [0.0, 1.0], np.nan)


def _capsules(run: Run, fold: int) -> pd.DataFrame:
    dataset, target = runs.dataset(run), run.target
    columns = {"name": [graph.name for graph in dataset.graphs]}
    if target.exclusive:
        columns["class"] = target.truths(dataset.targets, 0)
    else:
        columns |= {
            f"measured {name}": each
            for name, each in zip(target.names, target.measured(dataset.targets).T, strict=True)
        }
    columns["split"] = runs.splits(run, fold).tolist()
    for name, channel in capsule_channels(run, fold).items():
        if channel.role != "joined":
            columns |= {f"{name} [{place + 1}]": values for place, values in enumerate(channel.vectors.T)}
    return pd.DataFrame(columns).reset_index(names="graph")
