"""Bands for a long history, from the errors that the blend made at earlier origins."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ..paths import convolved
from ..prediction import MEDIAN, PROBABILITIES, SCORES

_HEAVY_TAILED = SCORES * np.exp(0.25 * (np.abs(SCORES) - 1.2816)) / 1.2816
"""Quantiles with an 80% band of ±1, and tails like those of Student's t with about five degrees of freedom."""
_PRIOR_VALUES = 10
"""A time of day or week needs this many errors before they count as much as the average of all times."""


@dataclass(frozen=True)
class Record:
    """Earlier forecasts and what came of them, as origins × steps ahead."""

    forecasts: Floats
    actual: Floats
    """NaN where nothing was observed."""
    times: Ints
    length: int
    """The length of the history, which is the time of the first step ahead."""


def calibrated(point: Floats, spread: Floats, record: Record, period: int, floor: float | None) -> Floats:
    """Quantiles around `point`. `spread` is how a model's error grows with each step, in any unit.

    Past errors are put on one scale by their step, their place in the season and, for data that stops at zero, the
    size of their forecast plus `floor`. The same factors then size the bands, along with how the errors ran lately.
    """
    seen, reach = np.isfinite(record.actual), record.actual.shape[1]
    if seen.sum() < 10:
        return np.full((len(point), len(SCORES)), np.nan)
    times, errors = record.times[seen], ((record.actual - record.forecasts) / spread[:reach])[seen]
    by_slot = _slot_factors(_sizes(errors), times, period)
    errors = errors / by_slot[times % period]
    widths = spread[: len(point)] * by_slot[(record.length + np.arange(len(point))) % period]
    if floor:
        levels, powers = np.log(record.forecasts[seen] + floor), np.linspace(0, 1, 5)
        scaled = errors * np.exp(-powers[:, None] * (levels - levels.mean()))
        best = np.abs(scaled).mean(axis=1).argmin()
        errors, widths = scaled[best], widths * np.exp(powers[best] * (np.log(point + floor) - levels.mean()))
    sizes = _sizes(errors)
    lately = np.average(sizes, weights=0.5 ** ((times.max() - times) / (0.7 * reach)))
    # The members were fitted with these errors in view, and a short record is luckier than a long one.
    optimism = 1.07 + 0.5 * reach / max(np.ptp(times), reach)
    return np.asarray(point[:, None] + optimism * (lately / sizes.mean()) ** 0.5 * widths[:, None] * _shape(errors))


def simulated(response: Floats, record: Record) -> Floats:
    """Rows of errors over the horizon: a model's `response` to shocks, half mixed with past errors where they reach."""
    steps, random = len(response), np.random.default_rng(0)
    shocks = random.standard_normal((1_000 if steps <= 1_000 else 200, steps))
    errors = convolved(shocks, response)
    past = np.nan_to_num(record.actual - record.forecasts)[record.times[:, -1] < record.length, :steps]
    if past.shape[1] < steps or not past.any(axis=0).all():
        return errors
    mixed = random.standard_normal((len(errors), len(past))) @ past
    return np.asarray((errors + mixed * errors.std(axis=0) / mixed.std(axis=0)) / np.sqrt(2))


def _sizes(errors: Floats) -> Floats:
    return np.asarray(np.minimum(np.abs(errors), np.quantile(np.abs(errors), 0.97)) + 1e-12)


def _slot_factors(sizes: Floats, times: Ints, period: int) -> Floats:
    """How large errors run at each place in the season, smoothed over its neighbours."""
    distinct, which = np.unique(times, return_inverse=True)
    means = np.bincount(which, sizes) / np.bincount(which) / sizes.mean()
    apart = np.minimum(np.arange(period), period - np.arange(period))
    kernel = np.fft.rfft(np.exp(-0.5 * (apart * 40 / period) ** 2))
    sums, counts = (
        np.fft.irfft(np.fft.rfft(np.bincount(distinct % period, weights, period)) * kernel, period)
        for weights in (means, None)
    )
    return np.asarray((sums + _PRIOR_VALUES) / (counts + _PRIOR_VALUES))


def _shape(errors: Floats) -> Floats:
    """Half a heavy-tailed curve and half the errors' own quantiles, with half of their lopsidedness."""
    own = np.quantile(errors, PROBABILITIES)
    mirrored = np.sign(SCORES) * np.quantile(np.abs(errors), np.abs(2 * PROBABILITIES - 1))
    return np.asarray((own - own[MEDIAN] + mirrored) / 4 + np.quantile(np.abs(errors), 0.8) * _HEAVY_TAILED / 2)
