"""The steps that learn from the data. A backtest redoes them at each origin, on the history alone."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..models.prediction import Prediction
from ..timeline import Timeline
from .settings import Preparation


@dataclass(frozen=True)
class Prepared:
    """One history, ready for a model, and the way back to the user's units."""

    values: Floats
    """As long as the history, with no gaps, on the model's scale."""
    notes: tuple[str, ...] = ()
    logged: bool = False

    def restore(self, prediction: Prediction) -> Prediction:
        """A prediction of `values`, in the user's units."""
        if not self.logged:
            return prediction
        fitted = None if prediction.fitted is None else np.exp(prediction.fitted)
        point, quantiles = np.exp(prediction.point), np.exp(prediction.quantiles)
        return replace(prediction, point=point, quantiles=quantiles, fitted=fitted, parts={}, paths=None)


def fit_steps(
    times: pd.DatetimeIndex,
    values: Floats,
    timeline: Timeline,
    preparation: Preparation,
    periods: tuple[float, ...] | None = None,
) -> Prepared:
    """Fill, clean and transform one history, whose gaps are NaN. `periods` are the user's, if any."""
    present = np.flatnonzero(~np.isnan(values))
    filled = np.interp(np.arange(len(values)), present, values[present])
    return Prepared(np.log(filled), logged=True) if preparation.log else Prepared(filled)
