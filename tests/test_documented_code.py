"""The examples and the manual's Python run as they are printed, and its links hold."""

import re
import runpy

import pytest

from tests.execution.live import shared_workspace as shared_workspace
from tests.support import ROOT

SAMPLES = {
    f"{page} {number}": source
    for page in ("README.md", "docs/python.md", "docs/layers.md", "docs/datasets.md")
    for number, source in enumerate(re.findall("```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S), 1)
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_runs_and_its_assertions_hold(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile(SAMPLES[name], name, "exec"), {})


def test_the_grid_search_finds_a_model_that_beats_chance(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(script := ROOT / "examples/grid_search.py"))
    assert float(re.search(r"best: (\S+)", capsys.readouterr().out)[1]) > 0.8
    assert len(script.read_text().splitlines()) < 40


def headings(page):
    titles = re.findall("^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_to_a_file_and_a_heading(page):
    for name, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / name if name else page
        assert linked.exists(), name
        assert not heading or heading in headings(linked), f"{name}#{heading}"
