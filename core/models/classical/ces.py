"""Complex exponential smoothing (Svetunkov, Kourentzes and Ord, 2022), estimated by statsforecast."""

from collections.abc import Mapping
from functools import cache
from typing import Literal

import numpy as np
from pydantic import Field

from ...arrays import Floats
from ..contract import Abilities, Request
from ..history import History
from ..prediction import Prediction
from .window import MIXED, Estimate, Statistical, Window, linear_errors

_SEASONS = {
    "N": "no season",
    "S": "each point of the season smoothed apart",
    "P": "a season of fixed size",
    "F": "a season that can grow or fade",
}
_NAMES = {
    "alpha_0": "Level smoothing, real",
    "alpha_1": "Level smoothing, imaginary",
    "beta_0": "Season smoothing, real",
    "beta_1": "Season smoothing, imaginary",
}


class Ces(Statistical):
    """Smoothing that moves freely between a steady level and exponential growth or decay."""

    name = "ces"
    title = "CES (complex exponential smoothing)"
    abilities = Abilities("Exponential smoothing", complexity=23, shortest=8)

    season: Literal["none", "simple", "partial", "full"] | None = Field(
        None,
        title="Season",
        description="Simple smooths each point of the season apart; partial adds a fixed season; full lets it grow.",
    )

    def estimate(self, history: History, request: Request) -> Prediction:
        from statsforecast.ces import cesmodel, forecast_ces

        window = Window.with_one_season(history, () if self.season == "none" else history.periods)
        period, horizon = window.period, history.horizon
        codes = ["N"] if period == 1 else [self.season[0].upper()] if self.season else list(_SEASONS)
        fit = cache(lambda code: cesmodel(window.values, period, code, *[np.nan] * 4, nmse=3))
        code = history.remember(
            (self.label, period), lambda: min(codes, key=lambda code: np.nan_to_num(fit(code)["aicc"], nan=np.inf))
        )
        found = fit(code)
        rates = {name: rate for name, rate in found["par"].items() if np.isfinite(rate)}
        sigma, freedom = window.spread_of(found["residuals"], len(rates) + (0 if code == "N" else period - 1))
        spread, deviations = linear_errors(sigma * response(code, rates, period, horizon), request)
        estimate = Estimate(
            np.append(found["fitted"], forecast_ces(found, horizon)["mean"]),
            spread,
            freedom,
            f"CES: a level that can grow or fade by a steady share, with {_SEASONS[code]}.",
            {_NAMES[name]: rate for name, rate in rates.items()},
            rest="Level" if code == "N" else MIXED,
            deviations=deviations,
        )
        return window.prediction(estimate, request)


def response(code: str, rates: Mapping[str, float], period: int, horizon: int) -> Floats:
    """What a shock of 1 adds to the series, from now on."""
    total: Floats = np.eye(1, horizon)[0]
    pairs = [("alpha", period if code == "S" else 1), *([("beta", period)] if code == "F" else [])]
    for name, lag in pairs:
        real, imaginary = rates[f"{name}_0"], rates[f"{name}_1"]
        level, hidden = real - imaginary, real + imaginary
        for step in range(lag, horizon, lag):
            total[step] += level
            level, hidden = level - (1 - imaginary) * hidden, level + (1 - real) * hidden
    if code == "P":
        total[period::period] += rates["beta_0"]
    return total
