"""What a model left unexplained, and what that says about it."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..dataset import Dataset
from ..diagnostics.correlation import Correlogram, acf, lag_count
from ..errors import LagwiseError
from ..smoothing.loess import Loess
from ..wording import counted, number, percent
from .run import Run

FEWEST = 8
_ARMA_TERM = re.compile(r"(seasonal )?(ar|ma) ?\d+", re.IGNORECASE)


@dataclass(frozen=True)
class LjungBox:
    """The test that the first `lags` autocorrelations are all zero (Ljung and Box 1978)."""

    statistic: float
    lags: int
    freedom: int
    p_value: float


def ljung_box(values: Floats, lags: int, fitted_terms: int = 0) -> LjungBox:
    """Each AR or MA term that was fitted costs a degree of freedom. Across gaps, each lag counts its own pairs."""
    from scipy.special import chdtrc

    present = ~np.isnan(values)
    correlations, count = acf(values, lags).values[1:], int(present.sum())
    pairs = np.array([np.count_nonzero(present[lag:] & present[:-lag]) for lag in range(1, len(correlations) + 1)])
    statistic = float(count * (count + 2) * np.sum(correlations**2 / np.maximum(pairs, 1)))
    freedom = max(1, int(np.count_nonzero(pairs)) - fitted_terms)
    return LjungBox(statistic, len(correlations), freedom, float(chdtrc(freedom, statistic)))


@dataclass(frozen=True, eq=False)
class Residuals:
    """Actual minus fitted values of one series, on its grid; NaN where either is missing."""

    data: Dataset
    times: pd.DatetimeIndex
    values: Floats
    in_training: bool
    """False for a model without fitted values, whose test errors stand in."""
    fitted_terms: int = 0

    @cached_property
    def present(self) -> Floats:
        return np.asarray(self.values[~np.isnan(self.values)])

    @cached_property
    def smooth(self) -> Floats:
        return Loess(span=0.4, degree=1).apply(np.arange(len(self.values), dtype=float), self.values)

    @cached_property
    def periods(self) -> tuple[float, ...]:
        return tuple(period for period in self.data.timeline.cycles.values() if 2 * period < len(self.values))

    @cached_property
    def correlogram(self) -> Correlogram:
        return acf(self.values, lag_count(len(self.values), self.periods))

    @cached_property
    def test(self) -> LjungBox:
        """Over two seasons, or 10 lags, and at most a fifth of the values (Hyndman and Athanasopoulos, 5.4)."""
        usual = max(10, min(2 * round(self.periods[0]), 200)) if self.periods else 10
        lags = max(min(usual, len(self.present) // 5), self.fitted_terms + 3)
        return ljung_box(self.values, lags, self.fitted_terms)

    @cached_property
    def normal_scores(self) -> Floats:
        """Where each of the sorted residuals would lie if they were normal, in standard deviations."""
        from scipy.special import ndtri

        return np.asarray(ndtri((np.arange(len(self.present)) + 0.5) / len(self.present)))

    @property
    def over_time(self) -> str:
        mean, spread = float(self.present.mean()), float(self.present.std())
        memory = float(np.clip(self.correlogram.values[1], 0, 0.99))
        noise = spread * np.sqrt((1 + memory) / (1 - memory) / len(self.present))
        level = f"The residuals centre on zero: their mean, {number(mean)}, is within chance."
        if abs(mean) > 2 * noise:
            level = f"The model runs {number(abs(mean))} too {'low' if mean > 0 else 'high'} on average."
        if self.growth == 1:
            return f"{level} Their size shows no clear change over time."
        return f"{level} They are {number(self.growth, 2)} times as large in the second half as in the first."

    @cached_property
    def growth(self) -> float:
        """The residuals' typical size in the second half over that in the first; 1 if the change is small or unsure."""
        first, last = (float(np.abs(half).mean()) for half in np.array_split(self._standardised, 2))
        clear = max(np.log(1.4), 3.2 / np.sqrt(len(self.present)))
        return last / first if min(first, last) > 0 and abs(np.log(last / first)) >= clear else 1.0

    @property
    def memory(self) -> str:
        test, correlations = self.test, self.correlogram.values
        p_value = "p < 0.001" if test.p_value < 0.001 else f"p = {number(test.p_value, 2)}"
        result = f"Ljung-Box over {counted(test.lags, 'lag')}: Q = {number(test.statistic)}, {p_value}."
        if test.p_value >= 0.05:
            return f"No clear pattern is left: the residuals could be noise. {result}"
        lag = int(np.abs(correlations[1:]).argmax()) + 1
        found = f"most of all {self.data.timeline.span(lag)} apart ({correlations[lag]:+.2f})"
        if not self.in_training:
            return f"The errors are correlated, {found}, as errors from one origin usually are. {result}"
        return f"A pattern is left that a model could use: residuals are correlated, {found}. {result}"

    @property
    def shape(self) -> str:
        scores = self._standardised
        skew = float(np.mean(scores**3))
        low, high = np.quantile(self.present, [0.1, 0.9])
        usual = f"8 in 10 residuals lie between {number(low)} and {number(high)}."
        if abs(skew) < max(0.5, 2 * np.sqrt(6 / len(scores))):
            return f"{usual} They fall about evenly on both sides."
        return f"{usual} They are lopsided: most large misses lie {'above' if skew > 0 else 'below'} the fit."

    @property
    def tails(self) -> str:
        scores = self._standardised
        excess = float(np.mean(scores**4)) - 3
        if abs(excess) < max(0.75, 2 * np.sqrt(24 / len(scores))):
            return "Large misses are about as common as a normal curve expects."
        far = float(np.mean(np.abs(scores) > 3))
        if excess < 0:
            return "Large misses are rarer than a normal curve expects."
        return (
            f"Large misses are more common than a normal curve expects: {percent(far)} lie beyond "
            "three standard deviations, against 0.27%. Check the coverage of the widest bands."
        )

    @property
    def _standardised(self) -> Floats:
        return np.asarray((self.present - self.present.mean()) / self.present.std())


def residuals_of(data: Dataset, run: Run) -> Residuals:
    """The residuals of the last fold of a run on one arranged series."""
    actual, detail = data.series(), run.details.get(data.names[0], {})
    in_training = detail.get("fitted") is not None and bool(np.isfinite(detail["fitted"]).any())
    if in_training:
        fitted = pd.Series(detail["fitted"], detail["times"])
    else:
        fitted = run.forecasts.drop_duplicates("time", keep="last").set_index("time")["forecast"].astype(float)
    errors = (actual - fitted.reindex(actual.index)).replace([np.inf, -np.inf], np.nan)
    if errors.count() < FEWEST:
        raise LagwiseError(f"A check needs {FEWEST} residuals, and this model has {errors.count()}. Add history.")
    if errors.std() <= 1e-12 * actual.abs().max():
        raise LagwiseError("This model's residuals never vary, so there is nothing left to check.")
    errors = errors.loc[errors.first_valid_index() : errors.last_valid_index()]
    terms = sum(bool(_ARMA_TERM.fullmatch(name)) for name in run.successes["coefficients"].iloc[-1])
    return Residuals(data, pd.DatetimeIndex(errors.index), errors.to_numpy(), in_training, terms if in_training else 0)
