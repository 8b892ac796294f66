"""Every page in Chromium, beside a bare Streamlit app in the same run."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page

from components.navigation import STOPS
from core.lessons.registry import LESSONS
from tests.browser import driver

from .harness import PeakMemory, Row
from .inputs import written

BARE = [sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("bare_app.py"))]
SIZES = ["150 months", "17,500 hours", "1,000 series", "1,000,000 points"]
PEER = "bare Streamlit"
SHARED_BIKES = driver.ROOT.parent / "shared" / "files" / "bike_day.csv"
_VERDICT = "document.querySelector('h3')?.textContent.startsWith('Recommended:')"
_SHOWN = "plot => plot.layout && plot.checkVisibility({visibilityProperty: true}) ? plot.data : undefined"
_DRAWN = f"[...document.querySelectorAll('.js-plotly-plot:not(.st-key-load_ahead *)')].map({_SHOWN})"
"""Each chart's data, once it shows."""


def _seconds(do: Callable[[], object]) -> float:
    started = time.perf_counter()
    do()
    return time.perf_counter() - started


def _rest(pid: int) -> None:
    """Wait until the server and its workers are idle."""
    server, busy = psutil.Process(pid), None
    for _ in range(600):
        before, busy = busy, sum(sum(each.cpu_times()[:2]) for each in [server, *server.children()])
        if before is not None and abs(busy - before) < 0.1:
            return
        time.sleep(0.5)


@contextmanager
def _opened(browser: Browser, home: Path, command: list[str] | None = None) -> Iterator[tuple[Page, int, float]]:
    """A page on a fresh server at rest, the server's process, and the seconds from launch to a usable page."""
    page, started = driver.new_page(browser), time.perf_counter()
    page.set_default_timeout(600_000)
    with driver.serve(home, command) as server:
        page.goto(server.url, wait_until="commit")
        page.wait_for_function("document.querySelector('input[type=file]')")
        usable = time.perf_counter() - started
        _rest(server.process.pid)
        yield page, server.process.pid, usable
        page.context.close()


def _start(browser: Browser, home: Path, command: list[str] | None, repeats: int) -> float:
    spent = []
    for _ in range(repeats):
        with _opened(browser, home, command) as (_, _, seconds):
            spent.append(seconds)
    return statistics.median(spent)


def _upload(page: Page, path: Path) -> float:
    page.evaluate(f"window.before = {_DRAWN}[0]; 0")
    changed = f"{_DRAWN}.some(data => data !== window.before && data?.some(trace => trace.name === 'Forecast'))"
    return _seconds(lambda: (driver.upload(page, path), page.wait_for_function(changed)))


def _await(until: str, since: str) -> str:
    """Script that gives the seconds to the end of the first frame in which `until` holds.

    It runs inside the browser, so that the driver's own round trips are not counted.
    """
    return f"""do await new Promise(requestAnimationFrame); while (!({until}));
        await scheduler.postTask(() => 0, {{priority: 'user-blocking'}});
        return (performance.now() - {since}) / 1000"""


def _visit(page: Page, title: str, also: str = "true") -> float:
    links = "[...document.querySelectorAll('[data-testid=stSidebarNavLink]')]"
    there = f"document.querySelector('h1')?.textContent.trim() === '{title}'"
    act = f"{links}.find(link => link.textContent.endsWith('{title}')).click()"
    shown = f"{there} && {driver.IDLE} && {_DRAWN}.every(Boolean) && {also}"
    return page.evaluate(f"async () => {{ const started = performance.now(); {act}; {_await(shown, 'started')} }}")


def _slide(page: Page) -> float:
    slider, spent = page.get_by_role("slider").first, []
    has_room = slider.evaluate("one => one.max - one.value > one.value - one.min")
    for _ in range(5):
        slider.focus()
        redrawn = _await(f"![undefined, before].includes({_DRAWN}[0])", "key.timeStamp")
        page.evaluate(f"""const before = {_DRAWN}[0];
            window.spent = new Promise(done => addEventListener('keydown', done, {{once: true, capture: true}}))
                .then(async key => {{ {redrawn} }}); 0""")
        slider.press("ArrowRight" if has_room else "ArrowLeft")
        spent.append(page.evaluate("window.spent"))
        driver.settle(page)
    return statistics.median(spent)


