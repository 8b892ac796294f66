"""Prophet (Taylor and Letham, 2018): a trend with change points, plus seasons, holidays and regressors."""

import logging
from dataclasses import replace
from datetime import date
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from ...arrays import Floats
from ...errors import LagwiseError
from ...timeline.timeline import DAY
from ...wording import counted, number
from ..contract import Abilities, Request
from ..history import History
from ..prediction import Prediction
from .window import PATHS, Estimate, Statistical, Window, shocks

LONGEST = 3_000
_WAVES = {"Hourly season": 4, "Daily season": 8, "Weekly season": 3}


class Prophet(Statistical):
    """A trend that can bend, plus smooth seasons, holidays and known-ahead columns."""

    name = "prophet"
    title = "Prophet"
    abilities = Abilities("Curves", complexity=40, shortest=5, regressors=True)

    growth: Literal["linear", "logistic", "flat"] = Field(
        "linear", title="Growth", description="Logistic growth levels off at the ceiling."
    )
    season: Literal["additive", "multiplicative"] = Field(
        "additive", title="Seasons", description="Multiplicative seasons and effects grow with the trend."
    )
    flexibility: float = Field(
        0.05,
        ge=0.001,
        le=0.5,
        title="Trend flexibility",
        description="Higher lets the trend bend more at each change point.",
    )
    change_points: int = Field(
        25, ge=0, le=100, title="Change points", description="Evenly spaced places where the trend may bend."
    )
    change_range: float = Field(
        0.8,
        ge=0.5,
        le=1,
        title="Change point range",
        description="The share of the history in which the trend may bend.",
    )
    change_dates: tuple[date, ...] = Field(
        (),
        title="Change dates",
        description="Dates, as 2020-03-15, where the trend may bend, in place of evenly spaced ones.",
    )
    season_strength: float = Field(
        10, ge=0.01, le=10, title="Season strength", description="Lower shrinks the seasons towards zero."
    )
    holiday_strength: float = Field(
        10, ge=0.01, le=10, title="Holiday strength", description="Lower shrinks holidays and regressors towards zero."
    )
    ceiling: float | None = Field(
        None,
        title="Ceiling",
        description="The limit of logistic growth. Empty is half the history's range above its highest value.",
    )
    floor: float | None = Field(
        None,
        title="Floor",
        description="Where logistic growth starts. Empty is zero, or just under a history that reaches zero.",
    )

    def estimate(self, history: History, request: Request) -> Prediction:
        if self.season == "multiplicative" and history.values.min() < 0:
            raise LagwiseError("Multiplicative seasons need values of zero or more. Choose additive ones.")
        window = Window.of(history, _periods(history), regressed=True).with_waves_in_reach(LONGEST)
        length, regressors = window.length, window.regressors
        # Prophet reserves some column names, so it gets none of the user's.
        columns = [f"x{index}" for index in range(len(regressors.names))]
        clock, step_days = _clock(window)
        table = pd.DataFrame(regressors.standardised, columns=columns).assign(ds=clock, **self._limits(window))
        engine = self._engine(window, clock)
        seasons = {history.season_name(period): period for period in window.periods}
        for name, period in seasons.items():
            cycle = (
                {"Weekly season": 7.0, "Daily season": 1.0, "Yearly season": 365.25}.get(name) if step_days else None
            )
            engine.add_seasonality(
                name, cycle or period * (step_days or 1), min(_WAVES.get(name, 10), int(period // 2))
            )
        for column in columns:
            engine.add_regressor(column, standardize=False)
        observed = np.where(window.observed, window.values, np.nan) if window.observed.sum() > 4 else window.values
        engine.fit(table.iloc[:length].assign(y=observed), algorithm="LBFGS", seed=request.seed)
        found = engine.predict(table)

        trend, curve = found["trend"].to_numpy(), found["yhat"].to_numpy()
        unit = trend if self.season == "multiplicative" else np.ones_like(trend)
        parts = {name: unit * found[name].to_numpy() for name in seasons}
        slopes = float(engine.y_scale if self.season == "additive" else 1) * engine.params["beta"].ravel()
        slopes = slopes[len(slopes) - len(columns) :]
        parts |= regressors.parts(unit[:, None] * slopes)
        changes = engine.params["delta"].ravel()
        bends = self._bends(engine, table, trend, length, request) * (
            1 + found["multiplicative_terms"].to_numpy()[length:]
        )
        sigma, freedom = window.spread_of(
            window.values - curve[:length],
            2 + sum(2 * own["fourier_order"] for own in engine.seasonalities.values()) + len(columns),
        )
        coefficients = {"Last slope": window.scale * (trend[length - 1] - trend[length - 2])}
        coefficients |= regressors.coefficients(slopes * (window.scale if self.season == "additive" else 1))
        bent = (
            np.flatnonzero(np.abs(changes[: len(engine.changepoints)]) > 0.01)
            if self.growth != "flat"
            else np.empty(0, int)
        )
        description = f"Prophet: a {self.growth} trend with {counted(len(bent), 'bend')}.{window.allowing_for(parts)}"
        deviations = bends + sigma * shocks(request, history.horizon) if request.detail else None
        estimate = Estimate(
            curve,
            np.sqrt(sigma**2 + np.mean(bends**2, axis=0)),
            freedom,
            description,
            coefficients,
            parts,
            "Trend",
            deviations,
        )
        prediction = window.prediction(estimate, request)
        if not request.detail or not len(bent):
            return prediction
        rows = np.clip(clock.searchsorted(engine.changepoints.iloc[bent]), 1, length - 1)
        turns = window.scale * (trend[rows + 1] - 2 * trend[rows] + trend[rows - 1])
        return replace(
            prediction,
            tables={
                "Change points": pd.DataFrame({"time": history.times[window.start + rows], "Change in slope": turns})
            },
        )

    def _engine(self, window: Window, clock: pd.DatetimeIndex) -> Any:
        for name in ("cmdstanpy", "prophet", "prophet.models", "prophet.plot"):
            logging.getLogger(name).disabled = True
        from prophet import Prophet as Engine

        # A date after the origin has not happened yet, as far as this fit knows.
        times = window.history.times[window.start :].tz_localize(None)
        rows = {int(np.sum(times < pd.Timestamp(day))) for day in self.change_dates}
        seen = np.flatnonzero(window.observed)
        inside = sorted(row for row in rows if len(seen) and seen[0] < row < seen[-1])
        return Engine(
            growth=self.growth,
            changepoints=clock[inside] if inside else None,
            n_changepoints=0 if self.change_dates else self.change_points,
            changepoint_range=self.change_range,
            yearly_seasonality=False,
            weekly_seasonality=False,
            daily_seasonality=False,
            seasonality_mode=self.season,
            seasonality_prior_scale=self.season_strength,
            holidays_prior_scale=self.holiday_strength,
            changepoint_prior_scale=self.flexibility,
            uncertainty_samples=0,
        )

    def _limits(self, window: Window) -> dict[str, float]:
        if self.growth != "logistic":
            return {}
        low, high = window.history.values.min(), window.history.values.max()
        ceiling = high + (high - low) / 2 if self.ceiling is None else self.ceiling
        floor = (0 if low > 0 else low - (high - low) / 20) if self.floor is None else self.floor
        if ceiling <= max(floor, low) or floor >= high:
            raise LagwiseError(
                f"The history runs from {number(low)} to {number(high)}, outside the floor and the ceiling. "
                "Move them or leave them empty."
            )
        return {"cap": (ceiling - window.shift) / window.scale, "floor": (floor - window.shift) / window.scale}

    def _bends(self, engine: Any, table: pd.DataFrame, trend: Floats, length: int, request: Request) -> Floats:
        """How far the trend strays if it goes on bending as often and as much as it has, paths × steps ahead.

        This is Prophet's own scheme. It is drawn here because Prophet draws from numpy's global, unseeded state.
        """
        from scipy.special import expit, logit

        random, shape = np.random.default_rng([request.seed, 1]), (PATHS, len(trend) - length)
        chance = 0 if self.growth == "flat" else len(engine.changepoints) / length
        changes = random.laplace(0, np.abs(engine.params["delta"]).mean(), shape) * (random.random(shape) < chance)
        strayed: Floats = changes.cumsum(axis=1).cumsum(axis=1) / length
        if self.growth != "logistic":
            return strayed * float(engine.y_scale)
        floor, room = table["floor"].iloc[0], table["cap"].iloc[0] - table["floor"].iloc[0]
        share = np.clip((trend[length:] - floor) / room, 1e-12, 1 - 1e-12)
        return np.asarray(room * (expit(logit(share) + strayed) - share))


def _periods(history: History) -> tuple[float, ...]:
    """The user's periods; or else, as Prophet has it, every calendar cycle seen twice, and any other that is found."""
    if history.given_periods is not None:
        return history.periods
    calendar = [period for period in history.timeline.cycles.values() if len(history.values) >= 2 * period]
    return tuple(sorted({history.season_name(period): period for period in (*history.periods, *calendar)}.values()))


def _clock(window: Window) -> tuple[pd.DatetimeIndex, float | None]:
    """The times that Prophet is given, and the days in a step if they are the local clock's.

    Months and years differ in length, which Prophet would read as a pattern, so those steps are passed as days.
    """
    history = window.history
    times = history.all_times[window.start :]
    if history.timeline.seconds > 27 * DAY:
        return pd.date_range("1900-01-01", periods=len(times)), None
    # Prophet sorts by time, so the hour that the clock repeats is held still, a microsecond a step.
    wall = np.maximum.accumulate(times.tz_localize(None).as_unit("ns").to_numpy())
    clock = pd.DatetimeIndex(wall + np.arange(len(wall)).astype("timedelta64[us]"))
    return clock, float((clock[-1] - clock[0]) / pd.Timedelta(days=len(clock) - 1))
