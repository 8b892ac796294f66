"""How the chosen model did in backtests."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..dataset import Dataset
from ..errors import LagwiseError
from ..evaluation.compare import validation_work
from ..evaluation.folds import design_of
from ..evaluation.run import Run
from ..inputs import horizon_of
from ..recipe import Recipe
from ..running.tasks import Work
from ..wording import counted, number, percent
from .forecast import chosen_model, needed_for


@dataclass(frozen=True)
class Record:
    """One series' backtest forecasts, at the times that have an actual value."""

    tested: pd.DataFrame
    """`fold, step, time, actual, forecast`, and the bounds at `level` as `low` and `high`."""
    level: float

    @classmethod
    def of(cls, run: Run, name: str, level: float) -> Record | None:
        """None if the series was never tested."""
        tested = run.with_bands([level]).rename(columns={f"lo_{level:g}": "low", f"hi_{level:g}": "high"})
        tested = tested[(tested["series"] == name) & tested["actual"].notna()]
        return cls(tested, level) if len(tested) else None

    def sentence(self, step: str) -> str:
        """The typical miss of one `step`, and how often the band held."""
        miss, share = misses(self.tested)
        tests = counted(self.tested["fold"].nunique(), "backtest")
        relative = f" ({percent(share)})" if np.isfinite(share) else ""
        return (
            f"In {tests} this model typically missed a single {step} by {number(miss)}{relative}, and its "
            f"{self.level:g}% band held {percent(held(self.tested))} of the values."
        )


def misses(scored: pd.DataFrame) -> tuple[float, float]:
    """The mean absolute error, and that as a share of the mean actual value, which needs values of one sign."""
    actual = scored["actual"]
    miss = float((actual - scored["forecast"]).abs().mean())
    return miss, miss / abs(actual.mean()) if actual.min() * actual.max() >= 0 and actual.any() else np.nan


def held(scored: pd.DataFrame) -> float:
    """The share of actual values between `low` and `high`."""
    slack = 1e-9 * scored["actual"].abs()
    return float(scored["actual"].between(scored["low"] - slack, scored["high"] + slack).mean())


def tested_from(data: Dataset, recipe: Recipe) -> pd.Timestamp | None:
    """The earliest origin of the backtests of one arranged series; None if it is too short for any."""
    try:
        back = max(fold.back for fold in design_of(data, recipe).folds)
    except LagwiseError:
        return None
    return data.frame["time"].iloc[-back - 1]


def record_work(data: Dataset, recipe: Recipe, name: str) -> Work[Record | None]:
    """The backtest of one series of arranged data, on the same folds as a comparison."""
    model, recipe = chosen_model(recipe), recipe.replace(horizon=horizon_of(data, recipe))
    work = validation_work(needed_for(data, model, name), recipe, model)
    return work.then(lambda run: Record.of(run, name, recipe.forecasting.range_level))
