"""The ARIMA family: one regression with seasonal ARIMA errors, under each of its usual names."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from ...arrays import Floats, waves
from ...errors import LagwiseError
from ...wording import counted, listed
from ..contract import Abilities, Request
from ..history import History
from ..prediction import Prediction
from .arma import Orders, Regression
from .harmonics import Harmonics, choose_harmonics, first_harmonics
from .orders import Given, choose_differences, search
from .window import LONGEST_NATIVE_PERIOD, MIXED, Estimate, Statistical, Window

LONGEST = 5_000

ArOrder = Annotated[
    int | None, Field(ge=0, le=12, title="AR order (p)", description="How many past values carry over into the next.")
]
MaOrder = Annotated[
    int | None,
    Field(ge=0, le=12, title="MA order (q)", description="How many past surprises carry over into the next."),
]
Differences = Annotated[
    int | None, Field(ge=0, le=2, title="Differences (d)", description="1 models the changes; 2, their changes.")
]


def fit_arima(
    window: Window, request: Request, given: Given, period: int = 1, harmonics: Harmonics | None = None
) -> Estimate:
    """Choose the orders that are not `given`, once for all folds, and fit them."""
    history, values, regressors, harmonics = window.history, window.values, window.regressors, harmonics or {}
    steps = np.arange(window.length + history.horizon, dtype=float)
    seasons = {history.season_name(own): waves(steps, own, multiples) for own, multiples in harmonics.items()}
    design = np.hstack([regressors.standardised, *seasons.values()])
    lags = sum((order or 0) * (period if name == "seasonal_d" else 1) for name, order in given.items())
    check_length(window, lags, design)

    differences = choose_differences(values, design, period, given)
    key = ("arima", dict(given), differences, tuple(harmonics), tuple(window.removed), bool(regressors.names))
    fit = Regression.fit(values, design, history.remember(key, lambda: search(values, design, differences, given)))
    orders = fit.process.orders
    sigma, freedom = window.spread_of(fit.errors, fit.rank + len(fit.process.free))
    curve, spread, deviations = fit.outlook(sigma, request)

    slopes, weights = np.split(fit.slopes, [len(regressors.names)])
    parts = regressors.parts(slopes)
    for name, columns in seasons.items():
        parts[name], weights = columns @ weights[: columns.shape[1]], weights[columns.shape[1] :]
    coefficients = fit.process.coefficients | regressors.coefficients(window.scale * slopes)
    if orders.constant and orders.lost:
        coefficients["Drift"] = window.scale * fit.slopes[-1] / (period if orders.seasonal_d else 1)
    elif orders.constant:
        coefficients["Mean"] = window.shift + window.scale * fit.slopes[-1]
    coefficients["Error standard deviation"] = window.scale * sigma
    description = _describe(orders, history) + window.allowing_for(parts)
    return Estimate(
        curve, spread, freedom, description, coefficients, parts, MIXED if orders.seasonal else "Level", deviations
    )


def seasonal_waves(window: Window, periods: Sequence[float]) -> Harmonics:
    """The harmonics of `periods` that the window supports, beside its regressors."""
    return choose_harmonics(window.values, periods, window.regressors.standardised[: window.length]) if periods else {}


def check_length(window: Window, lags: int, design: Floats | None = None) -> None:
    """Refuse a model whose lags and columns would use up the history."""
    crowded = design is not None and design.shape[1] + lags + 4 > window.length
    columns = int(np.linalg.matrix_rank(design[: window.length])) if design is not None and crowded else 0
    if (need := lags + columns + 4) > window.length:
        raise LagwiseError(
            f"These orders and regressors need {counted(need, 'value')}, and there are {window.length:,}. "
            "Lower the orders, use fewer regressors or add history."
        )


def _describe(orders: Orders, history: History) -> str:
    subject = ("value", "change", "change in the change")[orders.d]
    if orders.seasonal_d:
        subject += f", less that of {history.timeline.span(orders.period)} before,"
    sizes = {"step": orders.p, "surprise": orders.q, "season": max(orders.seasonal_p, orders.seasonal_q)}
    sources = listed(f"the last {noun if size == 1 else counted(size, noun)}" for noun, size in sizes.items() if size)
    drift = " with drift" if orders.constant and orders.lost else ""
    return f"{orders}{drift}: each {subject} {f'follows from {sources}' if sources else 'is treated as fresh noise'}."


class _Family(Statistical):
    """Fields named as in `Orders` are passed to the search; `fixed` holds those that a member does not offer."""

    fixed: ClassVar[Given] = {}
    needs_regressors: ClassVar[bool] = False

    @property
    def given(self) -> Given:
        return {
            name: getattr(self, name) for name in Orders._fields if name != "period" and hasattr(self, name)
        } | dict(self.fixed)

    def check(self, history: History) -> None:
        super().check(history)
        if self.needs_regressors and history.regressors.columns.empty:
            raise LagwiseError(
                f"{self.name.upper()} needs a regressor. Mark a column as known ahead, add holidays, "
                f"or choose {self.name.upper()[:-1]}."
            )

    def estimate(self, history: History, request: Request) -> Prediction:
        window = self._window(history, ())
        return window.prediction(fit_arima(window, request, self.given), request)

    def _window(self, history: History, periods: Sequence[float]) -> Window:
        return Window.of(history, periods, self.abilities.regressors).with_waves_in_reach(LONGEST)


class _Stationary(_Family):
    continues_lines = False
    fixed: ClassVar[Given] = {"d": 0, "constant": True}


class Ar(_Stationary):
    """Each value is a weighted sum of the last few, around a steady mean."""

    name = "ar"
    title = "AR (autoregression)"
    abilities = Abilities("ARIMA", complexity=18, shortest=6)
    fixed: ClassVar[Given] = {**_Stationary.fixed, "q": 0}

    p: ArOrder = None


class Ma(_Stationary):
    """Each value is a weighted sum of the last few surprises, around a steady mean."""

    name = "ma"
    title = "MA (moving-average errors)"
    abilities = Abilities("ARIMA", complexity=19, shortest=6)
    fixed: ClassVar[Given] = {**_Stationary.fixed, "p": 0}

    q: MaOrder = None


class Arma(_Stationary):
    """Past values and past surprises together, for a series that keeps returning to its mean."""

    name = "arma"
    title = "ARMA"
    abilities = Abilities("ARIMA", complexity=24, shortest=6)

    p: ArOrder = None
    q: MaOrder = None


class Armax(Arma):
    """A regression on known-ahead columns and holidays, with ARMA errors."""

    name = "armax"
    title = "ARMAX"
    abilities = Abilities("ARIMA", complexity=28, shortest=8, regressors=True)
    needs_regressors = True


class _Integrated(_Family):
    p: ArOrder = None
    d: Differences = None
    q: MaOrder = None


class Arima(_Integrated):
    """Models the changes from past changes and surprises, with seasons, known-ahead columns and holidays if there
    are any. Orders left empty are chosen from the data."""

    name = "arima"
    title = "ARIMA"
    abilities = Abilities("ARIMA", complexity=30, shortest=5, regressors=True)

    seasonal_p: int | None = Field(
        None, ge=0, le=3, title="Seasonal AR order (P)", description="How many past seasons' values carry over."
    )
    seasonal_d: int | None = Field(
        None, ge=0, le=1, title="Seasonal differences (D)", description="1 models the change since last season."
    )
    seasonal_q: int | None = Field(
        None, ge=0, le=3, title="Seasonal MA order (Q)", description="How many past seasons' surprises carry over."
    )
    constant: bool | None = Field(
        None, title="Constant", description="A mean, or after one difference a drift. Two differences leave none."
    )

    def estimate(self, history: History, request: Request) -> Prediction:
        window, given, notes = self._window(history, history.periods), dict(self.given), []
        period, long = window.period, window.periods[1:]
        asked = bool(self.seasonal_p or self.seasonal_d or self.seasonal_q)
        if window.periods and (period > LONGEST_NATIVE_PERIOD or abs(window.periods[0] - period) > 0.01):
            period, long = 1, window.periods
        elif any(own % period == 0 for own in long) and not self.seasonal_d:
            # The long season's waves would fight a seasonal difference over the short one, so they carry both.
            long, given["seasonal_d"] = window.periods, 0
        if period == 1:
            given |= dict.fromkeys(("seasonal_p", "seasonal_d", "seasonal_q"), 0)
            if asked:
                notes.append(
                    f"The seasonal orders were not used: no season has 2 to {LONGEST_NATIVE_PERIOD} whole steps."
                )
        if long:
            seasons = listed(history.season_name(own).lower() for own in long)
            notes.append(
                f"Sine waves (Fourier terms) carry the {seasons}, since seasonal lags that long are slow to fit."
            )
        estimate = fit_arima(window, request, given, period, seasonal_waves(window, long))
        return window.prediction(estimate, request, *notes)


class Sarima(Arima):
    """Seasonal ARIMA on the series alone, with no regressors."""

    name = "sarima"
    title = "SARIMA"
    abilities = Abilities("ARIMA", complexity=29, shortest=6)


class Sarimax(Arima):
    """A regression on known-ahead columns and holidays, with seasonal ARIMA errors."""

    name = "sarimax"
    title = "SARIMAX"
    abilities = Abilities("ARIMA", complexity=32, shortest=8, regressors=True)
    needs_regressors = True


class Harmonic(_Integrated):
    """Sine waves for each season, however long, and ARIMA errors for the rest."""

    name = "harmonic"
    title = "Harmonic regression"
    abilities = Abilities("ARIMA", complexity=31, shortest=8, regressors=True)

    harmonics: int | None = Field(
        None, ge=1, le=50, title="Waves a season", description="More waves follow a sharper seasonal shape."
    )

    def estimate(self, history: History, request: Request) -> Prediction:
        window = self._window(history, history.periods)
        chosen = (
            first_harmonics(window.periods, self.harmonics)
            if self.harmonics
            else seasonal_waves(window, window.periods)
        )
        estimate = fit_arima(window, request, self.given, harmonics=chosen)
        counts = {f"Waves in the {history.season_name(own).lower()}": len(used) for own, used in chosen.items()}
        notes = () if history.periods else ("No season was found, so there are no sine waves.",)
        return window.prediction(replace(estimate, coefficients={**estimate.coefficients, **counts}), request, *notes)
