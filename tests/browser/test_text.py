"""Users' text stays text, on the pages and in their charts."""

import numpy as np
import pandas as pd
import pytest

from core.recipe import Recipe
from core.saving.project import Project, write_project
from core.source import Source
from tests.browser.driver import await_trace, settle, upload, visit
from tests.support import dated, seasonal

pytestmark = pytest.mark.browser

MARKUP = '=1+1 <b>x</b> ![a](b) %{y} :smile: "two\nlines"'
TARGET, COLUMN, SERIES, FILE = (f"{MARKUP} {what}" for what in ("sales", "price", "shop", "file.csv"))
RENDERED = """() => [...document
    .querySelectorAll('b, strong, tspan[style*=bold], img[alt=a], [data-testid=stException]')]
    .filter(found => found.textContent === 'x' || found.matches('img, div')).map(found => found.outerHTML)"""
VISITS = {
    "Data": (),
    "Prepare": (),
    "Explore": ("Other columns",),
    "Smooth": (),
    "Features": ("One feature",),
    "Compare": ("Inside a model",),
    "Forecast": ("Why this number", "Scenarios", "Adjust"),
}


def project():
    price = np.random.default_rng(0).uniform(4, 8, 60).round(2)
    one = pd.DataFrame({TARGET: dated(seasonal(60) + 100 - 10 * price), COLUMN: price}).rename_axis("month")
    content = pd.concat([one.assign(shop=SERIES), (2 * one).assign(shop="plain")]).to_csv().encode()
    source = Source(FILE, content)
    read = Project((source,), Recipe().set("reading.keys", ["shop"])).data
    target, column = (
        next(name for name in (read.target, *read.columns()) if name.endswith(end)) for end in ("sales", "price")
    )
    forecasting = {
        "model": "linear",
        "scenarios": [{"name": MARKUP}, {"name": "Base"}],
        "adjustments": [{"how": "percent", "value": 5, "reason": MARKUP}],
    }
    choices = {
        "reading": {"target": target, "keys": ["shop"], "roles": {column: "known"}},
        "shown_series": next(name for name in read.names if name != "plain"),
        "comparing": {"models": ["linear", "naive"]},
        "forecasting": forecasting,
    }
    return write_project(Project((source,), Recipe.parse(choices)))


def written(locator):
    return " ".join(" ".join(locator.all_text_contents()).replace("\u2060", "").split())


def assert_text_stays_text(page, where):
    assert page.evaluate(RENDERED) == [], where
    assert "😄" not in written(page.locator("body")), where
    assert page.get_by_test_id("stAlertContentError").all_inner_texts() == [], where


def test_names_that_look_like_markup_show_as_written(server, page, tmp_path):
    (file := tmp_path / "work.lagwise").write_bytes(project())
    page.goto(server.url)
    upload(page, file)
    await_trace(page, "Forecast")
    shown = " ".join(MARKUP.split())
    assert f"{shown} file.csv" in written(page.locator("body"))
    for title, tabs in VISITS.items():
        visit(page, title)
        page.locator(".js-plotly-plot").first.wait_for()
        assert_text_stays_text(page, title)
        for tab in tabs:
            page.get_by_role("tab", name=tab).click()
            settle(page)
            assert_text_stays_text(page, tab)
    assert f"{shown} sales for {shown} shop is expected" in written(page.get_by_test_id("stMarkdown"))
    assert f"{shown} sales" in written(page.locator(".js-plotly-plot .ytitle"))
    page.get_by_role("tab", name="Scenarios").click()
    await_trace(page, "Base")
    settle(page)
    chart = page.locator(".js-plotly-plot").last
    assert shown in written(chart.locator(".legendtext"))
    area = chart.locator(".nsewdrag")
    area.scroll_into_view_if_needed()
    area.hover(position={"x": 0.9 * area.bounding_box()["width"], "y": 50}, force=True)
    chart.locator(".hoverlayer .legendtext").first.wait_for()
    assert "=1+1 <b>x" in written(chart.locator(".hoverlayer"))
    assert_text_stays_text(page, "hover")
