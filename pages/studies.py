from collections import Counter

from capsmodel.studies import records
from dashboard import layout
from dashboard.components.studies.new_study import NEW, STUDY, new_study
from dashboard.components.studies.study_panel import study_panel

room = layout.header("Studies", "Which parts and settings matter? A study trains variants on the same folds.")
studies = {study.id: study for study in records.list_studies()}
gone = f"There is no study {str(STUDY.asked)[:80]!r} in this workspace. It may have been removed."
if not studies:
    STUDY.optional(studies, gone)
    new_study()
    layout.empty_state(
        "No studies yet", "Start one of the papers' studies, or a search. Results appear as folds finish."
    )

names = Counter(study.name for study in studies.values())
titles = {
    key: study.name + f" · {study.created.astimezone():%d %b, %H:%M}" * (names[study.name] > 1)
    for key, study in studies.items()
}
with room:
    study = studies[STUDY.selectbox("Study", titles, gone=gone, width=400)]
with NEW.expander("New study", icon=":material/add:"):
    if NEW.get():
        new_study()
study_panel(study)
