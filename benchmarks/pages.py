"""How long Inspect and Channels take to answer in Chromium, on an NCI1 run and on DD's largest graph."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from os import environ
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import expect

from benchmarks.browsing import Visitor, chromium, serving
from capsmodel.data import catalogue
from capsmodel.runs import control
from capsmodel.runs.store import Run

# From the last click to the frame after the drawing's legend is replaced, which the view does on every change.
_STOPWATCH = """view => {
  addEventListener('click', () => { window.clicked = performance.now(); }, true);
  const stop = () => requestAnimationFrame(() => setTimeout(() => { window.waited = performance.now() - clicked; }));
  new MutationObserver(stop).observe(view.querySelector('.legend'), { childList: true });
}"""


def trained(name: str) -> Run:
    run = control.submit(catalogue.load(name), "capsgnn", overrides={"epochs": 2}, max_folds=1)
    if (state := control.wait(run)).status != "finished":
        raise RuntimeError(state.error)
    return run


def server_seconds() -> float:
    """The processor time that the server has used."""
    server = next(child for child in psutil.Process().children() if "streamlit" in child.cmdline())
    return sum(server.cpu_times()[:2])


def visit(visitor: Visitor, route: str, shown: str, **selection: object) -> tuple[float, float]:
    """The wait for a page to load and show the element `shown`, and the server's processor time."""
    start, busy = time.perf_counter(), server_seconds()
    visitor.page.goto(visitor.link(route, **selection))
    expect(visitor.page.locator(shown).first).to_be_visible()
    return time.perf_counter() - start, server_seconds() - busy


def clicks(visitor: Visitor, actions: list[Callable[[], None]]) -> tuple[float, float]:
    """The same for actions that change the drawing, as medians."""
    visitor.settle()
    visitor.page.locator(".view").evaluate(_STOPWATCH)
    waits, work = [], []
    for action in actions:
        visitor.page.evaluate("window.waited = null")
        busy = server_seconds()
        action()
        waits.append(visitor.page.wait_for_function("window.waited").json_value() / 1000)
        visitor.settle()
        work.append(server_seconds() - busy)
    return median(waits), median(work)


def measure(visitor: Visitor, nci1: Run, dd: Run) -> dict[str, tuple[float, float]]:
    sizes = [graph.num_nodes for graph in dd.dataset().graphs]
    largest = sizes.index(max(sizes))
    names = nci1.model(0).trace(nci1.dataset().graphs[0]).measure.channels
    channels: list[Callable[[], None]] = [partial(visitor.select, "Channel", name) for name in names]
    forth, back = (visitor.page.get_by_role("button", name=name).click for name in ("Next", "Previous"))
    return {
        "Home, on a server that has just started": visit(visitor, "", "h1"),
        "NCI1: first visit to Inspect, which loads torch": visit(visitor, "inspect", ".legend svg", run=nci1.id),
        "NCI1: a graph not seen before": clicks(visitor, [forth] * 15),
        "NCI1: another channel": clicks(visitor, channels),
        f"DD: first visit to the largest graph ({max(sizes):,} nodes)": visit(
            visitor, "inspect", ".legend svg", run=dd.id, graph=largest
        ),
        "DD, largest graph: another channel": clicks(visitor, channels),
        "DD: a graph not seen before": clicks(visitor, [forth] * 15),
        "DD: a graph seen before": clicks(visitor, [back] * 9),
        "NCI1: first visit to Channels, until a map shows": visit(visitor, "channels", ".js-plotly-plot", run=nci1.id),
    }


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        environ["CAPSMODEL_HOME"] = home
        nci1, dd = trained("NCI1"), trained("DD")
        with serving(Path(home)) as address, chromium() as browser:
            load = psutil.getloadavg()[0]
            rows = measure(Visitor(browser, address), nci1, dd)
    print("| Step | Wait (s) | Server's processor time (s) |\n|---|--:|--:|")
    for step, (wait, work) in rows.items():
        print(f"| {step} | {wait:.2f} | {work:.2f} |")
    print(f"\nLoad average at the start: {load:.1f}, on {psutil.cpu_count()} cores.")


if __name__ == "__main__":
    main()
