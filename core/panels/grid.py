"""An arranged panel as a matrix, a row a series. Every series ends in the last column."""

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..dataset import Dataset
from ..running.cache import cached

MOST_CELLS = 10_000_000


def edges_of(data: Dataset) -> Ints:
    """The row where each series starts, and where the last one ends."""
    return np.array([0, *(rows.stop for rows in data.rows.values())])


def places(data: Dataset) -> tuple[Ints, Ints]:
    """For each row: the number of its series, and how many steps it lies before the panel's last."""
    edges = edges_of(data)
    series = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
    return series, edges[1:][series] - 1 - np.arange(edges[-1])


def panel_times(data: Dataset) -> pd.DatetimeIndex:
    """The times of the longest series."""
    return data.series(data.names[int(np.diff(edges_of(data)).argmax())]).index


def recent(data: Dataset, steps: int | None = None, back: int = 0) -> Floats:
    """Up to `steps` values of each series that end `back` steps before the end; NaN where there is none."""
    steps = min(steps or data.length, data.length - back, max(100, MOST_CELLS // len(data.rows)))
    series, behind = places(data)
    inside = (behind >= back) & (behind < back + steps)
    matrix = np.full((len(data.rows), steps), np.nan)
    matrix[series[inside], back + steps - 1 - behind[inside]] = data.frame["value"].to_numpy()[inside]
    return matrix


def coarser(matrix: Floats, points: int) -> Floats:
    """Each row as the means of at most `points` stretches of nearly equal length."""
    if matrix.shape[1] <= points:
        return matrix
    starts, present = np.arange(points) * matrix.shape[1] // points, ~np.isnan(matrix)
    sums, counts = (np.add.reduceat(each, starts, axis=1) for each in (np.where(present, matrix, 0), present))
    return np.asarray(sums / np.where(counts > 0, counts, np.nan))


def standardised(matrix: Floats) -> Floats:
    """Each row with a mean of 0 and a standard deviation of 1. A gap takes the mean, and a constant is all 0."""
    present = ~np.isnan(matrix)
    filled = np.where(present, matrix, 0)
    means = filled.sum(axis=1, keepdims=True) / np.maximum(present.sum(axis=1, keepdims=True), 1)
    centred = np.where(present, filled - means, 0)
    spread = centred.std(axis=1, keepdims=True)
    return np.asarray(centred / np.where(spread > 1e-12 * np.abs(means), spread, np.inf))


@cached
def labels_by_series(data: Dataset) -> pd.DataFrame:
    """The keys, and the static columns that hold categories, as text by series. A blank is NaN."""
    static = data.frame[data.columns("static")].groupby(places(data)[0]).first().set_axis(data.names)
    keys = data.keys.reindex(data.names)
    columns = {**keys, **{name: column for name, column in static.items() if are_categories(column)}}
    return pd.DataFrame({name: as_labels(column) for name, column in columns.items()}, index=data.names)


def are_categories(column: pd.Series) -> bool:
    """Text, or whole numbers that could be codes."""
    return column.dtype.kind != "f" or bool((column.dropna() % 1 == 0).all())


def as_labels(column: pd.Series) -> pd.Series:
    """A column as text, with NaN for a blank."""
    codes, found = pd.factorize(column)
    texts = [f"{each:.15g}" if isinstance(each, float) else str(each).strip() for each in found]
    labels = np.array([np.nan if text in ("", "(blank)") else text for text in (*texts, "")], object)
    return pd.Series(labels[codes], column.index, object)
