"""What every benchmark reports, and how it is timed."""

import contextlib
import statistics
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import psutil

from core.running.cache import GUARD, RESULTS


@dataclass(frozen=True)
class Row:
    """One measurement. A benchmark module has `run(quick: bool) -> Iterator[Row]`; `quick` only proves that it runs."""

    what: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    peak_mb: float | None = None
    goal: str = ""


def timed(work: Callable[[], object], repeats: int = 3, warm_up: bool = True) -> float:
    """The median seconds that `work` takes with an empty result cache, after one call that pays for imports."""
    spent = []
    for _ in range(repeats + warm_up):
        with GUARD:
            RESULTS.clear()
        started = time.perf_counter()
        work()
        spent.append(time.perf_counter() - started)
    return statistics.median(spent[warm_up:])


class PeakMemory:
    """The most resident memory, in MB, that a process and its children held together while this was open."""

    def __init__(self, pid: int) -> None:
        self.mb = 0.0
        self._process = psutil.Process(pid)
        self._closed = threading.Event()

    def __enter__(self) -> PeakMemory:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed.set()

    def _watch(self) -> None:
        while not self._closed.is_set():
            with contextlib.suppress(psutil.Error):
                family = [self._process, *self._process.children(recursive=True)]
                self.mb = max(self.mb, sum(each.memory_info().rss for each in family) / 2**20)
            self._closed.wait(0.1)
