"""Every tab of Inspect and Channels, for the models, targets and graphs that the browser tests leave out."""

import itertools
import re
from dataclasses import replace

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from capsmodel.data.graph import Graph
from capsmodel.execution import control
from tests.support import ROOT, toy_dataset, toy_labels, toy_numbers

TABS = ["explanation", "all-channels", "routing", "what-if", "side-by-side"]
GRAPHS = [
    Graph.from_pairs(1, [], labels=("C",)),
    Graph.from_pairs(40, [], labels=("*<b>", "") * 20),
    Graph.from_pairs(3, [(0, 1)]),
]


def regions():
    """Full directed matrices over five named nodes."""
    dataset, random, pairs = toy_numbers(), np.random.default_rng(0), list(itertools.permutations(range(5), 2))
    names = {"ids": tuple("abcde"), "labels": tuple("abcde"), "directed": True}
    graphs = [Graph.from_pairs(5, pairs, weights=random.normal(size=20), name=g.name, **names) for g in dataset.graphs]
    return replace(dataset, graphs=tuple(graphs))


MODELS = {
    "no attention or routing": (toy_dataset(classes=3), "capsgnn", {"attention": False, "routing": False}),
    "coordinates": (toy_dataset(classes=3), "capsgnn", {"coordinates": True}),
    "patches": (toy_dataset(classes=3), "patchycaps", {}),
    "labels": (toy_labels(), "patchycaps", {}),
    "numbers": (regions(), "capsgnn", {}),
    "blend": (toy_dataset(classes=3), "blend", {}),
}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    home = str(tmp_path_factory.mktemp("workspace"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CAPSMODEL_HOME", home)
        made = {
            name: control.submit(
                dataset, method, overrides={"epochs": 1, **settings}, max_folds=1 + (name == "numbers")
            )
            for name, (dataset, method, settings) in MODELS.items()
        }
        control.wait(made["numbers"], timeout=600)
        control.fit_final(made["numbers"])
        assert {control.wait(run, timeout=600).status for run in made.values()} == {"finished"}
    return home, made


@pytest.fixture
def runs(trained, workspace, monkeypatch):
    monkeypatch.setenv("CAPSMODEL_HOME", trained[0])
    return trained[1]


def shown(app, **address):
    app.query_params = {name: value if isinstance(value, list) else str(value) for name, value in address.items()}
    app.run(timeout=300)
    assert not app.exception, (address, app.exception)
    return app


def page(name, run, **address):
    return shown(AppTest.from_file(ROOT / "pages" / f"{name}.py"), run=run.id, **address)


def words(app):
    return " ".join(each.value for each in [*app.caption, *app.markdown])


def own_graph(run, graph):
    from dashboard.components.inspect import explanation

    explanation(run, 0, graph, key="odd", column=0)


@pytest.mark.parametrize("model", ["no attention or routing", "coordinates", "patches", "blend"])
def test_odd_graphs_show_in_every_tab(runs, model):
    tabs = {"patches": [*TABS, "patches"], "blend": ["explanation", "training-graphs"]}.get(model, TABS)
    for graph, tab in itertools.product(GRAPHS, tabs):
        app = AppTest.from_function(own_graph, args=(runs[model], graph))
        app = shown(app, tab=tab)
        assert [each.label.lower().replace(" ", "-") for each in app.tabs if each.children] == [tab]


@pytest.mark.parametrize(("model", "extra"), [("labels", "patches"), ("numbers", "edges")])
def test_labels_and_numbers_show_in_every_tab_without_the_controls_of_classes(runs, model, extra):
    run = runs[model]
    unmeasured = {"target": run.target.names[1], "graph": 3}
    for tab in [*TABS, extra, "trust"]:
        app = page("inspect_graph", run, tab=tab, colour="contributions", **unmeasured)
        assert not {"True class", "Class"} & {box.label for box in app.selectbox}
    assert "Not measured" in words(page("inspect_graph", run, **unmeasured))
    for tab in ["ranking", "meaning"] + ["representations"] * (model == "labels"):
        assert "Decoder" not in [each.label for each in page("channels", run, tab=tab, **unmeasured).tabs]
    for colouring in ("Measured", "Predicted", "Mistakes" if model == "labels" else "Error"):
        assert not page("channels", run, by=colouring, **unmeasured).multiselect


def test_contributions_to_a_number_add_up_in_its_units(runs):
    run = runs["numbers"]
    text = words(page("inspect_graph", run, target="carbon", graph=5, colour="contributions"))
    nodes, offset, total = map(float, re.search(r"nodes \((.*?)\) and .*? \((.*?)\) sum to \*\*(.*?)\*", text).groups())
    assert total == pytest.approx(run.result(0).scores[5, 1], rel=1e-3)
    assert nodes + offset == pytest.approx(total, rel=1e-3)
    assert total > 100


def test_the_largest_error_comes_first(runs):
    run = runs["numbers"]
    test = run.folds[0].test
    errors = run.target.errors(run.result(0).scores, run.dataset().targets)[test, 1]
    app = page("inspect_graph", run, target="carbon", mistakes="true")
    assert app.query_params["graph"] in (worst := str(test[np.nanargmax(np.abs(errors))]), [worst])


def test_what_if_edits_one_way_of_a_weighted_edge(runs):
    edits = ["join 1 0 2.5", "part 0 1"]
    app = page("inspect_graph", runs["numbers"], tab="what-if", change="weight", edit=edits, node=1, to=0)
    assert "Set the weight from node b to node a to 2.5" in words(app)
    assert "Removed the edge from node a to node b" in words(app)
    assert app.number_input[0].value == 2.5


def test_the_final_model_is_explained_on_its_training_graphs(runs):
    for tab in [*TABS, "edges", "trust"]:
        app = page("inspect_graph", runs["numbers"], fold="final", tab=tab)
        assert next(box for box in app.selectbox if box.label == "Split").options == ["Training graphs", "All graphs"]


def test_flat_attention_is_said_to_be_flat(runs):
    assert "Attention is flat here" in words(page("inspect_graph", runs["no attention or routing"]))
