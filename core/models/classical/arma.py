"""Regression with seasonal ARIMA errors, by exact maximum likelihood.

Filtered by its AR polynomial, an ARMA series has a banded covariance (Ansley, 1979). One banded Cholesky factor then
gives the likelihood, the one-step errors and the forecast, at a fraction of the cost of a Kalman filter.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ...arrays import Floats
from ..contract import Request
from .harmonics import least_squares
from .window import linear_errors

TINY = 1e-20


def minimised(errors: Callable[[Floats], Floats], start: Floats, tolerance: float) -> Floats:
    """The point, in coordinates of about unit size, with the least squared `errors`, by Levenberg-Marquardt."""
    from scipy.optimize import leastsq

    # MINPACK sizes its steps by the point's own size, so the search runs around a point of tens.
    ones = np.ones(len(start))
    options = {"ftol": tolerance, "factor": 0.05, "diag": ones, "maxfev": 30 * (len(start) + 1), "full_output": True}
    return np.asarray(start + leastsq(lambda moved: errors(start + (moved - 10)), 10 * ones, **options)[0] - 10)


class Orders(NamedTuple):
    p: int = 0
    d: int = 0
    q: int = 0
    seasonal_p: int = 0
    seasonal_d: int = 0
    seasonal_q: int = 0
    period: int = 1
    constant: bool = False

    @property
    def sizes(self) -> tuple[int, int, int, int]:
        return self.p, self.q, self.seasonal_p, self.seasonal_q

    @property
    def seasonal(self) -> bool:
        return bool(self.seasonal_p or self.seasonal_d or self.seasonal_q)

    @property
    def lost(self) -> int:
        """The values that differencing uses up."""
        return self.d + self.seasonal_d * self.period

    @property
    def differencing(self) -> Floats:
        polynomial = np.ones(1)
        for lag in [1] * self.d + [self.period] * self.seasonal_d:
            polynomial = np.convolve(polynomial, _polynomial([-1.0], lag))
        return polynomial

    def difference(self, table: Floats) -> Floats:
        for lag in [1] * self.d + [self.period] * self.seasonal_d:
            table = table[lag:] - table[:-lag]
        return table

    def __str__(self) -> str:
        seasonal = f"({self.seasonal_p},{self.seasonal_d},{self.seasonal_q})[{self.period}]"
        return f"ARIMA({self.p},{self.d},{self.q}){seasonal if self.seasonal else ''}"


@dataclass(frozen=True)
class Process:
    """A stationary, invertible ARMA process."""

    orders: Orders
    free: Floats
    """Partial autocorrelations, each stretched over the whole line (Jones, 1980): AR, MA, then the seasonal ones."""

    @classmethod
    def start(cls, orders: Orders, near: Process | None = None) -> Self:
        """White noise, or the nearest to another process that these orders allow."""
        blocks = [np.zeros(size) for size in orders.sizes]
        for block, known in zip(blocks, near.blocks if near else (), strict=False):
            block[: len(known)] = np.clip(known[: len(block)], -1.5, 1.5)
        return cls(orders, np.concatenate(blocks))

    @property
    def blocks(self) -> list[list[float]]:
        free, (p, q, seasonal_p, _) = self.free.tolist(), self.orders.sizes
        return [free[:p], free[p : p + q], free[p + q : p + q + seasonal_p], free[p + q + seasonal_p :]]

    @cached_property
    def factors(self) -> list[list[float]]:
        """The coefficients after the leading 1 of each of the four lag polynomials."""
        factors = []
        for block in self.blocks:
            terms: list[float] = []
            for free in block:
                partial = 0.9999 * float(np.tanh(free))
                terms = [*(a - partial * b for a, b in zip(terms, terms[::-1], strict=True)), -partial]
            factors.append(terms)
        return factors

    @cached_property
    def polynomials(self) -> tuple[Floats, Floats]:
        ar, ma, seasonal_ar, seasonal_ma = self.factors
        period = self.orders.period
        return (
            np.convolve(_polynomial(ar, 1), _polynomial(seasonal_ar, period)),
            np.convolve(_polynomial(ma, 1), _polynomial(seasonal_ma, period)),
        )

    @property
    def coefficients(self) -> dict[str, float]:
        """With the usual signs: a positive AR or MA term carries a value or a shock forward."""
        names = zip(("AR", "MA", "Seasonal AR", "Seasonal MA"), (-1, 1, -1, 1), self.factors, strict=True)
        return {f"{name} {lag}": sign * term for name, sign, terms in names for lag, term in enumerate(terms, 1)}

    @property
    def near_unit_root(self) -> bool:
        """Whether a root is within 1.01 of the origin, which Hyndman and Khandakar (2008) reject as unstable."""
        lags = (1, 1, self.orders.period, self.orders.period)
        return any(
            np.abs(np.roots([1, *terms])).max() ** (1 / min(lag, 12)) > 1 / 1.01
            for terms, lag in zip(self.factors, lags, strict=True)
            if terms
        )

    def response(self, horizon: int) -> Floats:
        """What a shock of 1 adds to the undifferenced series, from now on."""
        from scipy.signal import lfilter

        ar, ma = self.polynomials
        return np.asarray(lfilter(ma, np.convolve(ar, self.orders.differencing), np.eye(1, horizon)[0]))

    def factor(self, length: int) -> Floats:
        """The Cholesky factor of the filtered series' covariance, in LAPACK's lower band storage."""
        from scipy.linalg.lapack import dpbtrf
        from scipy.signal import lfilter

        ar, ma = self.polynomials
        p, q = len(ar) - 1, len(ma) - 1
        width = max(p, q) + 1
        band = np.zeros((width, length), order="F")
        band[: q + 1] = np.correlate(ma, ma, "full")[q:, None]
        if p:
            cross, own, lags = np.zeros(width), np.zeros(width), np.arange(p + 1)
            cross[: q + 1] = np.correlate(ma, lfilter(ma, ar, np.eye(1, q + 1)[0]), "full")[q:]
            cells = lags[:, None] * (p + 1) + np.abs(lags[:, None] - lags)
            equations = np.bincount(cells.ravel(), np.tile(ar, p + 1), (p + 1) ** 2).reshape(p + 1, p + 1)
            own[: p + 1] = np.linalg.solve(equations, cross[: p + 1])
            early = np.arange(width)[:, None] + lags[: min(p, length)] < p
            band[:, :p] = np.where(early, own[:, None], cross[:, None])
        factor, failed = dpbtrf(band, lower=1, overwrite_ab=1)
        if failed:
            raise np.linalg.LinAlgError("the process is too near a unit root")
        return np.asarray(factor)

    def whiten(self, table: Floats, factor: Floats) -> Floats:
        """Each column's one-step errors, scaled to a common variance."""
        from scipy.linalg.lapack import dtbtrs

        ar = self.polynomials[0]
        filtered, p = table.copy(order="F"), len(ar) - 1
        if 0 < p < len(table):
            for column in range(table.shape[1]):
                filtered[p:, column] = np.convolve(table[:, column], ar, "valid")
        return np.asarray(dtbtrs(factor[:, : len(table)], filtered, uplo="L", overwrite_b=1)[0])

    def errors(self, changes: Floats) -> Floats:
        """Errors whose sum of squares falls as the likelihood of the differenced series rises."""
        try:
            factor = self.factor(len(changes))
        except np.linalg.LinAlgError:
            return np.full(len(changes), 1e6)
        white = self.whiten(np.column_stack([changes, np.ones_like(changes)][: 1 + self.orders.constant]), factor)
        errors, ones = white[:, 0], white[:, -1]
        if self.orders.constant:
            errors = errors - ones * (ones @ errors / (ones @ ones))
        return np.asarray(errors * np.exp(np.log(factor[0]).mean()))

    def fitted_to(self, changes: Floats, tolerance: float = 1e-7) -> Self:
        """The process of these orders that is most likely for a differenced series, starting from this one."""
        if not len(self.free):
            return self
        return replace(
            self, free=minimised(lambda free: replace(self, free=free).errors(changes), self.free, tolerance)
        )

    def aicc(self, changes: Floats) -> float:
        length, count = len(changes), len(self.free) + self.orders.constant + 1
        if length <= count + 1:
            return np.inf
        misfit = length * np.log(max(float(np.mean(self.errors(changes) ** 2)), TINY))
        return float(misfit + 2 * count * length / (length - count - 1))

    def extend(self, table: Floats, horizon: int) -> Floats:
        """Each undifferenced column's one-step predictions (NaN where differencing leaves none), then its forecast."""
        changes, (ar, _) = self.orders.difference(table), self.polynomials
        length, lost = len(changes), self.orders.lost
        factor = self.factor(length + horizon)
        white = self.whiten(changes, factor)
        moving = np.zeros((horizon, table.shape[1]))
        for step in range(min(horizon, len(factor) - 1)):
            earlier = np.arange(max(length + step - len(factor) + 1, 0), length)
            moving[step] = factor[length + step - earlier, earlier] @ white[earlier]
        whole = np.vstack([table, moving])
        full = np.convolve(ar, self.orders.differencing)
        for row in range(len(table), len(whole)):
            weights = (full if row - lost >= len(ar) - 1 else self.orders.differencing)[:0:-1]
            whole[row] -= weights @ whole[row - len(weights) : row]
        whole[lost : len(table)] -= white * factor[0, :length, None]
        whole[:lost] = np.nan
        return whole


