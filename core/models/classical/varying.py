"""Regression whose coefficients follow random walks (Harvey, 1989), by statsmodels' Kalman smoother."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from ...arrays import Floats
from ...errors import LagwiseError
from ...wording import listed, number
from ..contract import Abilities, Request
from ..history import History
from ..prediction import Prediction
from .arima import fit_arima, seasonal_waves
from .arma import TINY
from .window import Estimate, Statistical, Window

LONGEST = 2_000
MOST_COLUMNS = 12
_LOCAL_LEVEL = {"p": 0, "d": 1, "q": 1, "constant": False}


class TimeVarying(Statistical):
    """A regression on known-ahead columns whose effects may drift, with a chart of each effect over time."""

    name = "time_varying"
    title = "Time-varying regression"
    abilities = Abilities("Regression", complexity=42, shortest=15, regressors=True)

    drift: float | None = Field(
        None,
        ge=0,
        le=1,
        title="Drift of the effects",
        description="How far an effect moves in a step, as a share of the noise. 0 holds the effects fixed.",
    )

    def check(self, history: History) -> None:
        super().check(history)
        if history.known is None or history.known.select_dtypes(["number", "bool"]).columns.empty:
            raise LagwiseError("This regression needs a column of numbers that is known ahead. Give one that role.")

    def estimate(self, history: History, request: Request) -> Prediction:
        window = Window.of(history, history.periods, regressed=True).with_waves_in_reach(LONGEST)
        regressors, length = window.regressors, window.length
        at = [index for index, name in enumerate(regressors.names) if name == regressors.groups[index]][:MOST_COLUMNS]
        names = [regressors.names[index] for index in at]
        if not names:
            raise LagwiseError("No known-ahead column of numbers changes over the history. Add one that does.")
        # Seasons, holidays and labels stay fixed. They come from the same model with no drift, which is an ARIMA.
        steady = fit_arima(window, request, _LOCAL_LEVEL, harmonics=seasonal_waves(window, window.periods))
        parts = {name: part for name, part in steady.parts.items() if name not in names}
        fixed = sum(parts.values(), np.zeros(len(steady.curve)))
        design = np.column_stack([np.ones_like(fixed), regressors.standardised[:, at]])
        rest = np.where(window.observed, window.values - fixed[:length], np.nan)
        found, sigma, rates = _smooth(rest, design, self.drift)

        expected, states = found.forecasts[0].copy(), found.predicted_state[:, :-1].T
        expected[: design.shape[1]] = np.nan
        parts |= dict(zip(names, (design * states)[:, 1:].T, strict=True))
        effects = found.smoothed_state[1:, :length].T * window.scale / regressors.sizes[at]
        moves = listed(
            (
                f"{name} from {number(first)} to {number(last)}"
                for name, first, last in zip(names, effects[0], effects[-1], strict=True)
            ),
            most=4,
        )
        estimate = Estimate(
            fixed + expected,
            sigma * np.sqrt(found.forecasts_error_cov[0, 0, length:]),
            steady.freedom,
            f"Over the history, the effect of one unit went: {moves}.",
            dict(zip(names, effects[-1], strict=True))
            | {"Drift of the level": rates[0], "Drift of the effects": rates[1]},
            parts,
        )
        table = pd.DataFrame(effects, columns=names)
        table.insert(0, "time", history.times[window.start :], allow_duplicates=True)
        tables = {"Coefficients over time": table} if request.detail else {}
        return replace(window.prediction(estimate, request), tables=tables)


def _smooth(values: Floats, design: Floats, drift: float | None) -> tuple[Any, float, tuple[float, float]]:
    """Smoother results for noise of variance 1, the noise's true size, and the drifts of level and effects."""
    from scipy.optimize import minimize
    from statsmodels.tsa.statespace.kalman_smoother import KalmanSmoother

    count = design.shape[1]
    model = KalmanSmoother(1, count, obs_cov=np.eye(1), transition=np.eye(count), selection=np.eye(count))
    model.bind(np.append(values, np.full(len(design) - len(values), np.nan)))
    model["design"] = np.asfortranarray(design.T[None])
    model.initialize_known(np.append(np.nanmean(values), np.zeros(count - 1)), 1e7 * np.eye(count))
    scored = np.flatnonzero(np.isfinite(values))[count:]

    def settle(logs: Floats) -> tuple[float, float]:
        level, effects = float(np.exp(logs[0])), float(np.exp(logs[1])) if drift is None else drift
        model["state_cov"] = np.diag([level, *[effects] * (count - 1)]) ** 2
        return level, effects

    def noise(found: Any) -> float:
        return max(
            float(np.mean(found.forecasts_error[0, scored] ** 2 / found.forecasts_error_cov[0, 0, scored])), TINY
        )

    def misfit(logs: Floats) -> float:
        settle(logs)
        found = model.filter()
        return float(len(scored) * np.log(noise(found)) + np.log(found.forecasts_error_cov[0, 0, scored]).sum())

    simplex = [[-2, -3], [-0.5, -3], [-2, -1.5]]
    options = {"initial_simplex": simplex, "xatol": 0.1, "fatol": 0.05, "maxfev": 60}
    rates = settle(minimize(misfit, simplex[0], method="Nelder-Mead", bounds=[(-9, 4)] * 2, options=options).x)
    found = model.smooth()
    return found, noise(found) ** 0.5, rates
