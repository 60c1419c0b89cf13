"""One study: how far it is, what it has found, and the way to its runs."""

import pandas as pd
import streamlit as st

from capsmodel.execution import control
from capsmodel.plots.charts import studies as charts
from capsmodel.studies import records, tables
from capsmodel.studies.findings import PARTS, Findings, Row, findings
from capsmodel.studies.records import Study
from dashboard import layout
from dashboard.components.chart import chart
from dashboard.components.train.new_run import show_failure
from dashboard.text import literal

_HELP = {
    "Difference": "From the variant that it is up against, fold by fold, with a 95% interval corrected for "
    "overlapping training sets. An interval that holds 0 cannot tell the two apart.",
    "Paper": "Quoted, not measured: other folds and much longer training.",
    "A fold": "Processor seconds.",
}


def study_panel(study: Study) -> None:
    fresh = [findings(study)]
    training = fresh[0].active

    @st.fragment(run_every=3 if training else None)
    def panel() -> None:
        found = fresh.pop() if fresh else findings(study)
        if found.active != training:
            st.rerun()
        caption = literal(f"{study.design.question} {tables.conditions(found)}")
        with st.card(literal(study.name), caption=caption, height="content"):
            _progress(found)
            if found.fits[0]:
                _chart(found)
            if found.rows:
                _tables(found)
            _footer(found)

    panel()


def _progress(found: Findings) -> None:
    (done, total), rows = found.fits, found.rows
    if lost := len(found.study.run_ids) - len(rows):
        st.warning(f"{lost} of this study's runs were deleted or cannot be read. Start it again to bring them back.")
    if failed := [row for row in rows if row.state.error]:
        names = ", ".join(row.variant.name for row in failed)
        show_failure(f"{names} failed. {failed[0].state.error}", failed[0].state.details)
    if done == total:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        share = sum(row.state.progress for row in rows) / len(rows)
        st.progress(min(share, 1.0), f"{done} of {total} fits" + ("" if found.active else ", stopped"))
        if st.button("Cancel" if found.active else "Resume", key=f"study-active-{found.active}"):
            for row in rows:
                if row.state.status != "finished":
                    (control.cancel if found.active else control.resume)(row.run)
            st.rerun()


def _chart(found: Findings) -> None:
    design, data = found.study.design, lambda: _by_fold(found)
    top = st.container(horizontal=True, vertical_alignment="center")
    top.markdown(literal(tables.verdict(found)), width="stretch")
    if found.study.kind == "scalars":
        caption = "Capsules win where the purple line is above the grey one. Dotted lines are the training graphs."
        chart(charts.against_size(found), data, key="study", caption=caption)
        return
    part = design.judged_on
    if not design.is_search:
        part = top.segmented_control(
            "Graphs", PARTS[1:], default=part, format_func=str.title, required=True, label_visibility="collapsed"
        )
    caption = "Large dots are means, bars one standard deviation, and small dots the folds."
    if design.is_search:
        caption += f" Purple settings were chosen for a fold. At most the best {charts.SHOWN} are drawn."
    elif part == design.judged_on and any(row.quoted for row in found.rows):
        caption += " Diamonds are quoted from the paper."
    if any(row.mean(part) is not None for row in found.rows):
        chart(charts.variants(found, part), data, key="study", caption=caption)


def _by_fold(found: Findings) -> pd.DataFrame:
    return pd.DataFrame(
        {"variant": row.variant.name, "run": row.run.id, "fold": fold}
        | {f"{part} {found.metric}": row.figures[part][fold] for part in found.parts}
        for row in found.rows
        for fold in row.state.finished
    )


def _tables(found: Findings) -> None:
    if chosen := tables.choices(found):
        st.dataframe(chosen, hide_index=True, height="content")
    table = pd.DataFrame(tables.variants(found)).drop(columns="Run")
    about = {name: text for name in table for start, text in _HELP.items() if name.startswith(start)}
    config = {name: st.column_config.TextColumn(help=text) for name, text in about.items()}
    st.dataframe(table, hide_index=True, column_config=config, height="content" if len(table) <= 16 else "auto")


def _footer(found: Findings) -> None:
    design, quoted = found.study.design, next((row.quoted for row in found.rows if row.quoted), None)
    if design.claim:
        st.caption(f"**In the paper.** {design.claim}" + (f" Its figures: {quoted.protocol}." if quoted else ""))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if rows := {row.variant.name: row for row in found.rows}:
            _links(rows[st.selectbox("Open a run", list(rows), key=f"open-{found.study.id}", width=340)])
        st.space("stretch")
        if st.button("Remove study", type="tertiary", icon=":material/delete:", help="Its runs stay, under Train."):
            records.remove(found.study)
            st.rerun()


def _links(row: Row) -> None:
    explorable = row.run.has_capsules and row.state.finished
    for page in ("train", "inspect", "channels", "compare") if explorable else ("train", "compare"):
        layout.link(page, f"in {page.title()}", run=row.run.id)
