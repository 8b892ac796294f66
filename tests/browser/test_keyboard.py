"""The app with no mouse."""

import pandas as pd
import pytest

from components.navigation import STOPS
from tests.browser.driver import await_trace, settle

pytestmark = pytest.mark.browser
FOCUSED = "text => document.activeElement.matches('a, button') && document.activeElement.innerText.endsWith(text)"
ROUND_DONE = "document.activeElement.matches('[data-testid=stSidebarNavLink][href$=data]') && ++rounds > 1"
# One stop is enough for a group that the arrow keys move in. Toolbars repeat what "How to read this" offers.
MISSED = """() => {
    const group = one => one.closest('[role=tablist], [role=radiogroup], [role=toolbar], [data-testid=stDateInput], '
        + '[data-testid=stNumberInput], [data-testid=stSelectbox], [data-testid=stMultiSelect], '
        + '[data-testid=stFileUploader], [data-testid=stDataFrame]') ?? one;
    const reached = new Set([...window.reached].map(group));
    return [...document.querySelectorAll('[data-testid=stMain] :is(button, a[href], input, summary, [role=tab])')]
        .filter(one => one.checkVisibility() && !one.disabled && !one.closest('.modebar') && !reached.has(group(one)))
        .map(one => one.outerHTML.slice(0, 200));
}"""


def press(page, text, key="Enter"):
    """Tab to the control that ends with `text`, and press it."""
    for _ in range(200):
        page.keyboard.press("Tab")
        if page.evaluate(FOCUSED, text):
            page.keyboard.press(key)
            return settle(page)
    pytest.fail(f"Tab never reaches {text}")


def missed(page):
    """The controls in view that a full round of Tab passes by."""
    page.evaluate("rounds = 0; reached = new Set(); addEventListener('focusin', event => reached.add(event.target))")
    for _ in range(400):
        page.keyboard.press("Tab")
        if page.evaluate(ROUND_DONE):
            return page.evaluate(MISSED)
    pytest.fail("Something holds on to the focus")


def test_tab_reaches_every_control_from_a_sample_to_a_download(server, page):
    page.goto(f"{server.url}/data")
    page.get_by_role("button", name="Airline passengers").first.wait_for()
    press(page, "Airline passengers")
    await_trace(page, "Forecast")
    for stop in STOPS.values():
        press(page, stop.title)
        page.get_by_role("heading", name=stop.title, exact=True, level=1).wait_for()
        if stop.name == "compare":
            page.get_by_text("Recommended:").wait_for()
        settle(page)
        assert missed(page) == [], stop.title
    press(page, "Forecast")
    with page.expect_download() as download:
        press(page, "Download CSV")
    assert len(pd.read_csv(download.value.path())) == 12
    page.get_by_role("button", name="HTML report").first.evaluate("button => button.tabIndex = -1")
    assert len(missed(page)) == 1
