"""From an upload, through a scenario and an adjustment, to each download, and back after a restart."""

import os
import subprocess
import sys

import nbformat
import numpy as np
import pandas as pd
import pytest

import core
from core.samples.catalogue import SAMPLES
from tests.browser.driver import ROOT, await_trace, free_port, serve, settle, upload, visit

pytestmark = pytest.mark.browser
DOWNLOADS = ("Download CSV", "Excel workbook", "HTML report", "Python script", "Notebook", "Project")


def open_tab(page, title):
    page.get_by_role("tab", name=title).click()
    settle(page)


def add_scenario(page, name):
    """Make the temperature known ahead, and add a scenario."""
    open_tab(page, "Scenarios")
    page.get_by_role("combobox", name="Known ahead").click()
    page.get_by_role("option", name="temp", exact=True).click()
    page.keyboard.press("Escape")
    enter(page, "textbox", "New scenario", name)
    page.get_by_role("button", name="Add scenario").click()
    await_trace(page, name)
    settle(page)


def enter(page, role, label, text):
    page.get_by_role(role, name=label).fill(text)
    page.keyboard.press("Enter")
    settle(page)


def download(page, label, folder):
    with page.expect_download() as event:
        page.get_by_test_id("stDownloadButton").get_by_role("button", name=label).first.click()
    event.value.save_as(path := folder / event.value.suggested_filename)
    return path


def test_work_goes_from_upload_to_every_download_and_survives_a_restart(page, tmp_path):
    (file := tmp_path / "rentals.csv").write_bytes(SAMPLES["bikes"].source.content)
    home, port = tmp_path / "home", free_port()
    with serve(home, port=port) as server:
        page.goto(server.url)
        upload(page, file)
        await_trace(page, "Forecast")
        visit(page, "Forecast")
        add_scenario(page, "Warm")
        enter(page, "spinbutton", "Change, %", "30")
        page.get_by_text("up 30%").wait_for()
        open_tab(page, "Adjust")
        page.get_by_role("spinbutton", name="Value").fill("10")
        page.get_by_role("textbox", name="Reason").fill("<b>New docks</b>")
        page.get_by_role("button", name="Add adjustment").click()
        await_trace(page, "Before adjustments")
        settle(page)
        headline, url = page.get_by_text("is expected to total").inner_text(), page.url
        csv, workbook, report = (download(page, label, tmp_path) for label in DOWNLOADS[:3])
        page.get_by_role("button", name="Script or project").click()
        script, notebook, project = (download(page, label, tmp_path) for label in DOWNLOADS[3:])

    table, saved = pd.read_csv(csv), core.read_project(project)
    np.testing.assert_allclose(table["forecast"], 1.1 * table["unadjusted"])
    assert f"{table['forecast'].sum():,.0f}" in headline
    base = core.forecast(saved.data, recipe=saved.recipe.set("forecasting.scenario", "Base"))
    assert table["forecast"].sum() > 1.02 * base["forecast"].sum()
    for same in (pd.read_excel(workbook), saved.issued[-1].table, core.forecast(saved.data, recipe=saved.recipe)):
        np.testing.assert_allclose(same["forecast"], table["forecast"])
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    printed = subprocess.check_output([sys.executable, script], cwd=tmp_path, env=environment, text=True)
    assert printed == csv.read_text(encoding="utf-8-sig")
    nbformat.validate(nbformat.read(notebook, 4))

    with serve(home, port=port):
        page.goto(url)
        await_trace(page, "Before adjustments")
        assert page.get_by_text("is expected to total").inner_text() == headline
        page.get_by_text("The scenario is Warm.").wait_for()
        open_tab(page, "Adjust")
        page.get_by_text("+10% (<b>New docks</b>)").wait_for()

    offline, faults = page.context.new_page(), []
    offline.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
    offline.on("pageerror", faults.append)
    offline.goto(report.as_uri())
    await_trace(offline, "Warm")
    assert offline.locator(".js-plotly-plot").count() == offline.locator("figure").count() == 7
    assert offline.locator(".lead").inner_text() == headline
    assert offline.pdf().startswith(b"%PDF")
    assert not faults
