"""One form of exponential smoothing, in state space (Hyndman, Koehler, Ord and Snyder, 2008)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from .arma import TINY, minimised

_ANGLES = {"alpha": -0.4, "beta": -1.1, "gamma": -1.0, "phi": 0.8}
"""Where the search starts: a level rate of 0.3, a slow trend and season, and damping of 0.95."""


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
    def fit(cls, values: Floats, period: int, form: Form, rates: Mapping[str, float]) -> Smoother | None:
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
