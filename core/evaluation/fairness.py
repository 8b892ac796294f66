"""Putting models on the same footing: the same cases, and a metric that suits the data."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..dataset import Dataset
from ..models.auto.intermittent import SPARSE
from .run import Run
from .scores import OF_FITS, score

CASE = ["series", "fold"]


def intermittent(data: Dataset) -> pd.Series:
    """By series: whether it is so often zero that an absolute error would reward a forecast of nothing."""
    values, starts = data.frame["value"].to_numpy(), [rows.start for rows in data.rows.values()]
    zeros, negatives, present = (np.add.reduceat(m, starts) for m in (values == 0, values < 0, ~np.isnan(values)))
    return pd.Series((zeros > SPARSE * present) & (negatives == 0), data.names)


def on_same_cases(runs: Mapping[str, Run], metric: str) -> dict[str, Run]:
    """The runs that gave any forecast, each charged the worst model's forecast for a series and fold that it failed."""
    runs = {label: run for label, run in runs.items() if len(run.forecasts)}
    if all(run.failures.empty for run in runs.values()):
        return runs
    cases = pd.concat(
        score(run, ["series", "fold"])[[*CASE, metric, "mae"]].assign(model=label) for label, run in runs.items()
    )
    worst = cases.sort_values([metric, "mae"]).drop_duplicates(CASE, keep="last")
    levelled = {}
    for label, run in runs.items():
        owed = worst.merge(run.failures[CASE])
        loans = [_borrowed(runs[lender], rows) for lender, rows in owed.groupby("model")]
        levelled[label] = Run.joined([run, *loans]) if loans else run
    return levelled


def _borrowed(run: Run, cases: pd.DataFrame) -> Run:
    fits = run.successes
    wanted = pd.MultiIndex.from_frame(fits[CASE]).isin(pd.MultiIndex.from_frame(cases[CASE]))
    rows = np.repeat(wanted, len(run.forecasts) // len(fits))
    return Run(
        run.forecasts[rows], run.quantiles[rows], fits[wanted].assign(**dict.fromkeys(OF_FITS.values(), np.nan)), {}
    )
