"""Charts as the browser draws them."""

import pytest

from components.navigation import STOPS
from core.lessons.registry import LESSONS
from tests.browser import driver

pytestmark = pytest.mark.browser
CHARTS = "[...document.querySelectorAll('[class*=st-key-chart-] .js-plotly-plot')].filter(one => one.checkVisibility())"
# Plotly works out a chart's points again only when it means to draw them again.
DRAWN_AGAIN = f"""async () => {{
    const again = [];
    for (const chart of {CHARTS}) {{
        const before = chart.calcdata, width = chart.layout.width;
        await Plotly.react(chart, JSON.parse(JSON.stringify({{data: chart.data, layout: chart.layout}})));
        if (chart.calcdata !== before || !Number.isInteger(width)) again.push(chart.parentElement.ariaLabel);
    }}
    return again;
}}"""
# Labels inside an opaque bar or cell take their colour from it.
DARK_TEXT = f"""{CHARTS}.filter(chart => !chart.data[0].colorscale?.[0][1].startsWith('#'))
    .flatMap(chart => [...chart.querySelectorAll('text:not(.bartext-inside)')])
    .filter(text => Math.max(...getComputedStyle(text).fill.match(/\\d+/g).slice(0, 3)) < 110)
    .map(text => text.textContent)"""


def views(server, page):
    """Show each tab of each page, and each lesson, and yield its name."""
    page.goto(server.url)
    page.get_by_role("button", name="Bike sharing").first.click()
    driver.await_trace(page, "Forecast")
    for stop in STOPS.values():
        driver.visit(page, stop.title)
        if stop.name == "compare":
            page.get_by_text("Recommended:").first.wait_for()
        yield stop.title
        for name in page.get_by_role("tab", selected=False).all_inner_texts():
            page.get_by_role("tab", name=name, exact=True).click()
            driver.settle(page)
            yield f"{stop.title}: {name}"
    for lesson in LESSONS:
        page.goto(f"{server.url}/learn?lesson={lesson.name}")
        page.locator(".js-plotly-plot .main-svg").first.wait_for()
        driver.settle(page)
        yield lesson.title


def test_every_chart_is_drawn_once_and_can_be_read_in_the_dark(server, browser):
    page, count = driver.new_page(browser, color_scheme="dark"), 0
    for name in views(server, page):
        page.wait_for_function(f"{CHARTS}.every(chart => chart.layout?.width)")
        count += page.evaluate(f"{CHARTS}.length")
        assert (name, page.evaluate(DRAWN_AGAIN), page.evaluate(DARK_TEXT)) == (name, [], [])
    page.context.close()
    assert count > 40


def test_a_chart_shows_before_its_width_is_measured(server, page):
    page.goto(f"{server.url}/learn?lesson=arma")
    driver.await_trace(page, "ARMA")
    hidden = "chart => (chart.style.visibility = 'hidden') && getComputedStyle(chart).visibility"
    assert page.locator(".js-plotly-plot").first.evaluate(hidden) == "visible"
