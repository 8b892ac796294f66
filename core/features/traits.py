"""What a stretch of a series is like, in a few numbers, for many stretches at once.

The set follows R's tsfeatures (Hyndman et al.). Each stretch is standardised first, so no trait depends on its units.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..dataset import Dataset
from ..diagnostics.decomposition import stl_parts
from .stack import carried, shortest_period

Trait = Literal[
    "trend_strength",
    "seasonal_strength",
    "linearity",
    "curvature",
    "spikiness",
    "remainder_acf1",
    "entropy",
    "acf1",
    "acf10",
    "diff1_acf1",
    "diff1_acf10",
    "diff2_acf1",
    "diff2_acf10",
    "seasonal_acf1",
    "pacf5",
    "diff1_pacf5",
    "diff2_pacf5",
    "stability",
    "lumpiness",
    "level_shift",
    "variance_shift",
    "arch",
    "hurst",
    "crossing_rate",
    "skew",
    "kurtosis",
    "fractal_dimension",
]
SHORTEST = 8
LONGEST = 10_000
"""A longer series is described by its latest values."""
_CELLS = 1_000_000
_LARGEST_OPERATOR = 1_200


@dataclass(frozen=True)
class Batch:
    """Stretches of one length, a row each, with mean 0 and standard deviation 1."""

    x: Floats
    period: int

    @property
    def seasonal(self) -> bool:
        return self.period > 1 and self.x.shape[1] >= 2 * self.period

    @cached_property
    def parts(self) -> tuple[Floats, Floats, Floats]:
        """Trend, season and remainder, by STL."""
        count, length = self.x.shape
        period = self.period if self.seasonal else 1
        if length < count and length <= _LARGEST_OPERATOR:
            trend, season = self.x @ _operators(length, period)
        else:
            trend, season = _decomposed(self.x, period)
        return trend, season, self.x - trend - season

    @cached_property
    def acfs(self) -> list[Floats]:
        """Autocorrelations at lags 1 to 10 of the values, their changes, and the changes of those."""
        return [_acf(np.diff(self.x, order), range(1, 11)) for order in range(3)]

    @property
    def width(self) -> int:
        return self.period if self.seasonal else min(10, self.x.shape[1] // 2)

    @cached_property
    def tiles(self) -> Floats:
        return _tiled(self.x, self.width)

    @cached_property
    def sliding(self) -> tuple[Floats, Floats]:
        """The mean and the variance of each window."""
        sums = [np.pad(np.cumsum(self.x**power, axis=1), ((0, 0), (1, 0))) for power in (1, 2)]
        mean, square = ((each[:, self.width :] - each[:, : -self.width]) / self.width for each in sums)
        return mean, (square - mean**2) * self.width / (self.width - 1)

    def shift(self, windows: Floats) -> Any:
        return np.abs(windows[:, self.width :] - windows[:, : -self.width]).max(axis=1)

    def strength(self, part: int) -> Any:
        total = np.var(self.parts[part] + self.parts[2], axis=1)
        return np.where(total > 1e-12, np.clip(1 - np.var(self.parts[2], axis=1) / total, 0, 1), 0)

    def trend_shape(self, degree: int) -> Any:
        """The trend's coefficient on an orthonormal polynomial."""
        shape = np.linspace(-1, 1, self.x.shape[1]) ** degree
        return self.parts[0] @ (shape - shape.mean()) / np.linalg.norm(shape - shape.mean())


def _decomposed(rows: Floats, period: int) -> Floats:
    parts = [stl_parts(row, [period]) for row in rows]
    return np.array([[one.trend for one in parts], [one.seasonal for one in parts]])


@lru_cache(maxsize=2)
def _operators(length: int, period: int) -> Floats:
    """STL without robustness is linear, so decomposing each unit impulse gives the matrices that decompose any row."""
    return _decomposed(np.eye(length), period)


