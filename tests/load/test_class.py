"""A class of 30 on one server."""

import re
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from tests.browser.driver import serve
from tests.load.client import Visitor
from tests.support import dated, eventually, is_gone, seasonal

CLASS = 30


@pytest.fixture
def watched(tmp_path):
    """A server and a function that lists its tasks' events. Stopping it must leave no process behind."""
    log = tmp_path / "tasks.log"
    log.touch()
    with serve(tmp_path / "home", [sys.executable, "-m", "tests.load.watched"], WATCH_LOG=str(log)) as server:
        yield server, lambda kind: [line.split() for line in log.read_text().splitlines() if line.startswith(kind)]
        children = psutil.Process(server.process.pid).children(recursive=True)
    assert children
    eventually(lambda: all(is_gone(child.pid) for child in children))


def everyone(url, lesson):
    together = threading.Barrier(CLASS, timeout=240)

    def attend(number):
        with closing(Visitor(url)) as visitor:
            visitor.view("data")
            together.wait()
            return lesson(visitor, number)

    with ThreadPoolExecutor(CLASS) as seats:
        return list(seats.map(attend, range(CLASS)))


def test_the_same_comparison_is_done_once_for_everyone(watched):
    server, events = watched

    def lesson(visitor, number):
        visitor.press("Airline passengers").view("compare")
        assert visitor.view("smooth").all("plotly_chart")
        return re.search("Recommended: .*", visitor.view("compare").until("Recommended: ").text)[0]

    assert len(set(everyone(server.url, lesson))) == 1
    keys = [key for _, key, *_ in events("_begin")]
    assert 10 <= len(keys) == len(set(keys)) <= 12


def test_first_forecasts_go_first_data_stays_apart_and_closed_tabs_stop_their_work(watched):
    server, events = watched
    all_comparing = threading.Barrier(CLASS, timeout=240)

    def lesson(visitor, number):
        series = dated(seasonal(730, 7, seed=number), "D", name=f"pupil{number:02}")
        seen = visitor.upload("mine.csv", series.to_csv(index_label="day").encode()).text
        assert '"name":"Forecast"' in seen
        seen += visitor.view("compare").text
        all_comparing.wait()
        return set(re.findall(r"pupil\d\d", seen))

    assert everyone(server.url, lesson) == [{f"pupil{number:02}"} for number in range(CLASS)]
    ended = [(priority, data) for _, _, priority, data, _ in events("finish")]
    forecasts = [place for place, (priority, _) in enumerate(ended) if priority == "FIRST_FORECAST"]
    assert len(forecasts) == CLASS
    rows = Counter(data for priority, data in ended[: forecasts[-1]] if priority == "ASKED")
    assert max(rows.values(), default=0) < 9, "a whole comparison ended before someone's first forecast"
    eventually(lambda: {key for _, key, *_ in events("finish")} == {key for _, key, *_ in events("_begin")})
    assert len(events("_stop")) > CLASS