def _return(page: Page, title: str, other: str) -> float:
    return statistics.median((_visit(page, other), _visit(page, title))[1] for _ in range(7))


def _returning(what: str, page: Page, title: str, bare: Page) -> Row:
    """The machine's speed drifts, so the bare app is timed next to each row."""
    return Row(what, _return(page, title, "Data"), PEER, _return(bare, "Explore", "Data"), goal="250 ms")


def _sliding(what: str, page: Page, bare: Page) -> Row:
    _visit(bare, "Smooth")
    return Row(what, _slide(page), PEER, _slide(bare), goal="200 ms")


def _uploads(browser: Browser, folder: Path, bare: Page) -> Iterator[Row]:
    daily = SHARED_BIKES if SHARED_BIKES.exists() else written("730 days", folder)
    bare_upload = _upload(bare, daily)
    with _opened(browser, folder) as (page, _, _):
        yield Row(f"Upload of {daily.name} to its forecast", _upload(page, daily), PEER, bare_upload, goal="2 s")
        other, bare_return = driver.new_page(browser), _return(bare, "Explore", "Data")
        other.goto(page.url.split("?")[0])
        _upload(other, written("17,500 hours", folder))
        _visit(other, "Compare")
        # The other user's browser would be on another machine.
        other.context.new_cdp_session(other).send("Page.setWebLifecycleState", {"state": "frozen"})
        seconds = _upload(page, written("730 days", folder))
        yield Row("The same, while a comparison runs", seconds, PEER, bare_upload, goal="3 s")
        seconds = _return(page, "Smooth", "Data")
        yield Row("Return to Smooth, while a comparison runs", seconds, PEER, bare_return, goal="400 ms")
        other.context.close()


def _lessons(browser: Browser, folder: Path, bare: Page, quick: bool) -> Iterator[Row]:
    with _opened(browser, folder) as (page, _, _):
        for lesson in list(LESSONS)[: 1 if quick else None]:
            page.goto(f"{page.url.rsplit('/', 1)[0]}/learn?lesson={lesson.name}")
            page.locator(".js-plotly-plot").first.wait_for()
            driver.settle(page)
            yield _sliding(f"Move a slider, lesson `{lesson.name}`", page, bare)


def _every_page(browser: Browser, folder: Path, bare: Page, size: str) -> Iterator[Row]:
    with _opened(browser, folder) as (page, pid, _):
        path = written(size, folder)
        with PeakMemory(pid) as peak:
            seconds = _upload(page, path)
        yield Row(f"Upload to forecast, {size}", seconds, peak_mb=peak.mb)
        for title in [stop.title for stop in STOPS.values()][1:]:
            _rest(pid)
            with PeakMemory(pid) as peak:
                seconds = _visit(page, title, _VERDICT if title == "Compare" else "true")
            yield Row(f"First view of {title}, {size}", seconds, peak_mb=peak.mb)
            if size == "17,500 hours":
                yield _returning(f"Return to {title}, {size}", page, title, bare)
                if title == "Smooth":
                    yield _sliding(f"Move a slider, {size}", page, bare)


def run(quick: bool) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name, driver.chromium() as browser:
        folder = Path(name)
        bare_start, start = (_start(browser, folder, command, 1 if quick else 3) for command in (BARE, None))
        yield Row("Start to a usable page", start, PEER, bare_start, goal="2.5 s")
        with _opened(browser, folder, BARE) as (bare, _, _):
            yield from _uploads(browser, folder, bare)
            yield from _lessons(browser, folder, bare, quick)
            for size in SIZES[:1] if quick else SIZES:
                yield from _every_page(browser, folder, bare, size)
