"""The address is the view: every control of every page is in the URL, one change is one step, and Back undoes it."""

from contextlib import suppress

import pytest
from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect

from benchmarks.browsing import PATIENCE, Visitor, serving
from capsmodel.execution import control
from dashboard.navigation import ROUTES
from tests.browser.controls import change, controls_in, survey
from tests.store.staging import stage_study
from tests.support import toy_dataset, toy_numbers

DEEPEST = 45  # Chromium keeps 50 history entries


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A small workspace in which nothing is training."""
    home = tmp_path_factory.mktemp("controls")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CAPSMODEL_HOME", str(home))
        for depths in ("1,2", "2,3"):
            stage_study("search", method="wl", vary={"depth": depths})
        brief = {"overrides": {"epochs": 1}, "max_folds": 2}
        runs = [control.submit(toy_numbers(), "capsgnn", **brief)]
        runs += [control.submit(toy_dataset(classes=3), "histogram", max_folds=2)]
        runs += [control.submit(toy_dataset(classes=3), method, **brief) for method in ("patchycaps", "capsgnn")]
        assert {control.wait(run, timeout=600).status for run in runs} == {"finished"}
    with serving(home) as address:
        yield address


def expect_view(app, view):
    for _ in range(PATIENCE // 250):
        if (found := survey(app)) == view:
            return
        app.page.wait_for_timeout(250)
    assert found["address"] == view["address"]
    assert found["controls"] == view["controls"], view["address"]
    assert found["words"] == view["words"], view["address"]


class Explorer:
    """Changes one control after another, has a stranger open the result, tries the tabs, and goes back step by step."""

    def __init__(self, app, browser):
        self.app, self.browser, self.tried, self.changed = app, browser, set(), []

    def share(self, view):
        """The other theme has a browser context of its own, which keeps nothing but the scripts it has compiled."""
        stranger = Visitor(self.browser, self.app.address, "dark")
        stranger.page.goto(stranger.address + view["address"])
        stranger.page.locator("h1").wait_for()
        expect_view(stranger, view)
        stranger.page.evaluate("localStorage.clear()")
        stranger.page.context.clear_cookies()
        assert not stranger.faults()
        stranger.page.close()

    def explore(self, depth=0):
        view, is_last = survey(self.app), True
        controls = {} if depth == DEEPEST else controls_in(view)
        for each in controls:
            if each.kind != "tab" and each not in self.tried:
                self.tried.add(each)
                is_last &= not self.step(each, controls[each], view, depth)
        if is_last and depth:
            self.share(view)
        tabs = [each for each in controls if each.kind == "tab" and each not in self.tried]
        self.tried.update(tabs)
        for each in tabs:
            self.step(each, controls[each], view, depth)

    def step(self, each, place, view, depth):
        page = self.app.page
        if not change(page, each, place):
            return False
        with suppress(BrowserTimeout):
            page.wait_for_function("old => location.pathname + location.search !== old", arg=view["address"])
        after = survey(self.app)
        assert after["address"] != view["address"], f"{each} is not in the address {view['address']}."
        assert not page.locator(".st-key-broken-link").count(), f"{each} leads to {after['address']}, which is broken."
        self.changed.append(each)
        self.explore(depth + 1)
        page.go_back()
        expect_view(self.app, view)
        return True


@pytest.mark.parametrize("page", range(len(ROUTES)), ids=list(ROUTES))
def test_every_control_of_every_page_is_in_the_address_and_back_undoes_it(browser, server, page):
    app = Visitor(browser, server)
    app.open()
    links = app.page.get_by_test_id("stTopNavLink").filter(visible=True)
    expect(links).to_have_count(len(ROUTES))
    app.open(links.nth(page).evaluate("link => link.href").removeprefix(f"{server}/"))
    explorer = Explorer(app, browser)
    explorer.explore()
    assert explorer.changed or page == 0
    assert not app.faults()
    app.page.close()
