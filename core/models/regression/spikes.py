"""Keeping a one-off spike out of the lags, where it would come back every season."""

from dataclasses import replace

import numpy as np

from ...preparation.outliers import find_outliers
from ..history import History

WILD = 10
"""Robust standard deviations."""
MOST = 2
"""More spikes than this are a habit of the series, which the bands should show."""


def without_spikes(history: History) -> tuple[History, int]:
    """The history with its wild, lone and unexplained values counted as missing, and their number."""
    changes = np.abs(np.diff(history.values))
    if len(changes) < 12 or not 0 < WILD / 2 * np.quantile(changes, 0.75) < changes.max():
        return history, 0
    found = find_outliers(history.values, history.periods, WILD)
    places = np.flatnonzero(found.mask)
    if not 0 < len(places) <= MOST:
        return history, 0
    known = history.regressors.to_numpy()
    marks = known[:, (history.regressors.nunique() == 2).to_numpy()]
    explained = (marks[places] != np.median(marks, axis=0)).any(axis=1) if marks.size else np.zeros(len(places), bool)
    explained |= (np.abs(known[places] - known.mean(axis=0)) > 4 * known.std(axis=0)).any(axis=1)
    # One that has an echo a year away, give or take a few days, is a date in the calendar.
    year = history.timeline.cycles.get("year", np.inf)
    echoes = np.flatnonzero(np.abs(found.scores) > WILD / 2)
    explained |= (np.abs(np.abs(places[:, None] - echoes) - year) <= year / 50).any(axis=1) & np.isfinite(year)
    lone = places[~explained]
    values, observed = history.values.copy(), history.observed.copy()
    values[lone], observed[lone] = np.clip(found.expected[lone], values.min(), values.max()), False
    return replace(history, values=values, observed=observed), len(lone)
