from streamlit.testing.v1 import AppTest

from capsmodel import store
from capsmodel.data import builtin
from tests.execution.live import shared_workspace as shared_workspace


def tour():
    from dashboard.components.home.tour import steps

    steps(None)


def test_without_rdkits_assay_the_first_click_trains_on_motifs_and_says_why(monkeypatch):
    monkeypatch.setattr(builtin, "assay_folder", lambda: None)
    app = AppTest.from_function(tour, default_timeout=60).run()
    assert builtin.NO_ASSAY in app.caption[0].value
    app.button[0].click().run()
    assert {(run.dataset_name, run.method) for run in store.list_runs()} >= {("Motifs", "capsgnn"), ("Motifs", "wl")}
