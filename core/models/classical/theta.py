"""The Theta method, in the state-space forms of Fiorucci and others (2016), estimated by statsforecast."""

from functools import cache
from typing import Literal

import numpy as np
from pydantic import Field

from ...arrays import Floats
from ...errors import LagwiseError
from ..contract import Abilities, Request
from ..history import History
from ..prediction import Prediction
from .window import Estimate, Statistical, Window, linear_errors

_CODES = {"standard": "STM", "optimised": "OTM", "dynamic": "DSTM", "dynamic_optimised": "DOTM"}


class Theta(Statistical):
    """Exponential smoothing plus a part of the long-run slope, with the season taken out and put back."""

    name = "theta"
    title = "Theta"
    abilities = Abilities("Exponential smoothing", complexity=15, shortest=5)

    variant: Literal["standard", "optimised", "dynamic", "dynamic_optimised"] | None = Field(
        None,
        title="Variant",
        description="Standard keeps half the slope; optimised fits the share; dynamic updates the slope each step.",
    )
    season: Literal["none", "additive", "multiplicative"] | None = Field(
        None, title="Season", description="A multiplicative season grows with the level."
    )

    def estimate(self, history: History, request: Request) -> Prediction:
        from statsforecast.theta import auto_theta, forecast_theta

        if self.season == "multiplicative" and history.values.min() <= 0:
            raise LagwiseError("A multiplicative season needs values above zero. Choose the additive one.")
        window = Window.with_one_season(history, () if self.season == "none" else history.periods)
        length, horizon = window.length, history.horizon
        offsets, ratios = _season(window, self.season != "additive" and window.positive)
        adjusted = (window.values - offsets[:length]) / ratios[:length]
        fit = cache(lambda code: auto_theta(adjusted, 1, model=code))
        codes = [_CODES[self.variant]] if self.variant else list(_CODES.values())
        key = (self.label, window.period)
        found = fit(
            history.remember(key, lambda: min(codes, key=lambda code: np.nan_to_num(fit(code)["mse"], nan=np.inf)))
        )
        alpha, theta = found["par"]["alpha"], found["par"]["theta"]
        # The first values only start the recursion.
        errors = np.append(np.full(min(3, length // 4), np.nan), found["residuals"][min(3, length // 4) :])
        trend = np.append(adjusted - errors, forecast_theta(found, horizon)["mean"])
        sigma, freedom = window.spread_of(errors, 2)
        spread, deviations = linear_errors(sigma * np.append(1, np.full(horizon - 1, alpha)), request)
        curve = trend * ratios + offsets
        variant = next(name for name, code in _CODES.items() if code == found["modeltype"]).replace("_", " ")
        season = (
            ""
            if window.period == 1
            else f", and a season {'of fixed size' if offsets.any() else 'that grows with the level'}"
        )
        estimate = Estimate(
            curve,
            spread * ratios[length:],
            freedom,
            f"Theta ({variant}): a smoothed level with {1 - 1 / theta:.0%} of the long-run slope{season}.",
            {"Level smoothing": alpha, "Theta": theta},
            {history.season_name(window.period): curve - trend} if window.period > 1 else {},
            rest="Trend",
            deviations=None if deviations is None else deviations * ratios[length:],
        )
        return window.prediction(estimate, request)


def _season(window: Window, multiplicative: bool) -> tuple[Floats, Floats]:
    """What the season adds and what it multiplies by, over the window and the horizon, by classical decomposition."""
    from statsmodels.tsa.seasonal import seasonal_decompose

    total, period = window.length + window.history.horizon, window.period
    if period == 1:
        return np.zeros(total), np.ones(total)
    kind = "multiplicative" if multiplicative else "additive"
    cycle = np.resize(seasonal_decompose(window.values, kind, period=period).seasonal[:period], total)
    if multiplicative and cycle.min() < 0.01:
        return _season(window, False)
    return (np.zeros(total), cycle) if multiplicative else (cycle, np.ones(total))
