"""The dashboard in a server process and a headless Chromium, for the page benchmark and the browser tests."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Literal
from urllib.parse import parse_qsl, urlencode, urlsplit

from playwright.sync_api import Browser, BrowserContext, Locator, expect, sync_playwright
from playwright.sync_api import TimeoutError as BrowserTimeout

from dashboard.files import ROOT

PATIENCE = 120_000  # milliseconds: only a fault should ever take this long, even on a busy machine
_GLANCE = 10_000
_QUIET = [
    "--disable-gpu",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# Errors may come and go between two looks of a test, so the page itself watches for them.
_WATCH = """
new MutationObserver(() => {
  for (const shown of document.querySelectorAll('[data-testid=stException], [data-testid=stAlert], strong'))
    if (shown.dataset.testid === 'stException' || /Something went wrong|BidiComponent/.test(shown.textContent))
      reportFault(shown.textContent);
}).observe(document, { childList: true, subtree: true });
"""


@contextmanager
def chromium() -> Iterator[Browser]:
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)


@contextmanager
def serving(home: Path, datasets: Path | None = None) -> Iterator[str]:
    """Serve the workspace `home` with a bare `streamlit run`, and give the address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "streamlit", "run", "--server.headless=true", f"--server.port={port}"]
    places = {"CAPSMODEL_HOME": str(home)} | ({"CAPSMODEL_DATASETS": str(datasets)} if datasets else {})
    server = subprocess.Popen(command, cwd=ROOT, env=os.environ | places, stdout=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + PATIENCE / 1000
        while not _listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("The dashboard did not start.")
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def _listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@cache
def _window(browser: Browser, theme: Literal["light", "dark"]) -> BrowserContext:
    """Tabs share one, and so the scripts that it has compiled. Animations are costly when drawn in software."""
    return browser.new_context(viewport={"width": 1366, "height": 800}, color_scheme=theme, reduced_motion="reduce")


class Visitor:
    """One browser tab at laptop size. `page` is Playwright's."""

    def __init__(self, browser: Browser, address: str, theme: Literal["light", "dark"] = "light") -> None:
        self.address = address
        self.page = _window(browser, theme).new_page()
        self.page.set_default_timeout(PATIENCE)
        self._faults: list[str] = []
        self.page.on("request", lambda request: self._check(request.url))
        self.page.on("websocket", lambda connection: self._check(connection.url))
        self.page.on("pageerror", lambda error: self._faults.append(f"Script error: {error.stack}"))
        self.page.expose_function("reportFault", lambda text: self._faults.append(text))
        self.page.add_init_script(_WATCH)

    def _check(self, url: str) -> None:
        if urlsplit(url).hostname not in (None, "127.0.0.1"):
            self._faults.append(f"A request left loopback: {url}")

    def faults(self) -> set[str]:
        """Requests to other hosts, script errors and exceptions shown, so far."""
        self.page.evaluate("0")  # lets pending events arrive
        return set(self._faults)

    @property
    def selection(self) -> dict[str, str]:
        """What the URL says."""
        return dict(parse_qsl(self.page.evaluate("location.search").removeprefix("?")))

    def link(self, route: str, **selection: object) -> str:
        return f"{self.address}/{route}?{urlencode(selection)}"

    def open(self, route: str = "", **selection: object) -> None:
        """Load a page afresh, as a link from elsewhere would: `open("inspect", run=run.id, graph=7)`."""
        self.page.goto(self.link(route, **selection))
        self.page.locator("h1").wait_for()
        self.settle()

    def navigate(self, title: str) -> None:
        """Go to a page by the bar at the top."""
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).filter(visible=True).first.click()
        self.page.wait_for_function("title => document.title.startsWith(title)", arg=title)
        self.settle()

    def settle(self) -> None:
        """Wait until the page has finished running. After a click, `expect` what it changes instead."""
        self.page.locator('[data-testid="stApp"][data-test-script-state="notRunning"]').wait_for()
        expect(self.page.locator('[data-stale="true"], [data-testid="stSkeleton"]')).to_have_count(0)
        assert not self._faults, self._faults

    def select(self, label: str, option: str) -> None:
        """Pick the first option that contains `option` in the select box with this label."""
        box = self.page.get_by_role("combobox", name=re.compile(rf"(^|\. ){re.escape(label)}$")).first
        for _ in range(PATIENCE // _GLANCE):  # the list can close under the click while the page is still moving
            box.click()
            box.fill(option)
            with suppress(BrowserTimeout):
                return self.page.get_by_role("option").filter(has_text=option).first.click(timeout=_GLANCE)
        raise AssertionError(f"{label!r} does not offer {option!r}.")

    def double_click(self, button: Locator) -> None:
        """The worst kind: the second click falls on whatever the first has put in the button's place."""
        before = button.element_handle()
        button.click()
        before.wait_for_element_state("hidden")
        self.settle()
        self.page.mouse.down(click_count=2)
        self.page.mouse.up(click_count=2)
        self.settle()

    def export(self, key: str, kind: str) -> bytes:
        """The file that the export menu of the chart or drawing `key` saves as `kind`, such as "SVG"."""
        self.page.locator(f".st-key-export-{key} button").filter(visible=True).click()
        with self.page.expect_download() as download:
            self.page.get_by_role("menuitem", name=kind).click()
        return Path(download.value.path()).read_bytes()
