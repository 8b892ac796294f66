"""Exponential smoothing in state-space form (Hyndman, Koehler, Ord and Snyder, 2008)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from ...arrays import Floats
from ...errors import LagwiseError
from ..contract import Abilities, Request
from ..history import History
from ..prediction import Prediction
from .arma import TINY, minimised
from .window import Estimate, Statistical, Window, shocks

SHORTLIST = 2
"""How many of the first fold's best forms are fitted again on later folds."""
_ANGLES = {"alpha": -0.4, "beta": -1.1, "gamma": -1.0, "phi": 0.8}
"""Where the search starts: a level rate of 0.3, a slow trend and season, and damping of 0.95."""

Error = Literal["additive", "multiplicative"]
Trend = Literal["none", "linear", "damped"]
Season = Literal["none", "additive", "multiplicative"]

Alpha = Annotated[
    float | None,
    Field(ge=0.001, le=0.999, title="Level smoothing (α)", description="Near 1, the level follows the latest values."),
]
Beta = Annotated[
    float | None,
    Field(ge=0.001, le=0.999, title="Trend smoothing", description="How fast the slope changes; at most α."),
]
Gamma = Annotated[
    float | None,
    Field(ge=0.001, le=0.999, title="Season smoothing (γ)", description="How fast the season changes; at most 1 − α."),
]
Damped = Annotated[bool, Field(title="Damped trend", description="The slope fades away over the horizon.")]


class Form(NamedTuple):
    error: str
    trend: str
    season: str

    @property
    def letters(self) -> tuple[str, str, str]:
        trend = {"none": "N", "linear": "A", "damped": "Ad"}[self.trend]
        return self.error[0].upper(), trend, self.season[0].upper()


