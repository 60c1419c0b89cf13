import streamlit as st

from capsmodel.studies import records
from dashboard import layout
from dashboard.components.studies.new_study import new_study
from dashboard.components.studies.study_panel import study_panel

room = layout.header("Studies", "Which parts and settings matter? A study trains variants on the same folds.")
studies = {study.id: study for study in records.list_studies()}
if not studies:
    new_study()
    layout.empty_state(
        "No studies yet", "Start one of the papers' studies, or a search. Results appear as folds finish."
    )

asked = st.query_params.get("study", "")
st.session_state["pick-study"] = study_id = asked if asked in studies else next(iter(studies))
room.selectbox(
    "Study",
    list(studies),
    format_func=lambda key: f"{studies[key].name} · {key.rpartition('-')[2]}",
    key="pick-study",
    on_change=lambda: st.query_params.update(study=st.session_state["pick-study"]),
    width=400,
)
started = st.session_state.get("studies started", 0)  # a new key closes the form
form = st.expander("New study", icon=":material/add:", key=f"new-study-{started}", on_change="rerun")
if form.open:
    with form:
        new_study()
study_panel(studies[study_id])
