"""200 uploads in a row: the server's memory should level off, and the cache stay within its bound."""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from tests.browser.driver import serve
from tests.load.client import Visitor

from .harness import PeakMemory, Row
from .inputs import series

CACHE_MB = 8


def run(quick: bool) -> Iterator[Row]:
    each = 2 if quick else 50
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "tasks.log")
        settings = {"WATCH_LOG": str(log), "LAGWISE_CACHE_MB": str(CACHE_MB)}
        with (
            serve(folder, [sys.executable, "-m", "tests.load.watched"], **settings) as server,
            closing(Visitor(server.url)) as visitor,
        ):
            visitor.view("data")
            for first in range(0, 4 * each, each):
                started = time.perf_counter()
                with PeakMemory(server.process.pid) as peak:
                    for seed in range(first, first + each):
                        visitor.upload(f"{seed}.csv", series(730, "D", (7,), seed).to_csv(index=False).encode())
                cache = max(int(line.split()[-1]) for line in log.read_text().splitlines()) / 2**20
                what = f"Uploads {first + 1} to {first + each}, each; cache at most {cache:.1f} of {CACHE_MB} MB"
                yield Row(what, (time.perf_counter() - started) / each, peak_mb=peak.mb, goal="level memory")
