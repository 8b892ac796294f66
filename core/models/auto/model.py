"""The default model: it reads the situation, picks the method that suits it, and returns to the series' units."""

from dataclasses import replace
from datetime import timedelta

import numpy as np

from ...arrays import Floats, Ints
from ...diagnostics.periods import calendar_cycle
from ...timeline.clock import DAY
from ..contract import Abilities, Model, Request
from ..history import History
from ..prediction import MEDIAN, Prediction
from . import long, short
from .borrowing import with_borrowed_season
from .describe import description, notes
from .intermittent import forecast_intermittent, has_ended, is_intermittent, since_launch
from .simple import FEWEST, exact_pattern, forecast_simple, is_running_total, kept_rising
from .situation import Answer, Situation
from .slow_seasons import with_slow_seasons
from .spectrum import LEVEL


class Auto(Model):
    """Finds the seasons, special days and scale, and blends several fast models by their record on this history."""

    name = "auto"
    title = "Auto"
    abilities = Abilities("Automatic", complexity=50, shortest=1, regressors=True)

    def fit(self, history: History, request: Request) -> Prediction:
        return with_borrowed_season(_alone, history, request) or _alone(history, request)


def _alone(history: History, request: Request) -> Prediction:
    values, length = history.values, len(history.values)
    peak = float(np.abs(values).max()) or 1.0
    unit = float(np.std(values / peak)) * peak or peak
    # Far from zero, percentages and amounts agree, and the distance would only cost digits.
    shift = float(np.clip(0, values.min() - 1e3 * unit, values.max() + 1e3 * unit))
    slots = _slots(history)
    with np.errstate(all="ignore"):
        situation = _situation(history, (values - shift) / unit, slots, request.detail)
        answer = _answer(situation)
    known, unused = len(situation.values), len(situation.values) - len(answer.fitted)
    steps = np.maximum(slots[length:] - known, 0)
    places = np.append(slots[:length], known + steps)

    def laid_out(recent: Floats, places: Ints) -> Floats:
        return np.append(np.full(unused, np.nan), recent)[places] * unit

    quantiles = answer.quantiles[steps] * unit + shift
    point = quantiles[:, MEDIAN] if answer.mean is None else answer.mean[steps] * unit + shift
    parts = answer.parts or {LEVEL: np.append(answer.fitted, answer.quantiles[:, MEDIAN])}
    wild = np.flatnonzero(np.isin(slots[:length], unused + np.flatnonzero(answer.spikes)) & history.observed)
    return Prediction(
        point,
        quantiles,
        laid_out(answer.fitted, slots[:length]) + shift,
        is_mean=answer.mean is not None,
        description=description(answer, history),
        notes=notes(answer, history, wild),
        coefficients={f"Weight of {name}": weight for name, weight in answer.weights.items()},
        parts={name: laid_out(parts[name], places) + shift * (name == LEVEL) for name in parts if request.detail},
        paths=None if answer.errors is None else point + answer.errors[:, steps] * unit,
    )


def _answer(whole: Situation) -> Answer:
    if whole.among_totals and is_running_total(whole) and whole.values[-1] > 0:
        # However new it is, a running total starts at its first count, and its zeros are no lulls in demand.
        whole = whole.latest(len(np.trim_zeros(whole.values, "f")))
        return kept_rising(_by_method(whole), whole)
    return _by_method(since_launch(whole))


def _by_method(whole: Situation) -> Answer:
    periods, length = list(whole.seasons.values()), len(whole.values)
    simple_season = len(periods) <= 1 and all(not period % 1 and period <= short.LONGEST_PERIOD for period in periods)
    off_calendar = not whole.forced and any(name.startswith("Season of") for name in whole.seasons)
    frequent = whole.seconds < 20 * DAY or off_calendar
    is_long = (frequent and length >= long.SHORTEST) or (not simple_season and length >= long.SHORTEST // 3)
    recent = whole.latest(long.window(whole) if is_long else short.LONGEST)
    if answer := exact_pattern(recent):
        return answer
    if has_ended(recent):
        answer = forecast_intermittent(replace(recent, seasons={}, regressors={}, holidays={}))
        method = "The series has been zero for longer than chance or any earlier pause explains, so it stays at zero."
        return Answer(0 * answer.quantiles, answer.fitted, method)
    if is_intermittent(recent):
        return forecast_intermittent(recent)
    if length < FEWEST:
        return forecast_simple(recent)
    answer = with_slow_seasons(long.forecast_long(whole), whole) if is_long else short.forecast_short(recent)
    # A history that is flat but for one spike leaves the members no errors to be judged by.
    return kept_rising(answer, whole) if np.isfinite(answer.quantiles).all() else forecast_simple(recent)


def _slots(history: History) -> Ints:
    """Each time's step on the local clock, on which a clock change skips an hour or goes through one twice."""
    timeline, times = history.timeline, history.all_times
    if times.tz is None or not timeline.counts_elapsed or timeline.seconds > 3_600:
        return np.arange(len(times))
    clock = timeline.clock(times)
    return np.asarray(np.rint((clock - clock.min()) / timedelta(seconds=timeline.seconds)), int)


def _situation(history: History, values: Floats, slots: Ints, detail: bool) -> Situation:
    length, clock = len(values), history.timeline.clock(history.all_times)
    known = int(slots[:length].max()) + 1
    wanted = np.arange(max(int(slots.max()), known) + 1)
    # A skipped slot borrows from the next time, and a doubled one keeps the first.
    rows = np.minimum(np.searchsorted(np.maximum.accumulate(slots), wanted), len(slots) - 1)
    columns = {name: column.to_numpy()[rows] for name, column in history.regressors.items()}
    # Taken apart from the regressors, which leave out a holiday that first comes in the horizon.
    holidays = {name: column.to_numpy(float)[rows] for name, column in history.holidays.items() if column.any()}
    return Situation(
        values[rows[:known]],
        (history.observed[rows[:known]]) & (slots[rows] == wanted)[:known],
        clock[rows] + ((wanted - slots[rows]) * int(history.timeline.seconds)).astype("timedelta64[s]"),
        history.timeline.seconds,
        _candidate_seasons(history),
        history.given_periods is not None,
        frozenset(
            map(history.season_name, history.periods if length >= long.SHORTEST or history.given_periods else ())
        ),
        {name: column for name, column in columns.items() if name not in history.holidays},
        holidays,
        detail,
        history.peers_rise,
    )


def _candidate_seasons(history: History) -> dict[str, float]:
    """The user's periods; or the calendar's cycles with two full turns, the month, and any other period found."""
    timeline, length = history.timeline, len(history.values)
    if history.given_periods is not None:
        return {history.season_name(period): period for period in history.periods}
    periods = [period for period in timeline.cycles.values() if 2 * int(period) <= length]
    found = history.periods if length >= long.SHORTEST else ()
    if timeline.seconds < 20 * DAY or not any(period in periods for period in found):
        periods += [period for period in found if not calendar_cycle(period, timeline)]
    seasons = {history.season_name(period): period for period in periods}
    month = timeline.cycles.get("year", 0) / 12
    if DAY <= timeline.seconds <= 7 * DAY and length >= max(6 * month, long.SHORTEST):
        seasons = {name: period for name, period in seasons.items() if abs(period / month - 1) > 0.03}
        seasons["Monthly season"] = month
    return dict(sorted(seasons.items(), key=lambda season: season[1]))
