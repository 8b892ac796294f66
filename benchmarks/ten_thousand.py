"""The forecast of 10,000 monthly series and their totals, with the memory of all processes together."""

import os
import time
from collections.abc import Iterator

import core
from core.running.pool import Pool

from .harness import PeakMemory, Row
from .inputs import panel


def run(quick: bool) -> Iterator[Row]:
    count = 12 if quick else 10_000
    table = panel(count)
    recipe = core.Recipe.parse({"many": {"hierarchy": {"add_up": True}}})
    with PeakMemory(os.getpid()) as memory, Pool(2) as pool:
        started = time.perf_counter()
        forecast = core.forecast(core.read(table), recipe=recipe, executor=pool)
        core.to_csv(forecast)
        seconds = time.perf_counter() - started
    if forecast["series"].nunique() != count + 1 or "fallback" in forecast:
        raise RuntimeError("Some series were not forecast by auto.")
    yield Row(f"auto on {count:,} monthly series, reconciled by MinT, to CSV", seconds, peak_mb=memory.mb, goal="4 GB")
