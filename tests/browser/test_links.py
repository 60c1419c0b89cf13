"""Links and history: one move is one step, and a link to something that is gone shows nothing else in its place."""

import shutil

from playwright.sync_api import expect

from capsmodel.execution import control


def expect_only(app, message):
    expect(app.page.locator(".st-key-broken-link")).to_contain_text(message)
    app.settle()
    expect(app.page.locator(".js-plotly-plot, .view, .tile, [data-testid=stMetric]")).to_have_count(0)
    expect(app.page.get_by_role("button", name="Delete")).to_have_count(0)


def test_each_change_of_page_is_one_step_back(app):
    app.open()
    app.navigate("Train")
    app.navigate("Inspect")
    assert {"run", "fold", "graph"} <= set(app.selection)
    for title in ("Train", "Home"):
        app.page.go_back()
        app.page.wait_for_function("title => document.title.startsWith(title)", arg=title)
        app.settle()
    app.page.go_back()
    assert app.page.url == "about:blank"


def test_a_link_to_nothing_says_so_in_plain_text_and_offers_a_way_on(app, trained):
    run = {"run": trained.capsgnn.id}
    links = [
        *(
            (route, {"run": "![x](/y.png)"}, "There is no run '![x](/y.png)'")
            for route in ("train", "compare", "channels")
        ),
        ("inspect", {"run": trained.wl.id}, "has no capsules"),
        ("channels", run | {"fold": 5}, "folds go from 0 to 1"),
        ("channels", run | {"channel": "Graph capsule 99"}, "Graph capsule 99"),
        ("inspect", run | {"tab": "patches"}, "'patches'"),
        ("inspect", run | {"tab": "what-if", "edit": "remove 999"}, "do not fit this graph"),
        ("inspect", run | {"graph": 9999}, "graphs go from 0 to"),
    ]
    for route, address, message in links:
        app.open(route, **address)
        expect_only(app, message)
    app.page.get_by_role("button", name="Go on without it").click()
    expect(app.page.locator(".verdict-name")).to_be_visible()
    assert app.selection["run"] == trained.capsgnn.id


def test_a_run_that_is_deleted_under_a_tab_is_not_replaced_by_another(app, trained):
    shutil.copytree(trained.capsgnn.folder, trained.capsgnn.folder.with_name("doomed"))
    try:
        app.open("inspect", run="doomed")
        expect(app.page.locator(".verdict-name")).to_be_visible()
    finally:
        control.delete("doomed")
    app.page.get_by_role("tab", name="Routing").click()
    expect_only(app, "There is no run 'doomed'")
    app.select("Run", "PatchyCapsules")
    expect(app.page.get_by_text("The nodes that feed this capsule")).to_be_visible()


def test_a_tab_that_the_next_run_lacks_gives_way_to_the_first(app, trained):
    app.open("inspect", run=trained.patchy.id, graph=int(trained.patchy.folds[0].test[3]), tab="patches")
    graph = app.selection["graph"]
    app.select("Run", "CapsGNN on ChEMBL")
    expect(app.page.locator(".verdict-name")).to_be_visible()
    assert "tab" not in app.selection
    assert app.selection["graph"] == graph
