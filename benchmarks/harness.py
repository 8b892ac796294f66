"""What every benchmark reports, and how it is timed."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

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
