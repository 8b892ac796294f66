"""The Forecast page on the bike data: a changed scenario, and each export once the results are computed."""

import statistics
import tempfile
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd

import core
from benchmarks.harness import Row, timed
from core.export.export import MEDIA_TYPES, export_work
from core.running.executor import InProcess
from core.samples.catalogue import SAMPLES
from core.saving.project import Project
from tests.browser import driver


def run(quick: bool) -> Iterator[Row]:
    repeats = 1 if quick else 5
    if driver.CHROMIUM:
        yield Row("Bike data: a changed scenario redraws, in Chromium", _redraw(repeats), goal="under 1 s")
    yield from _exports(repeats)
    for count in (20,) if quick else (100, 1_000):
        yield Row(f"Totals with bands, {count:,} daily series", timed(_panel(count).totals, 1, warm_up=False))


def _redraw(repeats: int) -> float:
    """From Enter in the scenario's field until its chart holds the new forecast."""
    last_point = (
        "JSON.stringify([...document.querySelectorAll('.js-plotly-plot')]"
        ".flatMap(plot => plot.data ?? []).find(trace => trace.name === 'Base')?.y)"
    )
    spent = []
    with tempfile.TemporaryDirectory() as home, driver.serve(home) as server, driver.chromium() as browser:
        page = driver.new_page(browser)
        page.goto(f"{server.url}/forecast")
        page.get_by_role("button", name=SAMPLES["bikes"].title).click()
        page.get_by_role("tab", name="Scenarios").click()
        page.get_by_role("combobox", name="Known ahead").click()
        page.get_by_role("option", name="temp", exact=True).click()
        page.keyboard.press("Escape")
        driver.await_trace(page, "Base")
        for repeat in range(repeats):
            driver.settle(page)
            before = page.evaluate(last_point)
            page.get_by_role("spinbutton", name="Change, %").fill(str(10 + repeat))
            started = time.perf_counter()
            page.keyboard.press("Enter")
            page.wait_for_function(f"before => ![undefined, before].includes({last_point})", arg=before)
            spent.append(time.perf_counter() - started)
    return statistics.median(spent)


def _exports(repeats: int) -> Iterator[Row]:
    scenarios = [{"name": "Base"}, {"name": "Warm", "assumptions": [{"column": "temp", "percent": 20}]}]
    choices = {"scenarios": scenarios, "adjustments": [{"how": "percent", "value": 10}]}
    recipe = core.Recipe.parse({"reading": {"roles": {"temp": "known"}}, "forecasting": choices})
    project = Project((SAMPLES["bikes"].source,), recipe)

    def seconds(suffix: str) -> float:
        started = time.perf_counter()
        InProcess().run(export_work(suffix, project))
        return time.perf_counter() - started

    for suffix in MEDIA_TYPES:
        # The first call computes the results, which `timed` would clear from the cache.
        _, *spent = (seconds(suffix) for _ in range(1 + repeats))
        yield Row(f"Bike data: export {suffix}", statistics.median(spent), goal="under 3 s")


def _panel(count: int):
    days = pd.date_range("2023-01-01", periods=400)
    sales = np.random.default_rng(0).poisson(50, count * len(days))
    shops = np.repeat([f"shop {number}" for number in range(count)], len(days))
    table = pd.DataFrame({"shop": shops, "date": np.tile(days, count), "sales": sales})
    return core.outlook(core.read(table), model="seasonal_naive")
