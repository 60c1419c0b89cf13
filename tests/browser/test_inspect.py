import io

import networkx as nx
import pandas as pd
import pytest
from defusedxml import ElementTree
from PIL import Image
from playwright.sync_api import expect

from capsmodel.explain.editing import RemoveNode, SwitchOff, apply


@pytest.fixture
def run(trained):
    return trained.capsgnn


def show(app, view):
    app.page.get_by_role("tab", name=view).click()
    return app.page.get_by_role("tabpanel", name=view)


def click_a_node(app):
    """Sweep the drawing until a node's tip shows, and click there. Returns the node's name."""
    view = app.page.locator(".view")
    expect(view.locator(".legend svg")).to_be_visible()
    box = view.bounding_box()
    for y in (0.45, 0.35, 0.55):
        for x in range(20, int(box["width"]), 14):
            app.page.mouse.move(box["x"] + x, box["y"] + y * box["height"])
            if tip := view.locator(".tip").text_content():
                app.page.mouse.move(box["x"] + x + 3, box["y"] + y * box["height"])  # off the rim
                if view.locator(".tip").text_content() == tip:
                    app.page.mouse.click(box["x"] + x + 2, box["y"] + y * box["height"])
                    return tip.splitlines()[0]
    raise AssertionError("No node answered to the pointer.")


def test_a_link_shows_its_graph_and_the_graph_follows_the_user(app, run):
    index, dataset = int(run.folds[1].train[5]), run.dataset()
    channel = run.model(1).trace(dataset.graphs[index]).measure.channels[2]
    link = {"run": run.id, "fold": "1", "graph": str(index)}
    app.open("inspect", **link, channel=channel)
    expect(app.page.locator(".verdict-name")).to_have_text(run.class_names[run.result(1).predictions[index]])
    expect(app.page.get_by_text(f"train graph · {dataset.graphs[index].num_nodes} nodes")).to_be_visible()
    expect(app.page.get_by_text("this one does not")).to_be_visible()
    expect(app.page.locator(".legend")).to_contain_text(channel)
    assert app.selection == link | {"attention": channel}

    app.navigate("Home")
    app.navigate("Inspect")
    expect(app.page.locator(".verdict-name")).to_be_visible()
    assert app.selection == link


def test_filters_offer_the_mistakes_among_the_test_graphs(app, run):
    test, targets = run.folds[0].test, run.dataset().targets
    wrong = test[run.result(0).predictions[test] != targets[test]]
    app.open("inspect", run=run.id)
    assert app.selection["graph"] == str(test[0])
    app.page.get_by_text("Mistakes only").click()
    expect(app.page.get_by_text(f"{len(wrong)} match", exact=True)).to_be_visible()
    app.settle()
    app.page.get_by_role("button", name="Next").click()
    app.page.wait_for_url(f"**graph={wrong[1]}*")
    expect(app.page.locator(".stMarkdownBadge")).to_contain_text("Mistake")

    test = run.folds[1].test
    app.select("Fold", "2 of 2")
    app.page.wait_for_url(f"**graph={test[run.result(1).predictions[test] != targets[test]][0]}*")
    expect(app.page.get_by_text("· test graph ·")).to_be_visible()
    expect(app.page.locator(".stMarkdownBadge")).to_contain_text("Mistake")


def test_a_node_opens_and_the_exports_hold_the_explanation(app, run):
    graph, lengths = run.dataset().graphs[7], run.result(0).scores[7]
    app.open("inspect", run=run.id, graph=7)
    name = click_a_node(app)
    expect(app.page.get_by_role("tabpanel").get_by_text("Contribution to")).to_be_visible()
    expect(app.page.get_by_text(name, exact=True).first).to_be_visible()

    app.page.get_by_text("Contributions", exact=True).click()
    gap = abs(lengths[0] - lengths[1])
    expect(app.page.get_by_text(f"sum to {gap:.2f}, the lead of")).to_be_visible()
    app.settle()
    assert pd.read_csv(io.BytesIO(app.export("inspect-drawing", "CSV"))).iloc[:, -1].sum() == pytest.approx(
        gap, abs=1e-4
    )
    network = nx.read_graphml(io.BytesIO(app.export("inspect-drawing", "GraphML")))
    shares = nx.get_node_attributes(network, f"contribution: {run.class_names[0]}")
    assert sum(shares.values()) == pytest.approx(lengths[0], abs=1e-4)
    assert len(ElementTree.fromstring(app.export("inspect-drawing", "SVG")).findall(".//{*}circle")) == graph.num_nodes
    assert len(Image.open(io.BytesIO(app.export("inspect-drawing", "PNG"))).getcolors(10**6)) > 100


