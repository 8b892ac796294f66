"""The forecast for a long history of weekly or finer steps."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...timeline.timeline import DAY
from ..prediction import MEDIAN
from .bands import calibrated
from .days import day_terms, special_days
from .effects import Term, fit_effects, regressor_terms, total
from .kriging import krige, part
from .profiles import profile_forecasts
from .situation import Answer, Situation
from .spectrum import LEVEL, SWINGS, Shapes, even_start, fit_sizes, shapes_for, supported
from .spikes import without_spikes

LONGEST = 6_100
ORIGINS = 150


@dataclass(frozen=True)
class Scale:
    """Plain values, or the log of values plus an offset."""

    offset: float | None = None
    ceiling: float = np.inf

    def forward(self, values: Floats) -> Floats:
        return values if self.offset is None else np.log(values + self.offset)

    def back(self, values: Floats) -> Floats:
        return values if self.offset is None else np.exp(np.minimum(values, self.ceiling)) - self.offset


@dataclass(frozen=True)
class Fit:
    """The members on one scale, in plain units."""

    past: dict[str, Floats]
    ahead: dict[str, Floats]
    fitted: Floats
    spread: Floats
    spikes: Mask
    parts: dict[str, Floats]


def forecast_long(whole: Situation) -> Answer:
    """Blend a fitted covariance model and seasonal profiles, on plain and log scales, by their recent errors."""
    situation, special = _recent(whole, special_days(whole))
    values, length = situation.values, len(situation.values)
    seasons = situation.seasons
    reach = _reach(situation)
    lags = length + max(situation.horizon, reach)
    if not situation.forced:
        shapes = shapes_for(length, lags, seasons)
        calm = without_spikes(values, _main_period(seasons, length), 5)[0]
        seasons = {name: seasons[name] for name in supported(calm, shapes, list(seasons))}
    if situation.forced or seasons != situation.seasons:
        shapes = shapes_for(length, lags, seasons)
    situation = replace(situation, seasons=seasons)
    period = _main_period(seasons, length)
    first = max(min(2 * period, length // 2), length // 4, length - 14 * max(reach, period))
    stride = -(-(length - first) // ORIGINS)
    while np.gcd(stride, period) > 1:
        stride += 1
    origins = np.arange(length - 1, first - 1, -stride)[::-1]
    scales = {"": Scale()}
    if values.min() >= 0:
        offset = max(0.1 * values.mean() - values.min(), 0)
        scales[" in percentages"] = Scale(offset, np.log(values.max() + offset) + np.ptp(np.log(values + offset)))
    fits = {name: _fit(situation, scale, shapes, special, origins, reach) for name, scale in scales.items()}
    names = [member + name for name, fit in fits.items() for member in fit.past]
    past = np.array([forecasts for fit in fits.values() for forecasts in fit.past.values()])
    ahead = np.array([forecasts for fit in fits.values() for forecasts in fit.ahead.values()])
    if values.min() >= 0:
        past, ahead = np.maximum(past, 0), np.maximum(ahead, 0)
    actual = np.append(np.where(situation.observed, values, np.nan), np.full(reach, np.nan))
    actual = actual[origins[:, None] + np.arange(1, reach + 1)]
    weights = _weights(np.abs(actual - past), origins, np.array([name.startswith("a seas") for name in names]))
    proportional = float(sum(weight for name, weight in zip(names, weights, strict=True) if "percent" in name))
    main = fits[" in percentages" if proportional > 0.5 else ""]
    point = weights @ ahead
    blended = np.tensordot(weights, past, 1)
    quantiles = calibrated(point, blended, actual, origins, main.spread[: len(point)], period)
    parts = dict(main.parts)
    if parts:
        parts[SWINGS][length:] += quantiles[:, MEDIAN] - total(parts, len(situation.clock))[length:]
    shares = dict(zip(names, weights.tolist(), strict=True))
    return Answer(quantiles, main.fitted, main.spikes, seasons, shares, proportional, parts, tuple(special))


def _recent(situation: Situation, special: dict[str, Mask]) -> tuple[Situation, dict[str, Mask]]:
    """The stretch that is modelled, and the seasons that fit in it."""
    fitting = [period for period in situation.seasons.values() if 2 * period <= LONGEST]
    longest = max(fitting, default=1)
    cycles = 12 if situation.seconds != DAY else 6
    start = max(len(situation.values) - int(np.clip(cycles * longest, 1_000, LONGEST)), 0)
    recent = replace(
        situation,
        values=situation.values[start:],
        observed=situation.observed[start:],
        clock=situation.clock[start:],
        seasons={name: period for name, period in situation.seasons.items() if period in fitting},
        regressors={name: column[start:] for name, column in situation.regressors.items()},
        holidays={name: column[start:] for name, column in situation.holidays.items()},
    )
    return recent, {name: on[start:] for name, on in special.items()}


def _reach(situation: Situation) -> int:
    """How many steps ahead the members are tested."""
    usual = 28 if situation.seconds == DAY else 18 if situation.seconds > DAY else 2 * DAY / situation.seconds
    return int(min(usual, 576, len(situation.values) // 5))


def _main_period(seasons: dict[str, float], length: int) -> int:
    """The longest season that repeats exactly, or the year of weekly data."""
    usable = [period for period in seasons.values() if not period % 1 or 50 < period < 54]
    return round(max((period for period in usable if 2 * period <= length), default=1))


def _fit(
    situation: Situation, scale: Scale, shapes: Shapes, special: dict[str, Mask], origins: Ints, reach: int
) -> Fit:
    values = scale.forward(situation.values)
    length, size = len(values), len(situation.clock)
    period = _main_period(situation.seasons, length)
    terms: list[Term] = day_terms(values, situation, special, "Weekly season" in situation.seasons)
    for name, column in situation.regressors.items():
        terms += regressor_terms(name, column, length)
    terms = [term for term in terms if term.values.any()]
    effect = total(fit_effects(values, terms, shapes), size)[:length]
    calm, spikes = without_spikes(values - effect, period, 5)
    effects = fit_effects(calm + effect, terms, shapes)
    calm, effect = calm + effect, total(effects, size + reach)[:size] if not effects else total(effects, size)
    calm -= effect[:length]
    sizes = fit_sizes(calm, shapes, even_start(shapes))[0]
    sizes[0] += 1e-10 * sizes.sum()
    mean = calm.mean()
    kriged = krige(calm - mean, situation.observed, sizes @ shapes.covariances, origins, reach, situation.detail)
    steps = len(kriged.path) - length
    past = {"a seasonal covariance model": kriged.past + mean}
    ahead = {"a seasonal covariance model": kriged.path[length:] + mean}
    periods = [round(one) for one in situation.seasons.values() if round(one) <= period and not period % round(one)]
    for name, (before, after) in profile_forecasts(calm, periods, origins, reach, steps).items():
        past[name], ahead[name] = before, after
    targets = np.minimum(origins[:, None] + np.arange(1, reach + 1), size - 1)
    parts = {}
    if situation.detail:
        groups = (LEVEL, *situation.seasons, SWINGS)
        pieces = {name: part(sizes * shapes.of(name) @ shapes.covariances, kriged.loadings)[:size] for name in groups}
        pieces[LEVEL] += mean
        swings = pieces.pop(SWINGS)
        running = np.cumsum([*pieces.values(), *effects.values(), swings], axis=0)
        parts = dict(zip([*pieces, *effects, SWINGS], np.diff(scale.back(running), axis=0, prepend=0), strict=True))
    return Fit(
        {name: scale.back(forecasts + effect[targets]) for name, forecasts in past.items()},
        {name: scale.back(forecasts[: size - length] + effect[length:]) for name, forecasts in ahead.items()},
        scale.back(kriged.path[:length] + mean + effect[:length]),
        kriged.spread,
        spikes,
        parts,
    )


def _weights(misses: Floats, origins: Ints, favoured: Mask) -> Floats:
    """Members are weighted by a steep power of their past error."""
    errors = np.nansum(misses, axis=(1, 2)) + 1e-12
    weights = (errors / errors.min()) ** -8 * np.where(favoured, 3, 1)
    return np.asarray(weights / weights.sum())
