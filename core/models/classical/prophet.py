"""Prophet (Taylor and Letham, 2018): a trend with change points, plus seasons, holidays and regressors."""

import logging
from dataclasses import replace
from datetime import date, timedelta
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from ...arrays import Floats, Mask
from ...errors import LagwiseError
from ...wording import counted, number
from ..contract import Abilities, Request
from ..history import History
from ..prediction import Prediction
from .window import PATHS, Estimate, Statistical, Window, shocks

LONGEST = 3_000
DOUBT = 12.0
"""Four times the other models', chosen in the same way: a curve does not start from the last value."""
_START = pd.Timestamp("2000-01-01")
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
        description="Where logistic growth ends, after any transform. Empty is half the range above the highest value.",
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
        length, regressors, scaled = window.length, window.regressors, self.season == "multiplicative"
        engine, table = self._fit(window, request.seed)
        found = engine.predict(table)
        trend, curve = found["trend"].to_numpy(), found["yhat"].to_numpy()
        weights = engine.params["beta"].ravel()
        slopes = weights[len(weights) - len(regressors.names) :] * (1 if scaled else float(engine.y_scale))
        unit = trend if scaled else np.ones_like(trend)
        parts = {name: unit * found[name].to_numpy() for name in engine.seasonalities}
        parts |= regressors.parts(unit[:, None] * slopes)

        strays = self._strays(engine, table, trend, length, request)
        strays *= 1 + found["multiplicative_terms"].to_numpy()[length:]
        sigma, freedom = window.spread_of(window.values - curve[:length], min(len(weights) + 2, length // 2))
        bends = self._bends(engine, window, trend)
        estimate = Estimate(
            curve,
            np.sqrt(sigma**2 + np.mean(strays**2, axis=0)),
            freedom,
            f"A {self.growth} trend with {counted(len(bends), 'bend')}.{window.allowing_for(parts)}",
            {"Last slope": window.scale * (trend[length - 1] - trend[length - 2])}
            | regressors.coefficients(slopes * (1 if scaled else window.scale)),
            parts,
            "Trend",
            strays + sigma * shocks(request, history.horizon) if request.detail else None,
            doubt=DOUBT,
        )
        tables = {"Change points": bends} if request.detail and len(bends) else {}
        return replace(window.prediction(estimate, request), tables=tables)

    def _fit(self, window: Window, seed: int) -> tuple[Any, pd.DataFrame]:
        """The fitted engine, and its input over the window and the horizon.

        Each step is passed as an hour, since Prophet would read uneven months and closed days as a pattern. Holidays
        come as regressors, which count in the step that contains them; Prophet's own match exact dates only.
        """
        design = window.regressors.standardised
        # Prophet reserves some column names, so it gets none of the user's.
        columns = [f"x{index}" for index in range(design.shape[1])]
        clock = pd.date_range(_START, periods=len(design), freq="h")
        table = pd.DataFrame(design, columns=columns).assign(ds=clock, **self._limits(window))
        observed = window.observed | (window.observed.sum() < self.abilities.shortest)
        engine = self._engine(clock[self._change_rows(window, observed)], int(observed.sum()))
        for period in window.periods:
            name = window.history.season_name(period)
            engine.add_seasonality(name, period / 24, min(_WAVES.get(name, 10), int(period // 2)))
        for column in columns:
            engine.add_regressor(column, standardize=False)
        past = table.iloc[: window.length].assign(y=np.where(observed, window.values, np.nan))
        return engine.fit(past, algorithm="LBFGS", seed=seed), table

    def _change_rows(self, window: Window, observed: Mask) -> list[int]:
        """The steps of the change dates. One after the origin has not happened yet, as far as this fit knows."""
        history, seen = window.history, np.flatnonzero(observed)
        days = history.timeline.clock(history.times[window.start :]).to_numpy().astype("datetime64[D]")
        rows = np.searchsorted(days, np.array(self.change_dates, "datetime64[D]"))
        return sorted({int(row) for row in rows if seen[0] < row < seen[-1]})

    def _bends(self, engine: Any, window: Window, trend: Floats) -> pd.DataFrame:
        """The change points that the fit uses, by the threshold of Prophet's own chart."""
        used = (np.abs(engine.params["delta"].ravel()) > 0.01) & (self.growth != "flat")
        rows = np.array([row for row, own in zip(_rows(engine), used, strict=False) if own], int)
        turns = window.scale * (trend[rows + 1] - 2 * trend[rows] + trend[rows - 1])
        return pd.DataFrame({"time": window.history.times[window.start + rows], "Change in slope": turns})

    def _engine(self, change_times: pd.DatetimeIndex, count: int) -> Any:
        for name in ("cmdstanpy", "prophet", "prophet.models", "prophet.plot"):
            logging.getLogger(name).disabled = True
        from prophet import Prophet as Engine

        return Engine(
            growth=self.growth,
            changepoints=change_times if len(change_times) else None,
            # With a change point at nearly every value, the trend would run through them all and leave no bands.
            n_changepoints=0 if self.change_dates else min(self.change_points, count // 4),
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

    def _strays(self, engine: Any, table: pd.DataFrame, trend: Floats, length: int, request: Request) -> Floats:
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


def _rows(engine: Any) -> list[int]:
    return [(time - _START) // timedelta(hours=1) for time in engine.changepoints]
