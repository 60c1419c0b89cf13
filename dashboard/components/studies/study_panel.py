"""One study: how far it is, what it has found, and the way to its runs."""

from functools import partial

import pandas as pd
import streamlit as st

from capsmodel.execution import control
from capsmodel.studies import records, tables
from capsmodel.studies.findings import PARTS, Findings, Row, findings
from capsmodel.studies.records import Study
from dashboard import actions, layout, view
from dashboard.components.studies.new_study import STUDY
from dashboard.components.studies.study_chart import study_chart
from dashboard.components.train.fields import show_failure
from dashboard.text import literal

PART = view.Choice("part", within=STUDY)
VARIANT = view.Choice("variant", within=STUDY)

_HELP = {
    "Difference": "From the variant that it is up against, fold by fold, with a 95% interval corrected for "
    "overlapping training sets. An interval that holds 0 cannot tell the two apart.",
    "Paper": "Quoted, not measured: other folds, other machines and much longer training.",
    "A fold": "CPU seconds.",
}


def study_panel(study: Study) -> None:
    fresh = [first := findings(study)]
    # A bad link is refused here, since a fragment cannot end the page.
    PART.optional(PARTS[1:])
    VARIANT.optional([row.variant.name for row in first.rows], "This link asks for a variant whose run is gone.")

    @st.fragment(run_every=3 if first.active else None)
    def panel() -> None:
        found = fresh.pop() if fresh else findings(study)
        if (found.active, found.lost) != (first.active, first.lost) or not study.exists:
            st.rerun()
        caption = literal(f"{study.design.question} {tables.conditions(found)}")
        with st.card(literal(study.name), caption=caption, height="content"):
            _lost(found)
            _progress(found)
            part = _verdict(found) if found.fits[0] else study.design.judged_on
            study_chart(found, part)
            if found.rows:
                _tables(found, part)
            _footer(found)

    panel()


def _lost(found: Findings) -> None:
    if not (lost := found.lost):
        return
    study, restorable = found.study, records.restorable(found.study)
    gone = f"The run of {lost[0]} was" if len(lost) == 1 else f"The runs of {len(lost)} variants were"
    advice = "" if restorable else " Start the study again to bring them back."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(literal(f"{gone} deleted or cannot be read.{advice}"), icon=":material/link_off:")
        if restorable:
            about = "Trains what is missing again, on the same folds and with the same settings."
            actions.button("Restore", partial(records.restore, study), on=study.id, type="primary", help=about)


def _progress(found: Findings) -> None:
    (done, total), rows = found.fits, found.rows
    if failed := [row for row in rows if row.state.error]:
        names = ", ".join(row.variant.name for row in failed)
        show_failure(f"{names} failed. {failed[0].state.error}", failed[0].state.details)
    if done == total:
        return

    def act() -> None:
        for row in rows:
            if row.state.status != "finished":
                (control.cancel if found.active else control.resume)(row.run)

    with st.container(horizontal=True, vertical_alignment="center"):
        share = sum(row.state.progress for row in rows) / len(rows)
        st.progress(min(share, 1.0), f"{done} of {total} fits" + ("" if found.active else ", stopped"))
        actions.button("Cancel" if found.active else "Resume", act, on=found.study.id)


def _verdict(found: Findings) -> str:
    """Returns the graphs that it is about, which the chart and the differences follow."""
    top, part = st.container(horizontal=True, vertical_alignment="center"), found.study.design.judged_on
    sentence = top.container()
    if not found.study.design.is_search and found.study.kind != "scalars":
        with top:
            part = PART.segmented(
                "Graphs", {each: each.title() for each in PARTS[1:]}, part, label_visibility="collapsed"
            )
    sentence.markdown(literal(tables.verdict(found, part)))
    return part


def _tables(found: Findings, part: str) -> None:
    if chosen := tables.choices(found):
        st.dataframe(chosen, hide_index=True, height="content")
    table = pd.DataFrame(tables.variants(found, part)).drop(columns="Run")
    about = {name: text for name in table for start, text in _HELP.items() if name.startswith(start)}
    config = {name: st.column_config.TextColumn(help=text) for name, text in about.items()}
    st.dataframe(table, hide_index=True, column_config=config, height="content" if len(table) <= 16 else "auto")


def _footer(found: Findings) -> None:
    study = found.study
    if study.design.claim:
        st.markdown(f"**In the paper.** {study.design.claim}")
    if paper := tables.paper(found):
        st.dataframe(paper, hide_index=True, height="content")
        st.caption(tables.about_paper(found))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if rows := {row.variant.name: row for row in found.rows}:
            _links(rows[VARIANT.selectbox("Open a run", list(rows), width=340)])
        st.space("stretch")
        _remove(study, len(records.stopping_with(study)) if found.active else 0)


def _remove(study: Study, stopping: int) -> None:
    def remove() -> None:
        STUDY.set(None)  # first, since a rerun during the slow part would end this at its next call to Streamlit
        records.remove(study)

    question = f"Remove {literal(study.name)}? Its runs stay, under Train."
    question += f" Training stops for {stopping} of them." * bool(stopping)
    actions.confirmed(
        "Remove study",
        remove,
        on=study.id,
        question=question,
        answer="Remove this study",
        type="tertiary",
        icon=":material/delete:",
    )


def _links(row: Row) -> None:
    explorable = row.run.has_capsules and row.state.finished
    for page in ("train", "inspect", "channels", "compare") if explorable else ("train", "compare"):
        layout.link(page, f"in {page.title()}", run=row.run.id)
