import os

import pytest

from tests.browser import driver


@pytest.fixture(scope="module")
def browser():
    if driver.CHROMIUM is None:
        message = "Chromium was not found. Put it on PATH, or set LAGWISE_CHROMIUM, to run the browser tests."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(message)
    with driver.chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with driver.serve(tmp_path_factory.mktemp("home")) as server:
        yield server


@pytest.fixture
def page(browser):
    page = driver.new_page(browser)
    yield page
    page.context.close()
