"""How long the pages take to answer in Chromium, on an NCI1 run and on DD's largest graph."""

import os
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import psutil

from benchmarks.browsing import Visitor, chromium, serving
from capsmodel.arrays import Array
from capsmodel.execution import control
from capsmodel.store.runs import Run

_LEGEND, _MAP = ".legend svg", ".map .keys span"  # each is replaced when its drawing changes
# From the next click to the end of the first frame in which a new element stands in for the old one.
_STOPWATCH = """(old, selector) => {
  const root = old.getRootNode();
  window.waited = null;
  addEventListener('click', () => {
    const clicked = performance.now();
    const look = () => old.isConnected || !root.querySelector(selector)
      ? requestAnimationFrame(look)
      : setTimeout(() => { window.waited = performance.now() - clicked; });
    look();
  }, { capture: true, once: true });
}"""


class Meter:
    """Measures a step as three times in seconds: the user's wait, the server's work and the page's own work."""

    def __init__(self, visitor: Visitor) -> None:
        self.visitor, self.page = visitor, visitor.page
        self.server = next(child for child in psutil.Process().children() if "streamlit" in child.cmdline())
        self.devtools = self.page.context.new_cdp_session(self.page)
        self.devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def _work(self) -> Array:
        metrics = {
            metric["name"]: metric["value"] for metric in self.devtools.send("Performance.getMetrics")["metrics"]
        }
        return np.array([sum(self.server.cpu_times()[:2]), metrics["TaskDuration"]])

    def visit(self, route: str, shown: str, **selection: object) -> Array:
        """Follow a link from outside, until the element `shown` is there."""
        start, before = time.perf_counter(), self._work() * (1, 0)  # a page's count starts again when it loads
        self.page.goto(self.visitor.link(route, **selection))
        self.page.locator(shown).first.wait_for()
        return np.array([time.perf_counter() - start, *(self._work() - before)])

    def navigate(self, title: str, shown: str) -> Array:
        """Go to a page by the bar at the top, until the element `shown` is there."""
        self.visitor.settle()
        link = self.page.get_by_test_id("stTopNavLink").filter(has_text=title).filter(visible=True).first
        link.hover()
        start, before = time.perf_counter(), self._work()
        link.click()
        self.page.locator(shown).first.wait_for()
        return np.array([time.perf_counter() - start, *(self._work() - before)])

    def clicks(
        self, clicks: Sequence[Callable[[], object]], prepare: Callable[[], object] = lambda: None, drawn: str = _LEGEND
    ) -> Array:
        """The medians over clicks that replace the element `drawn`. `prepare` runs before each, and is not counted."""
        self.visitor.settle()
        rows = []
        for click in clicks:
            prepare()
            self.page.locator(drawn).first.evaluate(_STOPWATCH, drawn)
            before = self._work()
            click()
            waited = self.page.wait_for_function("window.waited", polling=100).json_value() / 1000
            rows.append([waited, *(self._work() - before)])
            self.visitor.settle()
        return np.median(rows, axis=0)


def trained(name: str) -> Run:
    return control.train(name, overrides={"epochs": 2}, max_folds=1)


def measure(meter: Meter, dd: Run) -> dict[str, Array]:
    page, sizes = meter.page, [graph.num_nodes for graph in dd.dataset().graphs]
    open_channels = page.get_by_role("combobox", name="Channel").click
    channels = [page.locator("[role=option]").nth(place).click for place in (1, 2, 3, 4, 5, 6, 1)]
    forth = [page.locator("button", has_text="Next").filter(visible=True).click] * 15

    def open_when_mapped() -> None:
        page.get_by_text("t-SNE of").wait_for()
        page.get_by_text("PCA stands in").wait_for(state="detached")
        meter.visitor.settle()
        open_channels()

    started, home = time.monotonic(), meter.visit("", "[data-testid=stMetric]")
    time.sleep(max(0, started + 10 - time.monotonic()))
    inspect = partial(meter.visit, "inspect", _LEGEND)
    return {
        "Home, on a server that has just started": home,
        "NCI1: first visit to Inspect, ten seconds after the start": meter.navigate("Inspect", _LEGEND),
        "NCI1: next graph": meter.clicks(forth),
        "NCI1: another channel": meter.clicks(channels, open_channels),
        "NCI1: first visit to Channels, while t-SNE starts": meter.navigate("Channels", _MAP),
        "NCI1: another channel's map": meter.clicks(channels, open_when_mapped, _MAP),
        f"DD: link to the largest graph ({max(sizes):,} nodes)": inspect(run=dd.id, graph=sizes.index(max(sizes))),
        "DD, largest graph: another channel": meter.clicks(channels, open_channels),
        "DD: next graph": meter.clicks(forth),
    }


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["CAPSMODEL_HOME"] = home
        dd = trained("DD")
        trained("NCI1")  # the latest, which the pages open by themselves
        with chromium() as browser, serving(Path(home)) as address:
            rows = measure(Meter(Visitor(browser, address)), dd)
            load = psutil.getloadavg()[0]
    print("| Step | Wait (s) | Server's work (s) | Page's work (s) |\n|---|--:|--:|--:|")
    for step, times in rows.items():
        print(f"| {step} | {' | '.join(f'{seconds:.2f}' for seconds in times)} |")
    print(f"\nLoad average: {load:.1f}, on {psutil.cpu_count()} cores.")


if __name__ == "__main__":
    main()
