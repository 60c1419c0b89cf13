"""Find a page's controls without knowing the page, and change them as a user would."""

from contextlib import suppress
from dataclasses import dataclass

from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect

# Marks each control with an id, and gives the ids with what the controls hold, and the page's words.
_SURVEY = """() => {
  const checked = (box) => [...box.querySelectorAll('input:checked, [aria-checked=true]')];
  const typed = (box) => box.querySelector('input, textarea').value;
  const choice = (box) => checked(box).map((each) => (each.closest('label') ?? each).innerText).join();
  const kinds = {
    '[data-testid=stSelectbox]': ['select', typed],
    '[data-testid=stMultiSelect]': ['select', (box) => box.innerText],
    '[data-testid=stRadio]': ['choice', choice],
    '[data-testid=stButtonGroup]': ['choice', choice],
    '[data-testid=stCheckbox]': ['switch', (box) => checked(box).length],
    '[data-testid=stSlider]': ['slider', (box) => box.innerText],
    '[data-testid=stNumberInput]': ['number', typed],
    '[data-testid=stTextInput], [data-testid=stTextArea]': ['text', typed],
    '[class*="st-key-view-"][class*="-table-"]': ['table', () => ''],
    '[data-testid=stExpander] summary': ['expander', (box) => box.parentElement.open],
    '[role=tab]': ['tab', (box) => box.getAttribute('aria-selected') === 'true'],
  };
  const main = document.querySelector('[data-testid=stMain]');
  const shown = (query) => [...main.querySelectorAll(query)].filter(
    (each) => each.checkVisibility() && !each.closest('[class*="st-key-draft-"], [data-testid=stForm]'));
  main.querySelectorAll('[data-control]').forEach((each) => delete each.dataset.control);
  const controls = [];
  for (const box of shown(Object.keys(kinds).join())) {
    const [kind, holds] = Object.entries(kinds).find(([query]) => box.matches(query))[1];
    if (box.querySelector('input:disabled, textarea:disabled')) continue;
    const label = box.querySelector(kind === 'expander' ? 'p' : '[data-testid=stWidgetLabel]')?.textContent;
    const name = kind === 'table' ? box.className.match(/view-(.*?)-table/)[1] : label || box.textContent;
    const tab = box.closest('[role=tabpanel]') ? main.querySelector('[role=tab][aria-selected=true]').innerText : '';
    box.dataset.control = controls.length;
    controls.push({ kind, name, tab, holds: holds(box) });
  }
  const words = 'h1, h2, h3, .stMarkdown, .stMetric, .stAlert, .stHtml';
  return { address: location.pathname + location.search, controls, words: shown(words).map((each) => each.innerText) };
}"""


@dataclass(frozen=True)
class Control:
    kind: str
    name: str
    tab: str  # the one that it is in


def survey(app):
    """The address, what each control holds, and the page's words, once the maps and other background work are ready."""
    expect(app.page.get_by_text("PCA stands in")).to_have_count(0)
    app.settle()
    expect(app.page.get_by_text("Working:")).to_have_count(0)
    app.settle()
    return app.page.evaluate(_SURVEY)


def controls_in(view):
    """By control, its position. The open tab is left out."""
    return {
        Control(each["kind"], each["name"], each["tab"]): place
        for place, each in enumerate(view["controls"])
        if not (each["kind"] == "tab" and each["holds"])
    }


def _open_list(page, field):
    """A list closes when the page scrolls, and the scroll that brings its box into view may end after the click."""
    for _ in range(10):
        field.click()
        page.evaluate("new Promise((done) => setTimeout(() => requestAnimationFrame(done), 150))")
        with suppress(BrowserTimeout):
            return page.get_by_role("option").first.wait_for(timeout=3000)
        field.blur()
    raise AssertionError("The list does not open.")


def change(page, control, place):
    """False if the control offers nothing else."""
    box = page.locator(f'[data-control="{place}"]')
    field = box.locator("input, textarea").first
    match control.kind:
        case "select":
            _open_list(page, field)
            others = page.get_by_role("option", selected=False).filter(has_not_text="Select all")
            if offered := others.count():
                others.first.click()
            if not offered or box.get_attribute("data-testid") == "stMultiSelect":
                page.keyboard.press("Escape")
            return bool(offered)
        case "choice":
            others = box.locator("label:has(input:not(:checked)), button[aria-checked=false], [aria-pressed=false]")
            if not others.count():
                return False
            others.first.click()
        case "slider":
            at_end = field.evaluate("slider => slider.value === slider.max")
            field.press("ArrowLeft" if at_end else "ArrowRight")
        case "number":
            step = "i => +(+i.value + (i.max && +i.value + +i.step > +i.max ? -i.step : +i.step)).toPrecision(9)"
            field.fill(f"{field.evaluate(step):g}")
            field.press("Enter")
        case "text":
            field.fill("CCO")
            field.press("Control+Enter" if box.locator("textarea").count() else "Enter")
        case "table":
            box.locator("canvas").first.wait_for()
            if box.locator("tbody tr").count() < 2:
                return False
            row = 1 if box.locator("tbody tr").first.get_attribute("aria-selected") == "true" else 0
            box.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 33 * (row + 1.5)}, delay=50)
        case "switch":
            box.locator("label").first.click()
        case _:
            box.click()
    return True
