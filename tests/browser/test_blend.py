import numpy as np
from playwright.sync_api import expect

from capsmodel.execution import control
from tests.execution.live import finish


def test_a_blend_leads_to_the_training_graphs_that_weigh_most_and_opens_in_every_page(app, trained):
    page, dataset = app.page, trained.capsgnn.dataset()
    run = finish(control.submit(dataset, "blend", overrides={"epochs": 2}, max_folds=1))
    try:
        index = run.folds[0].test[0]
        found = run.model(0).trace(dataset.graphs[index]).precedents
        heaviest = found.graphs[np.abs(found.parts[:, 0]).argmax()]
        app.open("inspect", run=run.id, graph=index, tab="training-graphs")
        page.locator(".tile").nth(1).click()
        expect(page.get_by_text(f"train graph · {dataset.graphs[heaviest].num_nodes} nodes")).to_be_visible()
        app.settle()
        assert int(app.selection["graph"]) == heaviest and heaviest in run.folds[0].train
        page.go_back()
        expect(page.locator(".tile").first).to_contain_text(dataset.graphs[index].name)
        app.settle()
        for title in ("Channels", "Compare", "Classify", "Train", "Home"):
            app.navigate(title)
    finally:
        control.delete(run)  # it would be the latest run of the other tests
