"""The ADF and KPSS tests, and what they say together."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats
from .correlation import lagged_products
from .profiles import detrended
from .settings import Around

FEWEST = 12
SIGNIFICANCE = 0.05
_KPSS_P = (0.10, 0.05, 0.025, 0.01)
# Kwiatkowski, Phillips, Schmidt and Shin (1992), table 1.
_KPSS_TABLE = {"level": (0.347, 0.463, 0.574, 0.739), "trend": (0.119, 0.146, 0.176, 0.216)}

Verdict = Literal["Stationary", "Not stationary", "Unclear", "Mixed", "Not tested"]
_MEANINGS: dict[tuple[bool, bool], tuple[Verdict, str]] = {
    (True, False): ("Stationary", "Both tests agree that it keeps returning to {anchor}."),
    (False, True): ("Not stationary", "Both tests agree that it does not return to {anchor}."),
    (False, False): ("Unclear", "Neither test rejects, so there is too little data to say if it returns to {anchor}."),
    (True, True): ("Mixed", "Shocks fade, yet it strays from {anchor}, as a trend, a shift or a long cycle would."),
}


@dataclass(frozen=True)
class Outcome:
    """One test's result."""

    null: str
    statistic: float
    p_value: float
    lags: int
    beyond: Literal["", "<", ">"] = ""
    """Set if the statistic is off the test's table, so that `p_value` is only a bound."""

    @property
    def rejects(self) -> bool:
        return self.p_value < SIGNIFICANCE

    @property
    def p_text(self) -> str:
        return f"{self.beyond} {self.p_value:.2f}" if self.beyond else p_text(self.p_value)


@dataclass(frozen=True)
class Stationarity:
    verdict: Verdict
    meaning: str
    adf: Outcome | None = None
    kpss: Outcome | None = None


def p_text(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def stationarity(values: Floats, around: Around = "level") -> Stationarity:
    """Both tests at 5%, and one verdict. Their null hypotheses are opposite, so agreement is one rejection."""
    anchor = "a fixed level" if around == "level" else "a straight trend"
    if len(values) < FEWEST:
        return Stationarity("Not tested", f"The tests need at least {FEWEST} values.")
    if np.ptp(_residuals(values, around)) <= 1e-13 * np.abs(values).max():
        return Stationarity("Stationary", f"It never leaves {anchor}, so there is nothing to test.")
    unit_root, level = adf(values, around), kpss(values, around)
    verdict, meaning = _MEANINGS[unit_root.rejects, level.rejects]
    return Stationarity(verdict, meaning.format(anchor=anchor), unit_root, level)


def wanders(values: Floats) -> bool:
    """Whether to difference: the tests don't agree on a fixed level, and a difference would not just add noise."""
    doubted = stationarity(values).verdict not in ("Stationary", "Not tested")
    return doubted and bool(np.diff(values).std() < 1.15 * values.std())


def adf(values: Floats, around: Around = "level") -> Outcome:
    """The augmented Dickey-Fuller test with lags chosen by AIC, as statsmodels' `adfuller` defines it.

    One Cholesky factor holds the fit at every lag, so the search costs no more than a single regression.
    """
    from statsmodels.tsa.adfvalues import mackinnonp

    levels = _residuals(values, around)
    levels = levels / levels.std()
    fixed = 1 if around == "level" else 2
    most = max(0, min(math.ceil(12 * (len(levels) / 100) ** 0.25), len(levels) // 2 - fixed - 1))
    rows = len(levels) - 1 - most
    explained = _factor(_adf_gram(levels, most, fixed))[-1] ** 2
    left = np.cumsum(explained[::-1])[::-1][fixed + 1 :]
    lags = int(np.argmin(rows * np.log(left) + 2 * np.arange(most + 1)))
    # With the lagged level as the last regressor, its t ratio can be read off the factor.
    order = [*range(fixed), *range(fixed + 1, fixed + 1 + lags), fixed, -1]
    along, spread = _factor(_adf_gram(levels, lags, fixed)[np.ix_(order, order)])[-1, -2:]
    statistic = float(along / spread * math.sqrt(max(1, len(levels) - 2 - 2 * lags - fixed)))
    p_value = float(mackinnonp(statistic, "c" if around == "level" else "ct"))
    return Outcome("It has a unit root: shocks never fade.", statistic, p_value, lags)


def kpss(values: Floats, around: Around = "level") -> Outcome:
    """The KPSS test with the lags of Hobijn, Franses and Ooms (1998), as statsmodels' `kpss` defines it."""
    residuals, count = _residuals(values, around), len(values)
    pilot = lagged_products(residuals, residuals, int(count ** (2 / 9)))
    ratio = 2 * pilot @ np.arange(len(pilot)) / (2 * pilot.sum() - pilot[0] or 1e-12 * pilot[0])
    lags = int(min(1.1447 * abs(ratio) ** (2 / 3) * count ** (1 / 3), count - 1))
    products = lagged_products(residuals, residuals, lags)
    long_run = (2 * products @ (1 - np.arange(lags + 1) / (lags + 1)) - products[0]) / count
    statistic, table = float(np.sum(np.cumsum(residuals) ** 2) / count**2 / long_run), _KPSS_TABLE[around]
    beyond: Literal["", "<", ">"] = ">" if statistic < table[0] else "<" if statistic > table[-1] else ""
    null = f"It is stationary around a {around}."
    return Outcome(null, statistic, float(np.interp(statistic, table, _KPSS_P)), lags, beyond)


def _residuals(values: Floats, around: Around) -> Floats:
    return detrended(values, 0 if around == "level" else 1)


def _factor(gram: Floats) -> Floats:
    """The Cholesky factor, nudged so that it exists even for a series with no noise."""
    return np.asarray(np.linalg.cholesky(gram + np.diag(1e-13 * (gram.diagonal() + gram.diagonal().mean()))), float)


def _adf_gram(levels: Floats, lags: int, fixed: int) -> Floats:
    """XᵀX of [constant, trend, lagged level, lagged changes, change], in time proportional to length × lags."""
    changes = np.diff(levels)
    rows = len(changes) - lags
    windows = [changes[lags - lag : lags - lag + rows] for lag in range(lags + 1)]
    others = np.array([*(np.ones(rows), np.linspace(-1, 1, rows))[:fixed], levels[lags:-1]])
    among = np.zeros((lags + 1, lags + 1))
    among[0] = [windows[0] @ window for window in windows]
    # Moving two windows back a step adds one product at their start and drops one at their end.
    gained, lost = changes[:lags][::-1], changes[rows:][::-1]
    for lag in range(lags):
        among[lag + 1, lag + 1 :] = among[lag, lag:-1] + gained[lag] * gained[lag:] - lost[lag] * lost[lag:]
    among += np.triu(among, 1).T
    across = np.column_stack([others @ window for window in windows])
    order = [*range(fixed + 1), *range(fixed + 2, fixed + 2 + lags), fixed + 1]
    return np.block([[others @ others.T, across], [across.T, among]])[np.ix_(order, order)]