def test_channels_routing_and_a_second_graph_are_a_tab_away(app, run):
    trace = run.model(0).trace(run.dataset().graphs[7])
    app.open("inspect", run=run.id, graph=7)
    expect(app.page.locator(".tile, .js-plotly-plot")).to_have_count(0)
    expect(show(app, "All channels").locator(".tile b")).to_have_text(list(trace.measure.channels))

    panel = show(app, "Routing")
    panel.locator(".scatterlayer .trace").last.locator(".point").nth(4).click(force=True)
    expect(panel.locator(".legend")).to_contain_text(f"Feeding {trace.voting_channels[4]}")
    app.settle()
    couplings = pd.read_csv(io.BytesIO(app.export("inspect-routing", "CSV")))
    assert couplings.groupby(["round", "from"]).coupling.sum().to_numpy() == pytest.approx(1, abs=1e-4)
    assert b"<svg" in app.export("inspect-routing", "SVG")

    expect(show(app, "Side by side").locator(".view")).to_have_count(2)
    expect(show(app, "Trust").get_by_text("Two folds share")).to_be_visible()


def test_what_if_shows_before_and_after_and_can_be_undone(app, run):
    graph, model = run.dataset().graphs[7], run.model(0)
    app.open("inspect", run=run.id, graph=7)
    panel = show(app, "What if")
    expect(panel.get_by_role("button", name="Remove")).to_be_visible()
    name = click_a_node(app)
    edits = [RemoveNode(int(name.split()[1])), SwitchOff(0)]

    def expect_scores_after(count):
        edited = apply(graph, edits[:count])
        pairs = zip(model.trace(graph).lengths, model.trace(edited.graph, edited.silenced).lengths, strict=True)
        expect(panel.get_by_role("listitem")).to_have_count(count)
        expect(panel.locator(".bars > span:nth-child(3n)")).to_have_text([f"{a:.2f} → {b:.2f}" for a, b in pairs])

    expect(panel.get_by_role("combobox", name="Node")).to_have_value(name)
    app.settle()
    app.double_click(panel.get_by_role("button", name="Remove"))
    expect_scores_after(1)
    app.select("Edit", "Switch off")
    panel.get_by_role("button", name="Switch off").click()
    expect_scores_after(2)
    app.page.reload()
    expect_scores_after(2)
    panel.get_by_role("button", name="Undo").click()
    expect_scores_after(1)
    panel.get_by_role("button", name="Reset").click()
    expect(panel.get_by_text("None yet")).to_be_visible()


def test_a_double_click_adds_one_edge(app, run):
    ends = run.dataset().graphs[7].atoms[:, 2].nonzero()[0]  # atoms with a hydrogen to give up
    app.open("inspect", run=run.id, graph=7, tab="what-if", change="edge", node=ends[0], to=ends[-1])
    app.page.get_by_role("button", name="Add edge").dblclick()
    expect(app.page.get_by_role("button", name="Remove edge")).to_be_visible()
    app.settle()
    assert app.page.url.count("edit=") == 1
    app.double_click(app.page.get_by_role("button", name="Remove edge"))
    expect(app.page.get_by_role("button", name="Add edge")).to_be_visible()
    assert app.page.url.count("edit=") == 2


def test_a_patch_model_shows_its_patches_and_claims_no_attention(app, trained):
    graph = trained.patchy.dataset().graphs[7]
    patches = trained.patchy.model(0).trace(graph).patches
    app.open("inspect", run=trained.patchy.id, graph=7)
    expect(app.page.get_by_text("not attention").first).to_be_visible()
    panel = show(app, "Patches")
    expect(panel.get_by_text(f"chose {(patches[:, 0] >= 0).sum()} of {graph.num_nodes} nodes")).to_be_visible()
    app.select("Patch", "Patch 3,")
    expect(panel.get_by_text(f"1. node {patches[2, 0]}", exact=True)).to_be_visible()
    app.settle()
    row = pd.read_csv(io.BytesIO(app.export("inspect-patch-row", "CSV")), index_col="slot")
    assert row.idxmax(axis=1).tolist() == [graph.labels[node] for node in patches[2]]
    for view in ("All channels", "Routing", "What if"):
        expect(show(app, view).locator(".legend svg")).to_be_visible()
