import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from tests.browser import driver
from tests.browser.driver import ROOT, await_trace, settle, upload, visit

pytestmark = pytest.mark.browser
expect.set_options(timeout=60_000)

BIKES = ROOT / "core" / "samples" / "data" / "bikes.csv"


def assert_no_error(page):
    assert page.locator("[data-testid=stException], [data-testid=stAlertContentError]").all_inner_texts() == []


def test_a_deep_link_works_on_a_fresh_server(server, page):
    page.goto(f"{server.url}/explore")
    page.get_by_role("button", name="Airline passengers").first.click()
    page.locator(".js-plotly-plot").first.wait_for()
    assert page.url.startswith(f"{server.url}/explore")
    assert_no_error(page)


def test_the_server_listens_on_loopback_only(server):
    listening = [found.laddr.ip for found in psutil.Process(server.process.pid).net_connections() if not found.raddr]
    assert listening == ["127.0.0.1"]


def test_from_upload_through_every_step_to_a_download(server, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(server.url)
    upload(page, BIKES)
    await_trace(page, "Forecast")
    assert page.url.startswith(f"{server.url}/data")
    for title in ("Prepare", "Explore", "Smooth", "Features", "Compare", "Forecast"):
        visit(page, title)
        page.locator(".js-plotly-plot").first.wait_for()
        assert_no_error(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").first.click()
    table = pd.read_csv(download.value.path(), parse_dates=["time"])
    assert list(table) == ["series", "time", "forecast", "lo_80", "hi_80", "lo_95", "hi_95"]
    assert list(table["time"]) == list(pd.date_range("2013-01-01", periods=28))
    assert table[["lo_95", "lo_80", "forecast", "hi_80", "hi_95"]].diff(axis=1).min().min() >= 0
    assert [url for url in asked if not url.startswith((server.url, "blob:", "data:"))] == []


def test_a_bad_file_gets_a_message_and_the_data_stays(server, page, tmp_path):
    page.goto(server.url)
    upload(page, BIKES)
    await_trace(page, "Forecast")
    (picture := tmp_path / "photo.png").write_bytes(page.screenshot())
    upload(page, picture)
    expect(page.get_by_test_id("stAlert").first).to_contain_text("picture")
    settle(page)
    await_trace(page, "Forecast")
    assert page.get_by_test_id("stException").count() == 0


def test_work_follows_its_browser_and_its_link_and_nobody_else(server, page, browser):
    page.goto(server.url)
    upload(page, BIKES)
    await_trace(page, "Forecast")
    page.wait_for_url("**/data?work=*")
    link = page.url
    page.reload()
    await_trace(page, "Forecast")
    reopened = page.context.new_page()
    reopened.goto(server.url)
    await_trace(reopened, "Forecast")

    stranger = driver.new_page(browser)
    stranger.goto(f"{server.url}/forecast")
    expect(stranger.get_by_text("There is no data yet")).to_be_visible()
    stranger.get_by_role("button", name="Saved work").click()
    expect(stranger.get_by_text("Work is saved as it changes")).to_be_visible()
    assert stranger.get_by_text("bikes.csv").count() == 0
    stranger.goto(link)
    await_trace(stranger, "Forecast")
    stranger.context.close()


def test_a_lessons_link_keeps_its_sliders(server, page, browser):
    page.goto(f"{server.url}/learn?lesson=arma")
    page.get_by_role("slider").first.press("ArrowLeft")
    page.wait_for_url("**arma.carried=80*")
    student = driver.new_page(browser)
    student.goto(page.url)
    await_trace(student, "ARMA")
    drawn = "document.querySelector('.js-plotly-plot').data.find(one => one.type === 'bar' && one.name === 'Actual').y"
    assert student.evaluate(drawn) == [80, 40, 20]
    student.context.close()
