"""Runs with known forecasts, and models made for one test."""

import numpy as np
import pandas as pd

from core.evaluation.compare import validation_work
from core.inputs import resolve
from core.models.classical.baselines import repeat_last
from core.models.contract import Abilities, Model
from core.models.prediction import Prediction, normal_quantiles
from core.running.executor import InProcess


def run_of(data, model, recipe=None, horizon=None):
    data, recipe = resolve(data, recipe, horizon=horizon)
    return InProcess().run(validation_work(data, recipe, model))


class Level(Model):
    """Forecasts one number."""

    name = "level"
    title = "Level"
    abilities = Abilities("Test", complexity=10)

    at: float = 0

    def fit(self, history, request):
        point = np.full(history.horizon, self.at)
        return Prediction(point, normal_quantiles(point, 1.0))


class Picky(Model):
    """The naive forecast, except that it fails on some series and origins."""

    name = "picky"
    title = "Picky"
    abilities = Abilities("Test", complexity=0)

    series: tuple[str, ...] = ()
    lengths: tuple[int, ...] = ()

    def fit(self, history, request):
        if history.name in self.series or len(history.values) in self.lengths:
            raise ValueError("too hard")
        return repeat_last(history, 1)


def row(comparison, label) -> pd.Series:
    return comparison.leaderboard.set_index("model").loc[label]
