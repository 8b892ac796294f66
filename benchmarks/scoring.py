"""Scoring a large panel's backtest."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from core.evaluation.run import Run
from core.evaluation.scores import score
from core.models.prediction import normal_quantiles

from .harness import Row, timed

FOLDS, HORIZON = 5, 28


def run(quick: bool) -> Iterator[Row]:
    yield _scoring(100 if quick else 10_000)


def _scoring(count: int) -> Row:
    """All our metrics by series, beside the seven of them that utilsforecast gives without the training data."""
    from utilsforecast import losses
    from utilsforecast.evaluation import evaluate

    names = np.array([f"s{number}" for number in range(count)], object)
    fits = pd.DataFrame({"series": names.repeat(FOLDS), "fold": np.tile(np.arange(FOLDS), count), "failure": ""})
    fits = fits.assign(**dict.fromkeys(["scale", "squared_scale", "train_mae", "train_rmse", "seconds"], 1.0))
    actual, point = np.random.default_rng(0).normal(100, 10, (2, len(fits) * HORIZON))
    forecasts = pd.DataFrame({"series": names.repeat(FOLDS * HORIZON), "actual": actual, "forecast": point})
    ours = Run(forecasts, normal_quantiles(point, 10.0), fits, {})
    theirs = ours.with_bands([80, 95]).rename(columns={"series": "unique_id", "actual": "y"})
    theirs = theirs.rename(columns={f"{side}_{n}": f"forecast-{side}-{n}" for side in ("lo", "hi") for n in (80, 95)})
    metrics = [losses.bias, losses.mae, losses.rmse, losses.mape, losses.smape, losses.coverage]
    return Row(
        f"Scoring {count:,} series × {FOLDS} folds × {HORIZON} steps, 16 metrics",
        timed(lambda: score(ours, "series")),
        "utilsforecast.evaluate, 7 metrics",
        timed(lambda: evaluate(theirs, metrics, models=["forecast"], level=[80, 95])),
    )
