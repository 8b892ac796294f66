"""The ARIMA family: one regression with seasonal ARIMA errors, under each of its usual names."""

from dataclasses import replace
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from ...arrays import Floats
from ...errors import LagwiseError
from ...wording import counted, listed
from ..contract import Abilities, Request
from ..history import History
from ..prediction import Prediction
from .arma import Orders, Regression
from .harmonics import Harmonics, choose_harmonics, first_harmonics, waves
from .orders import Given, choose_differences, search
from .window import LONGEST_NATIVE_PERIOD, Estimate, Statistical, Window, linear_errors

LONGEST = 5_000

ArOrder = Annotated[
    int | None, Field(ge=0, le=24, title="AR order (p)", description="How many past values carry over into the next.")
]
MaOrder = Annotated[
    int | None,
    Field(ge=0, le=24, title="MA order (q)", description="How many past surprises carry over into the next."),
]
Differences = Annotated[
    int | None, Field(ge=0, le=2, title="Differences (d)", description="1 models the changes; 2, their changes.")
]


def fit_arima(
    window: Window,
    request: Request,
    given: Given,
    period: int = 1,
    harmonics: Harmonics | None = None,
    use_regressors: bool = False,
) -> Estimate:
    """Choose the orders that are not `given`, once for all folds, and fit them."""
    history, values, harmonics = window.history, window.values, harmonics or {}
    regressors = window.regressors if use_regressors else None
    names = [] if regressors is None else list(regressors.columns)
    steps = np.arange(window.length + history.horizon, dtype=float)
    raw = np.empty((len(steps), 0)) if regressors is None else regressors.to_numpy(float)
    sizes = raw[: window.length].std(axis=0)
    seasons = {history.season_name(own): waves(steps, own, multiples) for own, multiples in harmonics.items()}
    design = np.hstack([(raw - raw[: window.length].mean(axis=0)) / sizes, *seasons.values()])
    _check_length(window, given, period, design)

    differences = choose_differences(values, design, period, given)
    key = ("arima", dict(given), differences, tuple(harmonics), bool(names))
    fit = Regression.fit(values, design, history.remember(key, lambda: search(values, design, differences, given)))
    orders, (curve, doubt) = fit.process.orders, fit.forecast()
    sigma, freedom = window.spread_of(fit.errors, fit.rank + len(fit.process.free))
    spread, deviations = linear_errors(sigma * fit.process.response(history.horizon), request)

    slopes, weights = fit.slopes[: len(names)] / sizes, fit.slopes[len(names) :]
    # A holiday's or a category's effect is counted from its absence, and any other regressor's from its mean.
    baseline = np.where(np.isin(raw, (0, 1)).all(axis=0), 0, raw[: window.length].mean(axis=0))
    parts = window.effects(names, (raw - baseline) * slopes)
    for name, columns in seasons.items():
        parts[name], weights = columns @ weights[: columns.shape[1]], weights[columns.shape[1] :]
    coefficients = fit.process.coefficients | dict(zip(names, window.scale * slopes, strict=True))
    if orders.constant and orders.lost:
        coefficients["Drift"] = window.scale * fit.slopes[-1] / (period if orders.seasonal_d else 1)
    elif orders.constant:
        coefficients["Mean"] = window.shift + window.scale * fit.slopes[-1]
    coefficients["Error standard deviation"] = window.scale * sigma
    description = _describe(orders, history, [name if name not in seasons else f"the {name.lower()}" for name in parts])
    spread = np.sqrt(spread**2 + sigma**2 * doubt)
    return Estimate(curve, spread, freedom, description, coefficients, parts, deviations=deviations)


def _check_length(window: Window, given: Given, period: int, design: Floats) -> None:
    lags = sum((order or 0) * (period if name == "seasonal_d" else 1) for name, order in given.items())
    columns = int(np.linalg.matrix_rank(design[: window.length])) if design.shape[1] > window.length / 4 else 0
    if (need := lags + columns + 4) > window.length:
        raise LagwiseError(
            f"These orders and regressors need {counted(need, 'value')}, and there are {window.length:,}. "
            "Lower the orders, use fewer regressors or add history."
        )


def _describe(orders: Orders, history: History, effects: list[str]) -> str:
    subject = ("value", "change", "change in the change")[orders.d]
    if orders.seasonal_d:
        subject += f", less that of {history.timeline.span(orders.period)} before,"
    sources = [
        f"the last {counted(size, noun)}".replace("last 1 ", "last ")
        for size, noun in ((orders.p, "step"), (orders.q, "surprise"))
        if size
    ]
    if cycles := max(orders.seasonal_p, orders.seasonal_q):
        sources.append(f"the same point in the last {counted(cycles, 'season')}".replace("last 1 ", "last "))
    follows = f"follows from {listed(sources)}" if sources else "is treated as fresh noise"
    drift = " with drift" if orders.constant and orders.lost else ""
    allowed = f" It allows for {listed(effects)}." if effects else ""
    return f"{orders}{drift}: each {subject} {follows}.{allowed}"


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
        window = Window.of(history).latest(LONGEST)
        return window.prediction(
            fit_arima(window, request, self.given, use_regressors=self.abilities.regressors), request
        )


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

    def _window(self, history: History) -> Window:
        return Window.of(history, history.periods).without_slow_seasons(beyond=LONGEST / 2).latest(LONGEST)

    def _harmonics(self, window: Window, periods: tuple[float, ...]) -> Harmonics:
        if not periods:
            return {}
        others = window.regressors.to_numpy(float)[: window.length] if self.abilities.regressors else None
        return choose_harmonics(window.values, periods, others)


class Arima(_Integrated):
    """Models the changes from past changes and surprises, with seasons, known-ahead columns and holidays if there
    are any. Orders left empty are chosen from the data."""

    name = "arima"
    title = "ARIMA"
    abilities = Abilities("ARIMA", complexity=30, shortest=6, regressors=True)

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
        window, given, notes = self._window(history), dict(self.given), []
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
        estimate = fit_arima(window, request, given, period, self._harmonics(window, long), self.abilities.regressors)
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
        window = self._window(history)
        chosen = (
            first_harmonics(window.periods, self.harmonics)
            if self.harmonics
            else self._harmonics(window, window.periods)
        )
        estimate = fit_arima(window, request, self.given, harmonics=chosen, use_regressors=True)
        counts = {f"Waves in the {history.season_name(own).lower()}": len(used) for own, used in chosen.items()}
        notes = () if history.periods else ("No season was found, so there are no sine waves.",)
        return window.prediction(replace(estimate, coefficients={**estimate.coefficients, **counts}), request, *notes)
