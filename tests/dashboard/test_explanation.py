"""Every view of the explanation, for models and graphs that the browser tests leave out."""

import pytest
from streamlit.testing.v1 import AppTest

from capsmodel.data.graph import Graph
from capsmodel.execution import control
from tests.support import toy_dataset

VIEWS = ["Explanation", "All channels", "Routing", "What if", "Side by side"]
MODELS = {
    "no attention or routing": ("capsgnn", {"attention": False, "routing": False}),
    "coordinates": ("capsgnn", {"coordinates": True}),
    "patches": ("patchycaps", {}),
}
GRAPHS = [
    Graph.from_pairs(1, [], labels=("C",)),
    Graph.from_pairs(40, [], labels=("*<b>", "") * 20),
    Graph.from_pairs(3, [(0, 1)]),
]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    home = str(tmp_path_factory.mktemp("workspace"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CAPSMODEL_HOME", home)
        made = {
            name: control.submit(toy_dataset(classes=3), method, overrides={"epochs": 1, **settings}, max_folds=1)
            for name, (method, settings) in MODELS.items()
        }
        assert {control.wait(run, timeout=600).status for run in made.values()} == {"finished"}
    return home, made


def page(run, graph):
    from dashboard.components.inspect import explanation

    explanation(run, 0, graph, key="odd")


@pytest.mark.parametrize("model", MODELS)
def test_odd_graphs_show_in_every_view(runs, model, monkeypatch):
    home, made = runs
    monkeypatch.setenv("CAPSMODEL_HOME", home)
    for graph in GRAPHS:
        app = AppTest.from_function(page, args=(made[model], graph), default_timeout=300)
        for view in VIEWS + ["Patches"] * (model == "patches"):
            app.session_state["odd-view"] = view
            app.run()
            assert not app.exception, (view, graph.num_nodes, app.exception)
            assert [tab.label for tab in app.tabs if tab.children] == [view]