@dataclass(frozen=True)
class Regression:
    """A fitted regression with ARIMA errors. A constant, if the orders have one, is the last coefficient."""

    process: Process
    design: Floats
    """Over the history and the horizon."""
    values: Floats
    slopes: Floats
    covariance: Floats
    rank: int
    errors: Floats
    """As long as `values`, of a common variance, and NaN where differencing leaves none."""

    @classmethod
    def fit(cls, values: Floats, design: Floats, start: Process, longest: int = 2_000) -> Self:
        """Alternate generalised least squares with the likelihood of the last `longest` regression errors."""
        orders, process, rounds = start.orders, start, 3 if design.shape[1] else 1
        if orders.constant:
            steps = np.arange(len(design)) / (orders.period if orders.seasonal_d else 1)
            design = np.column_stack([design, steps ** (orders.d + orders.seasonal_d)])
        changes = orders.difference(np.column_stack([values, design[: len(values)]]))
        for done in range(rounds + 1):
            white = process.whiten(changes, process.factor(len(changes)))
            slopes, covariance, rank = least_squares(white[:, 1:], white[:, 0])
            if done < rounds:
                process = process.fitted_to((changes[:, 0] - changes[:, 1:] @ slopes)[-longest:])
        errors = np.concatenate([np.full(orders.lost, np.nan), white[:, 0] - white[:, 1:] @ slopes])
        return cls(process, design, values, slopes, covariance, rank, errors)

    def outlook(self, sigma: float, request: Request) -> tuple[Floats, Floats, Floats | None]:
        """Fitted values then the forecast, its spread, and on request its deviations. Both count the slopes' doubt."""
        curve, doubt = self.forecast()
        spread, deviations = linear_errors(sigma * self.process.response(len(doubt)), request)
        if deviations is not None:
            draws = np.random.default_rng([request.seed, 1]).standard_normal((len(deviations), len(self.slopes)))
            strengths, directions = np.linalg.eigh(self.covariance)
            deviations += (
                sigma * draws * np.sqrt(np.maximum(strengths, 0)) @ (self._news[1][-len(doubt) :] @ directions).T
            )
        return curve, np.sqrt(spread**2 + sigma**2 * doubt), deviations

    def forecast(self) -> tuple[Floats, Floats]:
        """Fitted values then the forecast; and the variance, in error variances, that the slopes add to each step."""
        carried, news = self._news
        ahead = news[len(self.values) :]
        return carried + news @ self.slopes, np.maximum(np.sum(ahead @ self.covariance * ahead, axis=1), 0)

    @cached_property
    def _news(self) -> tuple[Floats, Floats]:
        """What the process alone expects of the values, and what it does not expect of each regressor."""
        length = len(self.values)
        extended = self.process.extend(np.column_stack([self.values, self.design[:length]]), len(self.design) - length)
        return extended[:, 0], self.design - extended[:, 1:]


def _polynomial(terms: list[float], lag: int) -> Floats:
    polynomial = np.zeros(len(terms) * lag + 1)
    polynomial[::lag] = [1.0, *terms]
    return polynomial
