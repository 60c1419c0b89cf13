import shutil
import subprocess
import sys

from playwright.sync_api import expect

from benchmarks.browsing import Visitor, serving
from capsmodel.execution import control
from capsmodel.store import results
from tests.support import ROOT

FIRST_PAGE = """
import sys
from streamlit.testing.v1 import AppTest

page = AppTest.from_string("from dashboard.app import main; main()", default_timeout=120).run()
assert not page.exception and page.metric, page.exception
print(sorted({"torch", "torch_geometric"} & set(sys.modules)))
"""


def test_the_first_page_shows_results_without_importing_torch(trained):
    done = subprocess.run([sys.executable, "-c", FIRST_PAGE], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.strip() == "[]", done.stderr


def test_a_deep_link_is_the_first_request_of_a_server(browser, trained, shared_home):
    run, link = trained.capsgnn, {"run": trained.capsgnn.id, "fold": "1", "graph": "12"}
    with serving(shared_home) as address:
        app = Visitor(browser, address, "dark")
        app.open("inspect", **link)
        nodes = run.dataset().graphs[12].num_nodes
        expect(app.page.get_by_role("group", name=f"Drawing of {nodes} nodes")).to_be_visible()
        expect(app.page.locator(".legend svg")).to_have_css("color", "rgb(230, 232, 240)")  # the dark theme's ink
        assert (app.selection, app.faults()) == (link, set())
        app.page.close()


def test_a_damaged_file_is_named_without_a_traceback(app, trained):
    copy = shutil.copytree(trained.capsgnn.folder, trained.capsgnn.folder.with_name("damaged"))
    try:
        (copy / f"fold-0.{results.WEIGHTS}").write_bytes(b"cut")
        app.open("inspect", run="damaged")
        expect(app.page.get_by_test_id("stAlert")).to_contain_text("truncated or damaged")
        app.select("Fold", "2 of 2")
        expect(app.page.locator(".verdict-name")).to_be_visible()
    finally:
        control.delete("damaged")