@dataclass(frozen=True)
class Smoother:
    """A fitted form, with its state before each value and after the last."""

    form: Form
    alpha: float
    beta: float
    gamma: float
    phi: float
    levels: Floats
    slopes: Floats
    seasons: Floats
    """The seasonal state that applies at each time, then for one more cycle."""
    errors: Floats
    count: int
    aicc: float

    @classmethod
    def fit(cls, values: Floats, period: int, form: Form, rates: Mapping[str, float]) -> "Smoother | None":
        """By maximum likelihood, with `rates` held; None if the form cannot be fitted to these values.

        statsforecast gives the recursion and the first guess at the states. Its own simplex search can stop short of
        the optimum on seasonal forms and lets held rates move, so Levenberg-Marquardt does the search here.
        """
        from statsforecast.ets import initstate, pegelsresid_C

        error, trend, season = form.letters
        period, length = 1 if season == "N" else period, len(values)
        used = {"alpha": True, "beta": trend != "N", "gamma": season != "N", "phi": trend == "Ad"}
        held = {name: rate for name, rate in rates.items() if used[name]}
        free = [name for name, use in used.items() if use and name not in held]
        count = len(free) + (trend != "N") + period + 1
        if length <= count + 1:
            return None
        first = initstate(values, period, trend[0], season)
        # From three cycles on, a decomposition starts the season, and fitting it further only adds noise.
        moving = len(first) if length < 3 * period else 1 + (trend != "N")

        def run(point: Floats) -> tuple[tuple[float, float, float, float], Floats, Floats]:
            # Each free rate is a share of the range that the others leave it, as the sine of an unbounded angle.
            shares = {name: 0.5 + 0.4999 * math.sin(angle) for name, angle in zip(free, point, strict=False)}
            low, high = held.get("beta", 0), 1 - held.get("gamma", 0)
            alpha = held.get("alpha", low + (high - low) * shares.get("alpha", 0))
            beta, gamma = (
                held.get("beta", alpha * shares.get("beta", 0)),
                held.get("gamma", (1 - alpha) * shares.get("gamma", 0)),
            )
            found = alpha, beta, gamma, 0.8 + 0.18 * shares["phi"] if used["phi"] else 1.0
            start = np.append(point[len(free) :], first[moving:])
            if season != "N":
                start = np.append(start, period * (season == "M") - start[1 - period :].sum())
            _, errors, states, _ = pegelsresid_C(values, period, start, error, trend[0], season, True, *found, 1)
            return found, errors, states

        def misfit(point: Floats) -> Floats:
            errors = run(point)[1]
            if error == "M":
                errors = errors * np.exp(np.log(values / (1 + errors)).mean())
            return errors if np.abs(errors).max() < 1e6 else np.full(length, 1e6)

        guess = np.append([_ANGLES[name] for name in free], first[:moving])
        with np.errstate(all="ignore"):
            point = minimised(misfit, guess, 0.02 / length)
            if (squares := float(np.mean(misfit(point) ** 2))) >= 1e12:
                return None
        found, errors, states = run(point)
        slopes = states[:, 1] if trend != "N" else np.zeros(len(states))
        seasons = np.append(states[:-1, -1], states[-1, : -period - 1 : -1]) if season != "N" else np.zeros(len(states))
        aicc = length * math.log(max(squares, TINY)) + 2 * count * length / (length - count - 1)
        return cls(form, *found, states[:, 0], slopes, seasons, errors, count, aicc)

    @property
    def cycle(self) -> Floats:
        return self.seasons[len(self.errors) :]

    def curves(self, horizon: int) -> tuple[Floats, Floats, Floats]:
        """The level, what the slope adds to it, and the whole, over the history and the horizon."""
        level = np.append(self.levels[:-1], np.full(horizon, self.levels[-1]))
        growth = np.append(
            self.phi * self.slopes[:-1], self.slopes[-1] * np.cumsum(self.phi ** np.arange(1, horizon + 1))
        )
        season = np.append(self.seasons[: len(self.errors)], np.resize(self.cycle, horizon))
        return (
            level,
            growth,
            (level + growth) * season if self.form.season == "multiplicative" else level + growth + season,
        )

    def spread(self, sigma: float, horizon: int) -> Floats:
        """The forecast's standard deviation, by chapter 6 of the book; approximate past one multiplicative season."""
        level, growth, whole = (curve[-horizon:] for curve in self.curves(horizon))
        lags, period, scaled = np.arange(1, horizon), len(self.cycle), self.form.season == "multiplicative"
        response = (
            self.alpha + self.beta * np.cumsum(self.phi**lags) + (0 if scaled else self.gamma) * (lags % period == 0)
        )
        if self.form.error == "additive":
            return np.asarray(sigma * np.sqrt(np.cumsum(np.append(1, response**2))))
        mean = level + growth if scaled else whole
        squares, weights = mean**2, (sigma * response) ** 2
        for step in lags:
            squares[step] += weights[:step] @ squares[step - 1 :: -1]
        drift = (1 + (self.gamma * sigma) ** 2) ** (np.arange(horizon) // period) if scaled else 1
        spread = np.sqrt(np.maximum(squares * (1 + sigma**2) * drift - mean**2, 0))
        return np.asarray(spread * np.abs(np.resize(self.cycle, horizon)) if scaled else spread)

    def simulate(self, noise: Floats) -> Floats:
        """The paths that follow from `noise`, paths × steps ahead."""
        level, slope, paths = self.levels[-1], self.slopes[-1], np.empty_like(noise)
        cycle, scaled = list(self.cycle), self.form.season == "multiplicative"
        for step, draw in enumerate(noise.T):
            season, base = cycle[step], level + self.phi * slope
            mean = base * season if scaled else base + season
            error = draw if self.form.error == "additive" else draw * mean
            paths[:, step] = mean + error
            push = base * draw if scaled else error
            level, slope = base + self.alpha * push, self.phi * slope + self.beta * push
            cycle.append(season + self.gamma * (season * draw if scaled else error))
        return paths


def fit_ets(
    window: Window,
    request: Request,
    error: Error | None = None,
    trend: Trend | None = None,
    season: Season | Literal["any"] | None = None,
    **given: float | None,
) -> Estimate:
    """Choose by AICc among the forms that are left open, once for all folds, and fit the best."""
    history, period = window.history, window.period
    rates = {name: rate for name, rate in given.items() if rate is not None}
    _check_rates(**rates)
    if "multiplicative" in (error, season) and history.values.min() <= 0:
        raise LagwiseError("A multiplicative model needs values above zero. Choose the additive one.")
    kinds = ["additive", "multiplicative"][: 1 + window.positive]
    errors = [error] if error in kinds else kinds
    seasons = (
        ["none"] if period == 1 else [season] if season in ("none", *kinds) else kinds if season else ["none", *kinds]
    )
    forms = [Form(*form) for form in product(errors, [trend] if trend else ["none", "linear", "damped"], seasons)]
    # Additive errors on a multiplicative season have no finite variance.
    forms = [form for form in forms if (form.error, form.season) != ("additive", "multiplicative")]
    if not forms:
        raise LagwiseError("A multiplicative season needs multiplicative errors. Leave the errors on automatic.")
    fitted = cache(lambda form: Smoother.fit(window.values, period, form, rates))

    def best(among: list[Form]) -> list[Smoother]:
        return sorted(filter(None, map(fitted, among)), key=lambda fit: fit.aicc)

    shortlist = history.remember(
        ("ets", tuple(forms), period, rates), lambda: [fit.form for fit in best(forms)[:SHORTLIST]]
    )
    if not (ranked := best(shortlist) or best(forms)):
        raise LagwiseError(f"{window.length:,} values are too few for this kind of smoothing. Choose a simpler model.")
    fit, horizon = ranked[0], history.horizon
    level, growth, whole = fit.curves(horizon)
    sigma, freedom = window.spread_of(fit.errors, fit.count - 1)
    parts, coefficients = {}, {"Level smoothing": fit.alpha, "Last level": window.shift + window.scale * level[-1]}
    if fit.form.trend != "none":
        parts["Trend"] = growth
        coefficients |= {"Trend smoothing": fit.beta, "Last slope": window.scale * fit.slopes[-1], "Damping": fit.phi}
    if fit.form.season != "none":
        parts[history.season_name(period)] = whole - level - growth
        coefficients["Season smoothing"] = fit.gamma
    deviations = fit.simulate(sigma * shocks(request, horizon)) - whole[-horizon:] if request.detail else None
    return Estimate(
        whole, fit.spread(sigma, horizon), freedom, _describe(fit), coefficients, parts, deviations=deviations
    )


def _check_rates(alpha: float | None = None, beta: float = 0, gamma: float = 0) -> None:
    if not beta <= (beta if alpha is None else alpha) <= 1 - gamma:
        raise LagwiseError("The level smoothing must lie between the trend's and 1 less the season's. Lower those two.")


def _describe(fit: Smoother) -> str:
    pace = "quickly" if fit.alpha > 0.5 else "steadily" if fit.alpha > 0.1 else "slowly"
    trend = {"none": "no trend", "linear": "a straight trend", "damped": "a trend that fades"}[fit.form.trend]
    season = {
        "none": "",
        "additive": " and a season of fixed size",
        "multiplicative": " and a season that grows with the level",
    }
    return f"ETS({','.join(fit.form.letters)}): a level that adapts {pace}, with {trend}{season[fit.form.season]}."


class Ses(Statistical):
    """A flat forecast: an average in which recent values count the most."""

    name = "ses"
    title = "Simple exponential smoothing"
    abilities = Abilities("Exponential smoothing", complexity=8, shortest=5)
    continues_lines = False

    alpha: Alpha = None

    def estimate(self, history: History, request: Request) -> Prediction:
        window = Window.with_one_season(history, ())
        return window.prediction(fit_ets(window, request, "additive", "none", alpha=self.alpha), request)


class Holt(Statistical):
    """A level and a slope, each following the recent values."""

    name = "holt"
    title = "Holt"
    abilities = Abilities("Exponential smoothing", complexity=12, shortest=8)

    damped: Damped = False
    alpha: Alpha = None
    beta: Beta = None

    def estimate(self, history: History, request: Request) -> Prediction:
        window = Window.with_one_season(history, ())
        trend: Trend = "damped" if self.damped else "linear"
        return window.prediction(fit_ets(window, request, "additive", trend, alpha=self.alpha, beta=self.beta), request)


class HoltWinters(Holt):
    """A level, a slope and a season, each following the recent values."""

    name = "holt_winters"
    title = "Holt-Winters"
    abilities = Abilities("Exponential smoothing", complexity=20, shortest=8)

    season: Error | None = Field(None, title="Season", description="A multiplicative season grows with the level.")
    gamma: Gamma = None

    def estimate(self, history: History, request: Request) -> Prediction:
        window = Window.with_one_season(history, history.periods)
        trend: Trend = "damped" if self.damped else "linear"
        estimate = fit_ets(
            window, request, None, trend, self.season or "any", alpha=self.alpha, beta=self.beta, gamma=self.gamma
        )
        return window.prediction(
            estimate, request, *(() if history.periods else ("No season was found, so this is Holt's method.",))
        )


class Ets(Statistical):
    """Exponential smoothing that chooses its own kind of trend, season and error."""

    name = "ets"
    title = "ETS"
    abilities = Abilities("Exponential smoothing", complexity=22, shortest=5)

    error: Error | None = Field(None, title="Errors", description="Multiplicative errors grow with the level.")
    trend: Trend | None = Field(None, title="Trend", description="A damped trend fades away over the horizon.")
    season: Season | None = Field(None, title="Season", description="A multiplicative season grows with the level.")

    def estimate(self, history: History, request: Request) -> Prediction:
        window = Window.with_one_season(history, () if self.season == "none" else history.periods)
        return window.prediction(fit_ets(window, request, self.error, self.trend, self.season), request)
