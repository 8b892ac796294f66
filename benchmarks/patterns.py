"""Every tab of the Patterns page, with its chart, on 17,500 and on a million points."""

import os
from collections.abc import Callable, Iterator
from functools import partial

import core
from core.charts import likeness, patterns
from core.inputs import resolve
from core.patterns.find import Found

from .harness import PeakMemory, Row, timed
from .inputs import INPUTS, series

TABS: dict[str, Callable[[Found], object]] = {
    "Change points": lambda found: patterns.changes_chart(found.changes).to_json(),
    "Chance of change": lambda found: patterns.chances_chart(found.chances).to_json(),
    "Anomalies": lambda found: patterns.anomalies_chart(found.anomalies, found.subject).to_json(),
    "Motifs and discords": lambda found: likeness.repeats_chart(found.repeats).to_json(),
    "Similar intervals": lambda found: likeness.membership_chart(found.intervals).to_json(),
    "Symbols": lambda found: likeness.symbols_chart(found.symbols, "ABBA").to_json(),
}


def opened(draw: Callable[[Found], object], data: core.Dataset) -> None:
    draw(core.find_patterns(data))


def run(quick: bool) -> Iterator[Row]:
    tables = [series(300, "h", (24,))] if quick else [INPUTS["17,500 hours"](), INPUTS["1,000,000 points"]()]
    for table in tables:
        data, long = resolve(core.read(table))[0], len(table) > 100_000
        for title, draw in TABS.items():
            with PeakMemory(os.getpid()) as memory:
                seconds = timed(partial(opened, draw, data), 1 if long or quick else 3, warm_up=not long)
            yield Row(f"{title}, {len(table):,} points", seconds, peak_mb=memory.mb if long else None)
    oscillators = core.sample("oscillators")
    seconds = timed(lambda: likeness.topology_chart(core.find_patterns(oscillators).topology, "Time").to_json(), 1)
    yield Row("Topology, 12 signals of 1,200 points", seconds)
