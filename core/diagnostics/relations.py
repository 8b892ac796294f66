"""How another column moves with the target."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..dataset import Dataset
from ..errors import LagwiseError
from ..running.cache import cached
from ..smoothing.contract import bridged
from .correlation import Z95, acf, durbin_levinson, lagged_products
from .giveaways import numeric_columns
from .profiles import least_squares, without_season
from .stationarity import SIGNIFICANCE, wanders
from .subject import Subject

FEWEST = 24
MOST_ROWS = 100_000
GRANGER_LAGS = (1, 2, 4, 8)


@dataclass(frozen=True)
class Relation:
    column: str
    lags: Ints
    """At a positive lag the column comes first."""
    correlations: Floats
    """Prewhitened cross-correlations."""
    band: Floats
    strongest: int | None
    """The lag of the largest correlation, if it is clear after allowing for the number of lags looked at."""
    reading: str
    granger: pd.DataFrame
    """`lags`, and the p-values that the column helps to forecast the target (`forward`) and the `reverse`."""

    def helps(self, direction: str) -> bool:
        return bool(self.granger[direction].min() * len(self.granger) < SIGNIFICANCE)


@cached
def column_values(data: Dataset, subject: Subject, column: str) -> Floats:
    """One of the other columns at the subject's times."""
    times = data.timeline.clock(pd.DatetimeIndex(data.frame["time"]))
    values = pd.Series(data.frame[column].to_numpy(float, na_value=np.nan), times)
    return np.asarray(values[~times.duplicated()].reindex(subject.times).replace([np.inf, -np.inf], np.nan))


@cached
def relate(data: Dataset, subject: Subject, column: str) -> Relation:
    """Both series lose their seasons, and are differenced if they wander, since shared patterns correlate anything.

    Then both pass through the autoregression that turns the column into noise (Box and Jenkins' prewhitening).
    """
    other = column_values(data, subject, column)
    both = np.flatnonzero(~np.isnan(other) & ~subject.filled)[-MOST_ROWS:]
    if len(both) < FEWEST:
        raise LagwiseError(f"Lags need {FEWEST} times with both values, and '{column}' has {len(both)}.")
    rows = slice(both[0], both[-1] + 1)
    pair = [bridged(other[rows]), subject.values[rows]]
    sizes = [np.abs(values).max() for values in pair]
    for period in subject.periods:
        # The means of a few cycles would take much of the noise with them.
        pair = [without_season(values, period) if len(values) >= 4 * period else values for values in pair]
    for _ in range(2):
        if any(map(wanders, pair)):
            pair = [np.diff(values) for values in pair]
    if any(np.ptp(values) <= 1e-9 * size for values, size in zip(pair, sizes, strict=True)):
        raise LagwiseError(f"Without trend and season, '{column}' or the target never moves. Choose another column.")
    cause, effect = ((values - values.mean()) / values.std() for values in pair)
    weights = np.concatenate([[1], -_autoregression(cause)])
    x, y = (np.convolve(values, weights, "valid") for values in (cause, effect))
    reach = min(24, len(x) // 4)
    correlations = cross_correlations(x, y, reach)
    best = int(np.abs(correlations).argmax())
    clear = abs(correlations[best]) * np.sqrt(len(x)) > NormalDist().inv_cdf(1 - SIGNIFICANCE / 2 / len(correlations))
    orders = [order for order in GRANGER_LAGS if len(cause) >= 10 * order]
    tests = [(order, granger(cause, effect, order), granger(effect, cause, order)) for order in orders]
    table = pd.DataFrame(tests, columns=["lags", "forward", "reverse"])
    lags, band = np.arange(-reach, reach + 1), np.full(len(correlations), Z95 / np.sqrt(len(x)))
    strongest = best - reach if clear else None
    reading = _reading(subject, column, strongest, float(correlations[best]))
    return Relation(column, lags, correlations, band, strongest, reading, table)


@cached
def ranked_columns(data: Dataset) -> pd.Series:
    """Each numeric column's plain correlation with the target, largest in size first."""
    rows = data.frame.iloc[-MOST_ROWS:]
    with np.errstate(all="ignore"):
        correlations = rows[numeric_columns(data)].astype(float).corrwith(rows["value"])
    return correlations.sort_values(key=np.abs, ascending=False)


def _reading(subject: Subject, column: str, lag: int | None, correlation: float) -> str:
    if lag is None:
        return f"Once trend and season are removed, '{column}' has no clear link with '{subject.name}' at any lag."
    span = subject.timeline.span(abs(lag))
    when = "in the same step" if lag == 0 else f"{span} later" if lag > 0 else f"{span} earlier"
    use = "It leads, so it can help a forecast." if lag > 0 else "It follows the target, so it is no early signal."
    use = use if lag else "That helps a forecast only if the column is known ahead."
    way = "rise" if correlation > 0 else "fall"
    link = f"A surprise rise in '{column}' goes with a {way} in '{subject.name}' {when}"
    return f"{link} (correlation {correlation:.2f}). {use}"


def cross_correlations(x: Floats, y: Floats, reach: int) -> Floats:
    """The correlation of x[t − k] with y[t], for k from −`reach` to `reach`."""
    x, y = x - x.mean(), y - y.mean()
    products = np.concatenate([lagged_products(x, y, reach)[:0:-1], lagged_products(y, x, reach)])
    return np.asarray(products / max(float(np.sqrt((x @ x) * (y @ y))), 1e-300))


def granger(cause: Floats, effect: Floats, lags: int) -> float:
    """The p-value of the F test that the cause's last `lags` values add nothing to the effect's own (Granger, 1969)."""
    from scipy.special import fdtrc

    own, other = ([values[lags - lag : -lag] for lag in range(1, lags + 1)] for values in (effect, cause))
    own.append(np.ones(len(effect) - lags))
    alone, helped = (np.sum(least_squares(columns, effect[lags:])[2] ** 2) + 1e-12 for columns in (own, own + other))
    freedom = len(effect) - 3 * lags - 1
    return float(fdtrc(lags, freedom, max(0, alone / helped - 1) * freedom / lags))


def _autoregression(values: Floats) -> Floats:
    """Yule-Walker coefficients, with the order chosen by AIC."""
    correlations = acf(values, min(30, len(values) // 8)).values
    unexplained = np.maximum(1 - durbin_levinson(correlations)[0][1:] ** 2, 1e-12)
    scores = np.concatenate([[0], np.cumsum(len(values) * np.log(unexplained) + 2)])
    return durbin_levinson(correlations[: int(scores.argmin()) + 1])[1]
