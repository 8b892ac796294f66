"""The stationarity bench: a chain of transforms, tested after each one."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ..arrays import Floats
from ..errors import LagwiseError
from ..running.cache import cached
from ..wording import percent
from .bench_steps import Detrend, Difference, Log, SeasonalDifference, SeasonalMeans, Step
from .correlation import acf
from .decompose import swings
from .periods import find_periods
from .settings import Around
from .stationarity import FEWEST, Stationarity, stationarity
from .subject import Subject

Periods = tuple[float, ...]


@dataclass(frozen=True)
class Stage:
    """The series after some steps. Its values belong to the subject's last times."""

    title: str
    values: Floats
    tests: Stationarity
    seasons: Periods
    """Those of the series' periods that can still be found."""
    warning: str = ""

    @property
    def works(self) -> bool:
        return self.tests.verdict == "Stationary" and not self.seasons


@cached
def stage(subject: Subject, chain: tuple[Step, ...], around: Around = "level") -> Stage:
    """The end of a chain. After a fitted trend the tests are those around a trend, which allow for the fitting."""
    if not chain:
        return Stage("As it is", subject.values, stationarity(subject.values, around), subject.periods)
    before, step = stage(subject, chain[:-1], around), chain[-1]
    values = step.apply(before.values, subject.periods)
    # Rounding is all that is left of an exact line or season, and must not be tested as if it were data.
    if np.ptp(values) <= 1e-12 * np.abs(before.values).max():
        values = np.full(len(values), values.mean())
    last = next((one for one in reversed(chain) if isinstance(one, Detrend | Difference)), None)
    tests = stationarity(values, "trend" if isinstance(last, Detrend) else around)
    seasons = _remaining(before.seasons, values, chain, subject)
    warning = _overdone(before, values, step.lag(subject.periods)) if isinstance(step, Difference) else ""
    return Stage(step.title, values, tests, seasons, warning)


@cached
def shortest_chain(subject: Subject, around: Around = "level") -> tuple[Step, ...] | None:
    """The fewest steps that leave even swings, no season and a stationary series, without over-differencing."""
    if len(subject) < FEWEST:
        return None
    steady: list[tuple[Step, ...]] = [(Log(),)] if swings(subject).grow else [(), (Log(),)]
    seasonal: list[tuple[Step, ...]] = [(SeasonalMeans(),), (SeasonalDifference(),)] if subject.periods else [()]
    trend: list[tuple[Step, ...]] = [(), (Detrend(),), (Difference(),), (Difference(), Difference())]
    for chain in sorted(((*a, *b, *c) for a, c, b in product(steady, trend, seasonal)), key=len):
        try:
            stages = [stage(subject, chain[:count], around) for count in range(len(chain) + 1)]
        except LagwiseError:
            continue
        if stages[-1].works and not any(one.warning for one in stages):
            return chain
    return None


def _remaining(periods: Periods, values: Floats, chain: tuple[Step, ...], subject: Subject) -> Periods:
    """A season that a step treated remains if changes a cycle apart still correlate; any other, if it is found."""
    treated = [period for period in periods if any(step.treats(period, subject.periods) for step in chain)]
    found = find_periods(values, subject.timeline) if len(treated) < len(periods) else ()

    def remains(period: float) -> bool:
        if period not in treated:
            return any(abs(other / period - 1) < 0.03 for other in found)
        lag = round(period)
        echoes = acf(np.diff(values), lag)
        return lag in echoes.significant and bool(echoes.values[lag] > 0.2)

    return tuple(filter(remains, periods))


def _overdone(before: Stage, values: Floats, lag: int) -> str:
    """The marks of a difference too many: a wider spread, or a correlation of −0.5 or less at its lag."""
    if values.std() > before.values.std():
        wider = percent(values.std() / before.values.std() - 1)
        return f"This looks over-differenced: the spread grew by {wider}, so the step added noise."
    correlations = acf(values, lag).values
    if len(correlations) > lag and correlations[lag] <= -0.5 and before.tests.verdict == "Stationary":
        return f"This looks over-differenced: the autocorrelation at lag {lag:,} is {correlations[lag]:.2f}."
    return ""
