"""How well changes and anomalies are found, on seeds that no test uses: `python -m benchmarks.detection`."""

import sys
from collections.abc import Callable, Iterator

import numpy as np

from core.diagnostics.periods import find_periods
from core.patterns.anomalies import usual_range
from core.timeline import Timeline
from tests.patterns.simulations import SEASONAL, changes_in, f1, plain, with_changes, with_spikes

FIRST_SEED = 100_000
HARDER: dict[str, tuple[str, Callable[[np.random.Generator], np.ndarray]]] = {
    **SEASONAL,
    "a random walk": ("day", lambda rng: rng.normal(size=400).cumsum()),
    "heavy-tailed noise (t, 5)": ("day", lambda rng: rng.standard_t(5, 300)),
}


def anomalies_in(values: np.ndarray, step: str) -> list[int]:
    _, low, high = usual_range(values, find_periods(values, Timeline.named(step)))
    return list(np.flatnonzero((values < low) | (values > high)))


def lines(seeds: range) -> Iterator[str]:
    yield "| Planted | F1 |\n|---|--:|"
    for kind in ("level", "trend", "spread"):
        cases = []
        for series, planted in (with_changes(seed, kind) for seed in seeds):
            found = [change.at for change in changes_in(series.values, series.step)]
            cases.append((found, planted, 3 if kind == "level" else len(series.signal) // 20))
        yield f"| Changes of {kind} | {f1(cases):.2f} |"
    spikes = ((anomalies_in(series.values, series.step), planted, 0) for series, planted in map(with_spikes, seeds))
    yield f"| Spikes | {f1(spikes):.2f} |\n\n| Nothing planted in | Any change | Any anomaly |\n|---|--:|--:|"
    quiet = {"the same kind of series": [(series.values, series.step) for series in map(plain, seeds)]}
    for title, (step, make) in HARDER.items():
        quiet[title] = [(make(np.random.default_rng(seed)), step) for seed in seeds]
    for title, cases in quiet.items():
        shares = (np.mean([bool(search(*case)) for case in cases]) for search in (changes_in, anomalies_in))
        yield f"| {title.capitalize()} | {' | '.join(f'{share:.1%}' for share in shares)} |"


if __name__ == "__main__":
    for line in lines(range(FIRST_SEED, FIRST_SEED + (2 if "--quick" in sys.argv else 200))):
        print(line, flush=True)
