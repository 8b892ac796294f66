"""`core.explore`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..dataset import Data
from ..inputs import resolve
from ..recipe import Recipe
from .correlation import acf, lag_count, pacf
from .decompose import decompose
from .findings import Finding, findings
from .stationarity import Outcome, stationarity
from .subject import Subject, subject_of


@dataclass(frozen=True)
class Explored:
    """What is in one series."""

    subject: Subject
    periods: tuple[float, ...]
    decomposition: pd.DataFrame
    """`time, value, filled, trend`, a `season_<period>` for each period, `remainder, adjusted`."""
    multiplicative: bool
    strengths: dict[str, float]
    """From 0 to 1, for the trend and each season, by their columns' names."""
    acf: pd.Series
    pacf: pd.Series
    """By lag, from 0."""
    adf: Outcome | None
    kpss: Outcome | None
    """None if the series is too short or never moves."""
    verdict: str
    findings: tuple[Finding, ...]

    def __str__(self) -> str:
        return "\n".join(f"{finding.headline}. {finding.detail}" for finding in self.findings)


def explore(
    data: Data, series: str | None = None, periods: tuple[float, ...] | None = None, recipe: Recipe | None = None
) -> Explored:
    """Periods, decomposition, ACF, PACF, ADF, KPSS and findings. Of a panel: the `series` named, shown or first."""
    panel, recipe = resolve(data, recipe, periods=periods)
    shown = recipe.shown_series if recipe.shown_series in panel.rows else None
    subject, settings = subject_of(panel.select(series or shown or panel.names[0]), recipe), recipe.exploration
    split = decompose(subject, settings.decomposing)
    lags = lag_count(len(subject), subject.periods, settings.lags)
    by_lag = pd.Index(np.arange(lags + 1), name="lag")
    tests = stationarity(subject.values, settings.around)
    seasons = {f"season_{period:g}": strength for period, strength in split.seasonal_strengths.items()}
    return Explored(
        subject=subject,
        periods=subject.periods,
        decomposition=split.table,
        multiplicative=split.multiplicative,
        strengths={"trend": split.trend_strength, **seasons},
        acf=pd.Series(acf(subject.values, lags).values, by_lag, name="acf"),
        pacf=pd.Series(pacf(subject.values, lags).values, by_lag, name="pacf"),
        adf=tests.adf,
        kpss=tests.kpss,
        verdict=f"{tests.verdict}. {tests.meaning}",
        findings=findings(split, recipe.preparation.outlier_limit),
    )
