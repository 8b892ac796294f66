"""Demand that is often zero. Its median is zero and useless, so the mean is forecast."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ..prediction import PROBABILITIES
from .effects import fit_effects, given_terms, total
from .kriging import krige, part
from .situation import Answer, Situation
from .spectrum import LEVEL, even_start, fit_sizes, seasons_and_shapes

SPARSE = 1 - 1 / 1.32
"""The share of zeros from which demand is intermittent: 1.32 steps a sale (Syntetos, Boylan and Croston, 2005)."""
_METHOD = (
    "{zeros:.0%} of the values are zero, so the average demand is forecast, by slow exponential smoothing. "
    "The bands come from how often demand occurs and from its past sizes."
)


def since_launch(situation: Situation) -> Situation:
    """The history without an opening run of zeros that is too long to be chance."""
    values = situation.values
    first = int(np.argmax(values != 0))
    later = values[first:]
    if values.min() < 0 or len(later) < 3 or first <= _longest_zeros(later) or not _unlikely(first, later):
        return situation
    return situation.latest(len(later))


def has_ended(situation: Situation) -> bool:
    """Whether the history closes with a run of zeros that is too long to be chance or a closed spell."""
    values = situation.values
    run = int(np.argmax(values[::-1] != 0))
    earlier = values[: len(values) - run]
    return bool(values.min() >= 0) and run >= max(4, 2 * _longest_zeros(earlier)) and _unlikely(run, earlier)


def _longest_zeros(values: Floats) -> int:
    return int(np.diff(np.flatnonzero(np.r_[1, values, 1])).max()) - 1


def _unlikely(run: int, others: Floats) -> bool:
    return bool(((np.sum(others == 0) + 1) / (len(others) + 2)) ** run < 1e-3)


def is_intermittent(situation: Situation) -> bool:
    """Whether zeros are common, leaving out times that are nearly always zero, such as nights at a solar farm."""
    values = situation.values
    zeros = values == 0
    if values.min() < 0 or zeros.mean() <= SPARSE or zeros.all():
        return False
    periods = [int(period) for period in situation.seasons.values() if not period % 1 and 2 * period <= len(values)]
    for period in periods:
        slots = np.arange(len(values)) % period
        closed = (np.bincount(slots, zeros) / np.bincount(slots))[slots] > 0.85
        # In two or three cycles, chance alone leaves some slots empty, so the rest must be all but full.
        if not closed.all() and zeros[~closed].mean() < (SPARSE if len(values) >= 5 * period else 0.1):
            return False
    return True


def forecast_intermittent(situation: Situation) -> Answer:
    """A smoothed level plus any seasons and effects, with the quantiles of a zero-or-size mixture."""
    values, size = situation.values, len(situation.clock)
    length = len(values)
    extras: dict[str, Floats] = {}
    if length >= 24 and np.count_nonzero(values) >= 8:
        situation, extras = _seasons_and_effects(situation)
    else:
        situation = replace(situation, seasons={})
    levels = _smoothed(values - total(extras, size)[:length])
    level = np.append(levels, np.full(size - length - 1, levels[-1]))
    path = np.maximum(level + total(extras, size), 0)
    quantiles = _mixture(values[situation.observed | ~situation.observed.any()][-400:], path[length:])
    return Answer(
        quantiles,
        path[:length],
        _METHOD.format(zeros=np.mean(values == 0)),
        mean=path[length:],
        seasons=tuple(situation.seasons),
        effects={name: effect for name, effect in extras.items() if name not in situation.seasons},
        parts={LEVEL: path - total(extras, size)} | extras,
    )


def _seasons_and_effects(situation: Situation) -> tuple[Situation, dict[str, Floats]]:
    length, size = len(situation.values), len(situation.clock)
    # One huge order would otherwise come back every year.
    values = np.minimum(situation.values, 2 * np.quantile(situation.values[situation.values > 0], 0.9))
    seasons, shapes = seasons_and_shapes(values, size, situation.seasons, situation.confirmed)
    effects = fit_effects(values, given_terms(situation), shapes)
    values = values - total(effects, size)[:length]
    if seasons:
        sizes = fit_sizes(values, shapes, even_start(shapes))[0]
        covariance = sizes @ shapes.covariances
        loadings = krige(values - values.mean(), covariance, np.arange(0), 0, True).loadings
        effects = {name: part(sizes * shapes.of(name) @ shapes.covariances, loadings) for name in seasons} | effects
    return replace(situation, seasons=seasons), effects


def _smoothed(values: Floats) -> Floats:
    """The level before each value and after the last: several smoothing rates, weighted by their squared errors."""
    rates = np.array([0.005, 0.02, 0.05, 0.1, 0.2, 0.4])
    levels = np.full((len(values) + 1, len(rates)), values[:12].mean())
    for time, value in enumerate(values):
        levels[time + 1] = levels[time] + np.maximum(rates, 1 / (time + 4)) * (value - levels[time])
    errors = ((values[:, None] - levels[:-1]) ** 2).sum(axis=0) + 1e-12
    weights = (errors / errors.min()) ** (-min(len(values), 200) / 4)
    return np.asarray(levels @ weights / weights.sum())


def _mixture(values: Floats, means: Floats) -> Floats:
    """Quantiles with these means. A change in the mean goes first to how often demand occurs, then to its size."""
    sizes = np.sort(values[values > 0])
    if not len(sizes):
        return np.zeros((len(means), len(PROBABILITIES)))
    chance = np.clip(means / sizes.mean(), 1e-9, max(0.9, len(sizes) / len(values)))[:, None]
    ranks = 1 - (1 - PROBABILITIES) / chance
    inside = np.quantile(sizes, np.clip(ranks, 0, 1), method="weibull")
    # Past the largest size seen, the tail is exponential.
    beyond = np.maximum(-np.log((1 - ranks) * (len(sizes) + 1)), 0) * (sizes.std() + sizes.mean() / len(sizes))
    return np.where(ranks > 0, (inside + beyond) * means[:, None] / chance / sizes.mean(), 0)