def _tiled(x: Floats, width: int) -> Floats:
    return x[:, : x.shape[1] // width * width].reshape(len(x), -1, width)


def _dot(first: Floats, second: Floats) -> Any:
    return np.einsum("ij,ij->i", first, second)


def _acf(x: Floats, lags: Sequence[int]) -> Floats:
    x = x - x.mean(axis=1, keepdims=True)
    energy = _dot(x, x)
    products = np.column_stack([_dot(x[:, lag:], x[:, :-lag]) for lag in lags])
    return np.asarray(products / np.where(energy > 1e-20, energy, np.nan)[:, None])


def _pacf5(acf: Floats) -> Any:
    """The sum of the first five squared partial autocorrelations, by the Durbin-Levinson recursion."""
    weights, total = np.empty((len(acf), 0)), np.zeros(len(acf))
    for lag in range(5):
        partial = (acf[:, lag] - _dot(weights[:, ::-1], acf[:, :lag])) / (1 - _dot(weights, acf[:, :lag]))
        weights = np.column_stack([weights - partial[:, None] * weights[:, ::-1], partial])
        total += partial**2
    return total


def _spikiness(batch: Batch) -> Any:
    """The variance of the remainder's leave-one-out variances."""
    remainder = batch.parts[2]
    squares = (remainder - remainder.mean(axis=1, keepdims=True)) ** 2
    return np.var(squares / (remainder.shape[1] - 2), axis=1, ddof=1)


def _entropy(batch: Batch) -> Any:
    """Shannon entropy of the periodogram, from 0 for one pure wave to near 1 for noise."""
    power = np.abs(np.fft.rfft(batch.x)[:, 1:]) ** 2
    share = power / power.sum(axis=1, keepdims=True)
    return -_dot(share, np.log(np.maximum(share, 1e-300))) / np.log(share.shape[1])


def _arch(batch: Batch) -> Any:
    """R² of the squared values on up to 12 of their own lags (Engle, 1982)."""
    lags = min(12, batch.x.shape[1] // 4)
    windows = np.lib.stride_tricks.sliding_window_view(batch.x**2, lags + 1, axis=1)
    windows = windows - windows.mean(axis=1, keepdims=True)
    gram = windows.transpose(0, 2, 1) @ windows
    slopes = np.linalg.solve(gram[:, :-1, :-1] + 1e-9 * np.eye(lags), gram[:, :-1, -1:])[..., 0]
    return _dot(slopes, gram[:, :-1, -1]) / np.maximum(gram[:, -1, -1], 1e-9)


def _hurst(batch: Batch) -> Any:
    """The slope of log rescaled range on log length, over the whole, its halves, quarters and so on (Hurst, 1951)."""
    widths = [width for halvings in range(8) if (width := batch.x.shape[1] >> halvings) >= 8 or halvings < 2]
    ranges = []
    for width in widths:
        tiles = _tiled(batch.x, width)
        tiles = tiles - tiles.mean(axis=2, keepdims=True)
        spread = tiles.std(axis=2)
        ratios = np.where(spread > 1e-12, np.ptp(tiles.cumsum(axis=2), axis=2) / spread, 0)
        ranges.append(np.log(ratios.sum(axis=1) / (spread > 1e-12).sum(axis=1)))
    logs = np.log(widths) - np.log(widths).mean()
    return logs @ np.array(ranges) / (logs @ logs)


def _fractal_dimension(batch: Batch) -> Any:
    """The madogram estimate, from 1 for a smooth curve to 2 for noise (Gneiting, Ševčíková and Percival, 2012)."""
    one, two = (np.abs(batch.x[:, lag:] - batch.x[:, :-lag]).mean(axis=1) for lag in (1, 2))
    return np.clip(2 - np.log2(two / one), 1, 2)


def _moment(batch: Batch, power: int) -> Any:
    squares = batch.x * batch.x
    return _dot(squares, batch.x if power == 3 else squares) / batch.x.shape[1] / squares.mean(axis=1) ** (power / 2)


TRAITS: dict[Trait, Callable[[Batch], Any]] = {
    "trend_strength": lambda b: b.strength(0),
    "seasonal_strength": lambda b: b.strength(1) if b.seasonal else 0,
    "linearity": lambda b: b.trend_shape(1),
    "curvature": lambda b: b.trend_shape(2),
    "spikiness": _spikiness,
    "remainder_acf1": lambda b: _acf(b.parts[2], [1])[:, 0],
    "entropy": _entropy,
    "acf1": lambda b: b.acfs[0][:, 0],
    "acf10": lambda b: (b.acfs[0] ** 2).sum(axis=1),
    "diff1_acf1": lambda b: b.acfs[1][:, 0],
    "diff1_acf10": lambda b: (b.acfs[1] ** 2).sum(axis=1),
    "diff2_acf1": lambda b: b.acfs[2][:, 0],
    "diff2_acf10": lambda b: (b.acfs[2] ** 2).sum(axis=1),
    "seasonal_acf1": lambda b: _acf(b.x, [b.period])[:, 0] if b.seasonal else np.nan,
    "pacf5": lambda b: _pacf5(b.acfs[0]),
    "diff1_pacf5": lambda b: _pacf5(b.acfs[1]),
    "diff2_pacf5": lambda b: _pacf5(b.acfs[2]),
    "stability": lambda b: b.tiles.mean(axis=2).var(axis=1, ddof=1),
    "lumpiness": lambda b: b.tiles.var(axis=2, ddof=1).var(axis=1, ddof=1),
    "level_shift": lambda b: b.shift(b.sliding[0]),
    "variance_shift": lambda b: b.shift(b.sliding[1]),
    "arch": _arch,
    "hurst": _hurst,
    "crossing_rate": lambda b: np.diff(b.x <= np.median(b.x, axis=1, keepdims=True)).mean(axis=1),
    "skew": lambda b: _moment(b, 3),
    "kurtosis": lambda b: _moment(b, 4) - 3,
    "fractal_dimension": _fractal_dimension,
}


def traits_of(stretches: Floats, period: int, names: Sequence[Trait]) -> Floats:
    """Stretches × traits. A stretch that is constant, very short or has a gap gets NaN."""
    result = np.full((len(stretches), len(names)), np.nan)
    usable = np.flatnonzero(np.ptp(stretches, axis=1) > 0)
    if len(usable) and stretches.shape[1] >= SHORTEST:
        x = stretches[usable] - stretches[usable].mean(axis=1, keepdims=True)
        batch = Batch(x / x.std(axis=1, ddof=1, keepdims=True), period)
        with np.errstate(all="ignore"):
            for place, name in enumerate(names):
                result[usable, place] = TRAITS[name](batch)
    return np.where(np.isfinite(result), result, np.nan)


def describe(values: Floats, stops: Any, lengths: Any, measure: Callable[[Floats], Floats], count: int) -> Floats:
    """`measure`'s `count` numbers for each stretch of `values` that ends before a stop, in batches of one length."""
    result = np.full((len(stops), count), np.nan)
    for length, rows in pd.Series(lengths).groupby(lengths).indices.items():
        if length >= SHORTEST:
            windows = np.lib.stride_tricks.sliding_window_view(values, length)
            for batch in np.array_split(rows, -(-len(rows) * length // _CELLS)):
                result[batch] = measure(windows[stops[batch] - length])
    return result


def series_traits(data: Dataset, period: float | None = None, names: Sequence[Trait] = tuple(TRAITS)) -> pd.DataFrame:
    """A row of traits for each series of arranged data, from its first value to its last.

    `period` defaults to the shortest calendar cycle. A gap takes the value before it.
    """
    period = period or shortest_period(data.timeline, data.length)
    values = data.frame["value"].to_numpy(float)
    edges = np.array([0, *(rows.stop for rows in data.rows.values())])
    places, present = np.arange(len(values)), ~np.isnan(values)
    starts = np.minimum.reduceat(np.where(present, places, len(values)), edges[:-1])
    stops = np.maximum.reduceat(np.where(present, places + 1, 0), edges[:-1])
    lengths = np.minimum(stops - starts, LONGEST)
    table = describe(carried(values, edges), stops, lengths, lambda x: traits_of(x, round(period), names), len(names))
    return pd.DataFrame(table, pd.Index(data.names, name="series"), list(names))
