"""The forecasts that are blended for a short history, such as yearly, quarterly or monthly data."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from .profiles import trailing_profile
from .situation import IN_PERCENTAGES
from .structural import FAMILIES, run_bank

NAMES = (
    *FAMILIES,
    *(name + IN_PERCENTAGES for name in FAMILIES),
    "the Theta method",
    "the last value",
    "the last value plus the average change",
    "the recent median",
    "the long-run median",
    "an autoregression",
    "the last season",
    "the last season plus its growth",
)


@dataclass(frozen=True)
class Members:
    """Every member's forecasts from every origin."""

    forecasts: Floats
    """Members × origins × steps ahead. The last origin is the end of the history."""
    seasons: Floats
    """Members × steps ahead: the part of the last origin's forecasts that is due to the season."""
    levels: Floats
    """Members × origins: the next step's forecast without the season."""
    swings: Floats
    """The season over the history, by classical decomposition."""
    evidence: Floats
    """The log likelihood of each structural member."""
    seasonal_odds: float
    period: int
    """1 if the history showed no season."""


def run_members(values: Floats, period: int, steps: int, forced: bool = False) -> Members:
    """Forecast `steps` ahead from each time. Unless `forced`, the season is kept only if the data favour it."""
    positive = values.min() > 0
    plain = run_bank(values, period, steps)
    logged = run_bank(np.log(values), period, steps) if positive else plain
    evidence = np.concatenate([plain.evidence, logged.evidence - (np.log(values[1:]).sum() if positive else 0)])
    odds = (plain if evidence.argmax() < len(FAMILIES) else logged).seasonal_odds
    if period > 1 and odds < 0 and not forced:
        return run_members(values, 1, steps)
    trends, wholes = [plain.trend, logged.trend], [plain.trend + plain.season, logged.trend + logged.season]
    if positive:
        # Compound growth is capped, so that a long horizon stays finite.
        ceiling = np.log(values.max()) + 2 * np.ptp(np.log(values)) + 1
        trends[1], wholes[1] = np.exp(np.minimum(trends[1], ceiling)), np.exp(np.minimum(wholes[1], ceiling))
    times = np.arange(len(values))
    targets = times[:, None] + np.arange(1, steps + 1)
    ratios = positive and values.min() > 0.02 * np.median(values)
    index = _seasonal_index(values, period, bool(ratios))
    adjusted = values / index[times % period] if ratios else values - index[times % period]
    simple = _simple_forecasts(adjusted, max(period, 4), steps)
    trends.append(simple)
    wholes.append(simple * index[targets % period] if ratios else simple + index[targets % period])
    repeated, levels = _repeated_seasons(values, period, steps)
    forecasts = np.concatenate([*wholes, repeated])
    # One member that runs away, as growth in percentages can, would carry the blend off however small its weight.
    low, high = np.sort(forecasts, axis=0)[[len(NAMES) // 5, -1 - len(NAMES) // 5]]
    room = 2 * (high - low) + 0.1 * np.maximum.accumulate(np.abs(values - values[0]))[:, None]
    kept = np.clip(forecasts, low - room, high + room).clip(0 if values.min() >= 0 else -np.inf)
    flat = np.where((kept == forecasts) & (period > 1), np.concatenate([*trends, levels]), kept)
    return Members(kept, kept[:, -1] - flat[:, -1], flat[..., 0], values - adjusted, evidence, odds, period)


def _seasonal_index(values: Floats, period: int, ratios: bool) -> Floats:
    """The classical decomposition's indices, with later cycles counting for more."""
    if period == 1 or len(values) < 2 * period:
        return np.full(period, float(ratios))
    window = np.convolve(np.ones(period), np.ones(2 - period % 2))
    times = np.arange(len(window) // 2, len(values) - len(window) // 2)
    trend = np.convolve(values, window / window.sum(), "valid")
    swings = values[times] / trend if ratios else values[times] - trend
    weights = 0.85 ** ((len(values) - times) / period)
    index = np.bincount(times % period, weights * swings) / np.bincount(times % period, weights)
    return np.asarray(index / index.mean() if ratios else index - index.mean())


def _simple_forecasts(values: Floats, span: int, steps: int) -> Floats:
    times, ahead = np.arange(len(values)), np.arange(1, steps + 1)
    last = values[:, None]
    drift = (last - values[0]) / np.maximum(times, 1)[:, None]
    recent, long = (trailing_profile(values, 1, width)[:, None] for width in (span, 3 * span))
    rows = (_theta(values, ahead), last, last + drift * ahead, recent, long, _autoregression(values, steps))
    return np.stack(np.broadcast_arrays(*rows))


def _theta(values: Floats, ahead: Ints) -> Floats:
    """Exponential smoothing with half the fitted line's slope as drift (Hyndman and Billah, 2003)."""
    rates, times = np.linspace(0.1, 1, 10), np.arange(len(values))
    levels = np.empty((len(values), len(rates)))
    levels[0] = rates * values[0] + (1 - rates) * values[:4].mean()
    for time in times[1:]:
        levels[time] = levels[time - 1] + rates * (values[time] - levels[time - 1])
    best = np.cumsum((values[:, None] - np.vstack([levels[:1], levels[:-1]])) ** 2, axis=0).argmin(axis=1)
    count, rate = times + 1.0, rates[best]
    slope = (np.cumsum(times * values) - times / 2 * np.cumsum(values)) / np.maximum(count * (count**2 - 1) / 12, 0.5)
    lag = (1 - (1 - rate) ** count) / rate - 1
    return np.asarray(levels[times, best][:, None] + slope[:, None] / 2 * (ahead + lag[:, None]))


def _autoregression(values: Floats, steps: int) -> Floats:
    """A ridge autoregression of the changes, which is the one member that can follow a cycle of any length."""
    changes = np.diff(values, prepend=values[0])
    mean, order = changes[1:].mean(), int(np.clip(len(values) // 8, 1, 13))
    padded = np.concatenate([np.zeros(order), changes[1:] - mean])
    lags = np.lib.stride_tricks.sliding_window_view(padded, order)[:, ::-1]
    penalty = (padded.var() + 1e-20) * (3 + np.arange(order))
    weights = np.linalg.solve(lags[:-1].T @ lags[:-1] + np.diag(penalty), lags[:-1].T @ padded[order:])
    companion = np.vstack([weights, np.eye(order)[:-1]])
    companion /= max(1.0, np.abs(np.linalg.eigvals(companion)).max())
    responses = [companion[0]]
    for _ in range(steps - 1):
        responses.append(responses[-1] @ companion)
    return np.asarray(values[:, None] + np.cumsum(mean + lags @ np.transpose(responses), axis=1))


def _repeated_seasons(values: Floats, period: int, steps: int) -> tuple[Floats, Floats]:
    """The last season, without and with the recent growth from season to season; and both without their swings."""
    times, ahead = np.arange(len(values))[:, None], np.arange(steps)
    last = values[np.maximum(times + 1 - period + ahead % period, 0)]
    level = values[np.maximum(times - np.arange(period), 0)].mean(axis=1)
    cycles = np.clip((times[:, 0] + 1) // period - 1, 0, 3)
    growth = ((level - level[times[:, 0] - cycles * period]) / np.maximum(cycles, 1))[:, None]
    middle = (ahead + (period + 1) / 2) / period
    levels = np.broadcast_arrays(level[:, None], level[:, None] + growth * middle)
    return np.stack([last, last + growth * (ahead // period + 1)]), np.stack(levels)
