"""Take the manual's screenshots again: `python -m tests.browser.pictures`."""

import tempfile

from tests.browser import driver

FOLDER = driver.ROOT / "docs" / "pictures"
SHOWN = {
    "Bike sharing": ("Data", "Prepare", "Explore", "Smooth", "Features", "Compare", "Forecast", "Patterns", "Learn"),
    "Retail panel": ("Many series",),
}


def main():
    with tempfile.TemporaryDirectory() as home, driver.serve(home) as server, driver.chromium() as browser:
        for sample, titles in SHOWN.items():
            page = driver.new_page(browser, height=800)
            page.goto(server.url)
            page.get_by_role("button", name=sample).first.click()
            driver.await_trace(page, "Forecast")
            for title in titles:
                driver.visit(page, title)
                if title == "Compare":
                    page.get_by_text("Recommended:").first.wait_for()
                page.mouse.move(0, 0)
                page.wait_for_timeout(2_000)
                driver.settle(page)
                page.screenshot(path=FOLDER / f"{title.lower().replace(' ', '-')}.png")


if __name__ == "__main__":
    main()
