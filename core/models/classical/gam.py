"""A generalised additive model: penalised splines (Eilers and Marx, 1996) with autoregressive errors."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from pydantic import Field

from ...arrays import Floats
from ...wording import number
from ..contract import Abilities, Request
from ..history import History
from ..prediction import Prediction
from .arima import check_length
from .arma import TINY, Orders, Process, Regression
from .harmonics import holds_a_season
from .window import Estimate, Statistical, Window

LONGEST = 5_000
MOST_KNOTS = 200


@dataclass(frozen=True)
class _Smooth:
    basis: Floats
    roughness: Floats
    """Second differences of the coefficients: the penalty is their sum of squares."""

    @classmethod
    def along(cls, places: Floats, count: int) -> _Smooth:
        """Cubic B-splines on `count` unit intervals."""
        from scipy.interpolate import BSpline

        basis = BSpline.design_matrix(places, np.arange(-3.0, count + 4), 3).toarray()
        return cls(basis, np.diff(np.eye(count + 3), 2, axis=0))

    @classmethod
    def around(cls, phases: Floats, count: int) -> _Smooth:
        """The same on a circle, with coefficients that sum to zero so that the level is the trend's alone."""
        ring, centring = np.eye(count), np.linalg.svd(np.ones((1, count)))[2][1:].T
        basis = cls.along(phases * count, count).basis @ ring[np.arange(count + 3) % count]
        return cls(basis @ centring, (np.roll(ring, 1, 0) - 2 * ring + np.roll(ring, -1, 0)) @ centring)


class Gam(Statistical):
    """A smooth trend, smooth seasons and known-ahead columns, with errors that carry over from step to step."""

    name = "gam"
    title = "GAM (splines)"
    abilities = Abilities("Curves", complexity=38, shortest=10, regressors=True)

    trend_knots: int = Field(
        12, ge=1, le=100, title="Trend knots", description="The most bends that the trend may take."
    )
    season_knots: int | None = Field(
        None, ge=4, le=MOST_KNOTS, title="Season knots", description="More follow a sharper seasonal shape."
    )
    p: int = Field(
        2, ge=0, le=12, title="AR order of the errors", description="How many past errors carry over into the next."
    )

    def estimate(self, history: History, request: Request) -> Prediction:
        window = Window.of(history, history.periods, regressed=True).with_waves_in_reach(LONGEST)
        regressors, length = window.regressors, window.length
        check_length(window, self.p, regressors.standardised)
        steps = np.arange(length + history.horizon)
        # The knots go on past the origin, where the penalty alone continues the trend and widens its bands.
        spacing = max(length / self.trend_knots, 4, len(steps) / MOST_KNOTS)
        smooths = {"Trend": _Smooth.along(steps / spacing, math.ceil(len(steps) / spacing))}
        for period in window.periods:
            knots = self.season_knots or (MOST_KNOTS if holds_a_season(period, window.periods) else 26)
            smooths[history.season_name(period)] = _Smooth.around(steps / period % 1, min(knots, math.ceil(period)))
        fit, sizes = _fit(window.values, list(smooths.values()), regressors.standardised, self.p)

        sigma, freedom = window.spread_of(fit.errors, fit.rank + self.p)
        curve, spread, deviations = fit.outlook(sigma, request)
        *weights, slopes = np.split(fit.slopes, np.cumsum([smooth.basis.shape[1] for smooth in smooths.values()]))
        parts = {name: smooth.basis @ own for (name, smooth), own in zip(smooths.items(), weights, strict=True)}
        parts |= regressors.parts(slopes)
        if self.p:
            parts["Recent errors"] = curve - fit.design @ fit.slopes
        del parts["Trend"]
        flexibility = {f"{name}: degrees of freedom": size for name, size in zip(smooths, sizes, strict=True)}
        shape = "nearly straight" if sizes[0] < 2.5 else f"smooth ({number(sizes[0], 2)} degrees of freedom)"
        estimate = Estimate(
            curve,
            spread,
            freedom,
            f"GAM: the trend is {shape}.{window.allowing_for(parts)}",
            flexibility | fit.process.coefficients | regressors.coefficients(window.scale * slopes),
            parts,
            "Trend",
            deviations,
        )
        return window.prediction(estimate, request)


def _fit(values: Floats, smooths: list[_Smooth], linear: Floats, order: int) -> tuple[Regression, list[float]]:
    """The fit and each smooth's effective degrees of freedom.

    The errors' process alternates with the penalties, which maximise the restricted likelihood by the
    Fellner-Schall update (Wood and Fasiolo, 2017). The splines start stiff, so that memory is not taken for trend.
    """
    design = np.hstack([*(smooth.basis for smooth in smooths), linear])
    table = np.column_stack([values, design[: len(values)]])
    edges = np.cumsum([0, *(smooth.basis.shape[1] for smooth in smooths)])
    blocks = [slice(start, stop) for start, stop in pairwise(edges)]
    penalties = [smooth.roughness.T @ smooth.roughness for smooth in smooths]
    ranks = [min(smooth.roughness.shape) for smooth in smooths]
    stiffness, process = np.array([1e3, *np.ones(len(smooths) - 1)]), Process.start(Orders(p=order))
    for remaining, updates in zip((3, 2, 1, 0), (1, 10, 10, 10), strict=True):
        white = process.whiten(table, process.factor(len(values)))
        products = white.T @ white
        gram = products[1:, 1:]
        for _ in range(updates):
            precision = gram + 1e-8 * np.eye(len(gram))
            for block, penalty, weight in zip(blocks, penalties, stiffness, strict=True):
                precision[block, block] += weight * penalty
            covariance = np.asarray(np.linalg.inv(precision), np.float64)
            slopes = covariance @ products[1:, 0]
            errors, shares = white[:, 0] - white[:, 1:] @ slopes, np.sum(covariance * gram, axis=1)
            variance = max(errors @ errors / max(len(values) - shares.sum(), 1), TINY)
            for index, (block, penalty) in enumerate(zip(blocks, penalties, strict=True) if updates > 1 else ()):
                used = ranks[index] - stiffness[index] * np.sum(covariance[block, block] * penalty)
                rough = max(slopes[block] @ penalty @ slopes[block], TINY)
                stiffness[index] = np.clip(variance * used / rough, 1e-4, 1e7)
        if remaining:
            process = process.fitted_to((values - table[:, 1:] @ slopes)[-2_000:])
    fit = Regression(process, design, values, slopes, covariance, round(shares.sum()), errors)
    return fit, [float(shares[block].sum()) for block in blocks]
