"""The forecast for a long history of weekly or finer steps."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...timeline.clock import DAY
from ...timeline.timeline import YEAR
from ..prediction import MEDIAN
from .bands import Record, calibrated, simulated
from .days import day_notes, day_terms, is_near_a_holiday, special_days
from .effects import Term, by_part, coefficients, fit_effects, given_terms, total
from .kriging import Kriged, krige, part
from .profiles import profile_forecasts
from .situation import IN_PERCENTAGES, Answer, Situation
from .spectrum import LEVEL, SWINGS, Shapes, covariance_of, even_start, fit_sizes, seasons_and_shapes, shapes_for
from .spikes import without_shocks, without_spikes

SHORTEST, LONGEST = 60, 6_100
ORIGINS = 150
WILD = 10
"""Long histories have many honest peaks, and setting those aside costs accuracy: only the wildest values go."""
MAIN = "a model of how the level and seasons drift"
_METHOD = (
    "A blend of {members} forecasts, weighted by their errors from {origins} earlier dates, which also set the bands."
)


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
class Trial:
    """Where the members are tested: `reach` steps on from each of `origins`."""

    origins: Ints
    reach: int

    @property
    def targets(self) -> Ints:
        return self.origins[:, None] + np.arange(1, self.reach + 1)


@dataclass(frozen=True)
class Fit:
    """The members on one scale, in plain units."""

    members: dict[str, tuple[Floats, Floats]]
    """Forecasts in the trial, and from the end."""
    fitted: Floats
    response: Floats
    spikes: Mask
    effects: dict[str, Floats]
    parts: dict[str, Floats]


def window(situation: Situation) -> int:
    """How many recent values are modelled."""
    longest = max((period for period in situation.seasons.values() if 2 * period <= LONGEST), default=1)
    return int(np.clip((6 if situation.seconds == DAY else 16) * longest, 1_000, LONGEST))


def forecast_long(whole: Situation) -> Answer:
    """Blend a fitted covariance model and seasonal profiles, on plain and log scales, by their recent errors."""
    situation = whole.latest(window(whole))
    length, size = len(situation.values), len(situation.clock)
    special = special_days(whole)
    values, shocks = without_shocks(situation.values, situation.seasons, situation.seconds)
    usual = 28 if situation.seconds == DAY else 18 if situation.seconds > DAY else 2 * DAY / situation.seconds
    reach = int(min(max(usual, 4), 576, length // 5))
    calm = without_spikes(values, _main_period(situation.seasons, length), WILD)[0]
    seasons, shapes = seasons_and_shapes(calm, max(size, length + reach), situation.seasons, situation.confirmed)
    situation, period = replace(situation, values=values, seasons=seasons), _main_period(seasons, length)
    trial = _trial(length, period, reach)
    whole = replace(whole, seasons=seasons)
    fits = {
        name: _fit(situation, scale, shapes, _terms(whole, situation, special, scale), trial)
        for name, scale in _scales(values).items()
    }
    members = {member + name: both for name, fit in fits.items() for member, both in fit.members.items()}
    floor = 0 if values.min() >= 0 else -np.inf
    past, ahead = (np.maximum(forecasts, floor) for forecasts in zip(*members.values(), strict=True))
    actual = np.append(np.where(situation.observed, values, np.nan), np.full(reach, np.nan))[trial.targets]
    weights = _weights(np.abs(actual - past), np.array([name.startswith(MAIN) for name in members]))
    shares = dict(zip(members, weights.tolist(), strict=True))
    main = fits[max(fits, key=lambda name: sum(shares[member + name] for member in fits[name].members))]
    response = main.response[: situation.horizon]
    record = Record(np.tensordot(weights, past, 1), actual, trial.targets, length)
    spread, shortest = np.sqrt(np.cumsum(main.response**2)), min(_nested_periods(seasons, period), default=1)
    quantiles = calibrated(weights @ ahead, spread, record, shortest, 0.2 * values.mean() if floor == 0 else None)
    parts, errors = dict(main.parts), None
    if situation.detail:
        parts[SWINGS][length:] += quantiles[:, MEDIAN] - total(parts, size)[length:]
        errors = simulated(response, record)
    return Answer(
        quantiles,
        main.fitted,
        _METHOD.format(members=len(members), origins=len(trial.origins)),
        seasons=tuple(seasons),
        weights=shares,
        effects=main.effects,
        special_days=tuple(special),
        spikes=main.spikes | shocks,
        notes=day_notes(whole),
        parts=parts,
        errors=errors,
    )


def _main_period(seasons: dict[str, float], length: int) -> int:
    """The longest season that repeats exactly, or the year of weekly data."""
    usable = [round(period) for period in seasons.values() if not period % 1 or 50 < period < 54]
    return max((period for period in usable if 2 * period <= length), default=1)


def _nested_periods(seasons: dict[str, float], period: int) -> list[int]:
    """The main period and the whole periods that divide it."""
    return [round(one) for one in seasons.values() if round(one) == period or not period % one]


def _trial(length: int, period: int, reach: int) -> Trial:
    """Recent origins, at a stride that visits every part of the season."""
    first = max(min(2 * period, length // 2), length // 4, length - 14 * max(reach, period))
    stride = -(-(length - first) // ORIGINS)
    while np.gcd(stride, period) > 1:
        stride += 1
    return Trial(np.arange(length - 2, first - 1, -stride)[::-1], reach)


def _scales(values: Floats) -> dict[str, Scale]:
    if values.min() < 0:
        return {"": Scale()}
    offset = max(0.1 * values.mean() - values.min(), 0)
    logs = np.log(values + offset)
    return {"": Scale(), IN_PERCENTAGES: Scale(offset, logs.max() + np.ptp(logs))}


def _terms(whole: Situation, recent: Situation, special: dict[str, Mask], scale: Scale) -> list[Term]:
    """The regression's terms. If `recent` is under a year long, those of days start from their effects a year ago."""

    def terms_of(stretch: Situation, rows: slice) -> tuple[list[Term], dict[str, Term]]:
        days = day_terms(scale.forward(stretch.values), stretch, {name: on[rows] for name, on in special.items()})
        return given_terms(replace(stretch, holidays={})), days

    given, days = terms_of(recent, slice(-len(recent.clock), None))
    length, year = len(recent.values), round(YEAR / whole.seconds)
    stop = len(whole.values) - year + min(whole.horizon + length // 5, length - length // 5)
    if length < year and stop >= length // 2 and is_near_a_holiday(whole, special):
        rows = slice(max(0, stop - length), stop)
        then = whole.within(rows)
        then = replace(then, values=then.values if scale.offset is None else then.values.clip(recent.values.min() / 2))
        others, earlier = terms_of(then, rows)
        shapes = shapes_for(len(then.values), len(then.values), then.seasons)
        found = coefficients(scale.forward(then.values), [*earlier.values(), *others], shapes)
        for (name, term), coefficient in zip(earlier.items(), found, strict=False):
            if name in days and term.values.any():
                days[name] = replace(days[name], expected=coefficient)
    return given + [term for term in days.values() if (term.values if term.expected else term.values[:length]).any()]


def _fit(situation: Situation, scale: Scale, shapes: Shapes, terms: list[Term], trial: Trial) -> Fit:
    values = scale.forward(situation.values)
    length, size = len(values), len(situation.clock)
    period = _main_period(situation.seasons, length)
    # A holiday is no spike, and a spike must not sway the holiday's effect: so effects are fitted before and after.
    rough = total(by_part(terms, coefficients(values, terms, shapes, exact=False)), size)[:length]
    calm, spikes = without_spikes(values - rough, period, WILD)
    values = calm + rough
    effects = fit_effects(values, terms, shapes)
    effect = total(effects, size)
    mean = float(np.mean(values - effect[:length]))
    calm, effect = values - effect[:length] - mean, effect + mean
    # Stopping early leaves some of every shape in, which forecasts better than the exact maximum.
    sizes = fit_sizes(calm, shapes, even_start(shapes), int(np.clip(length / 50, 8, 25)))[0]
    kriged = krige(calm, covariance_of(sizes, shapes), trial.origins, trial.reach, situation.detail)
    periods = _nested_periods(situation.seasons, period)
    members = {MAIN: (kriged.past, kriged.path[length:])}
    members |= profile_forecasts(calm, periods, trial.origins, trial.reach, len(kriged.path) - length)
    earlier, later = effect[np.minimum(trial.targets, size - 1)], effect[length:]
    return Fit(
        {
            name: (scale.back(past + earlier), scale.back(ahead[: len(later)] + later))
            for name, (past, ahead) in members.items()
        },
        scale.back(kriged.path[:length] + effect[:length]),
        kriged.response,
        spikes,
        {name: scale.back(mean + one) - scale.back(mean + 0 * one) for name, one in effects.items()},
        _parts(situation, scale, shapes, sizes, kriged, effects, mean) if situation.detail else {},
    )


def _parts(
    situation: Situation,
    scale: Scale,
    shapes: Shapes,
    sizes: Floats,
    kriged: Kriged,
    effects: dict[str, Floats],
    mean: float,
) -> dict[str, Floats]:
    """Each part is what it adds to those before it, so that they sum to the whole on a log scale too."""

    def of(name: str) -> Floats:
        return part(sizes * shapes.of(name) @ shapes.covariances, kriged.loadings)[: len(situation.clock)]

    pieces = {LEVEL: of(LEVEL) + mean} | {name: of(name) for name in reversed(situation.seasons)}
    pieces |= effects | {SWINGS: of(SWINGS)}
    running = scale.back(np.cumsum(list(pieces.values()), axis=0))
    return dict(zip(pieces, np.diff(running, axis=0, prepend=0), strict=True))


def _weights(misses: Floats, favoured: Mask) -> Floats:
    """Members are weighted by a steep power of their past error."""
    errors = np.nansum(misses, axis=(1, 2)) + 1e-12
    weights = (errors / errors.min()) ** -10 * np.where(favoured, 2.5, 1)
    return np.asarray(weights / weights.sum())
