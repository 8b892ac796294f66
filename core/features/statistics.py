"""Statistics of trailing windows, for every series of a stack at once."""

from typing import Literal

import numpy as np

from ..arrays import Floats
from .contract import Units
from .stack import Stack

Statistic = Literal["mean", "spread", "minimum", "maximum", "median", "quantile", "sum", "slope"]
_KERNELS = {"mean": "Mean", "spread": "Std", "minimum": "Min", "maximum": "Max", "sum": "Mean"}


def units_of(statistic: Statistic) -> Units:
    return "other" if statistic in ("spread", "sum", "slope") else "level"


def windowed(
    stack: Stack,
    values: Floats,
    statistic: Statistic,
    width: int | None,
    quantile: float = 0.5,
    period: int = 1,
    fewest: int | None = None,
) -> Floats:
    """A statistic of the `width` values, `period` apart, that end at each position; of all so far if no width.

    NaN where there are under `fewest` values, by default a full window. The spread is the sample standard deviation,
    and the slope is that of the least-squares line, per step.
    """
    from coreforecast import lag_transforms

    if statistic == "slope":
        return _slope(stack, values, width, period)
    settings: dict[str, float] = {} if statistic in _KERNELS else {"p": 0.5 if statistic == "median" else quantile}
    shape = "Expanding"
    if width is not None:
        shape = "Rolling" if period == 1 else "SeasonalRolling"
        settings |= {"window_size": width, "min_samples": fewest or width}
        settings |= {} if period == 1 else {"season_length": period}
    kernel = getattr(lag_transforms, shape + _KERNELS.get(statistic, "Quantile"))(lag=0, **settings)
    result = stack.run(kernel, _centred(stack, values) if statistic == "spread" else values)
    return result * (width or stack.total(1.0 - np.isnan(values))) if statistic == "sum" else result


def _centred(stack: Stack, values: Floats) -> Floats:
    """Less each series' first value, so that running sums of products keep their digits."""
    return np.asarray(values - np.repeat(np.nan_to_num(values[stack.edges[:-1]]), np.diff(stack.edges)))


def _slope(stack: Stack, values: Floats, width: int | None, period: int) -> Floats:
    # The line's slope is its covariance with time over the variance of time.
    time = np.where(np.isnan(values), np.nan, stack.depth)
    count = width or stack.total(1.0 - np.isnan(values))
    centred = _centred(stack, values)
    product, mean = (windowed(stack, each, "mean", width, period=period) for each in (time * centred, centred))
    covariance = product - mean * (time - period * (count - 1) / 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.greater(count, 1), covariance / (period**2 * (np.square(count) - 1) / 12), np.nan)
