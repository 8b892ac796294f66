"""The default model."""

import numpy as np

from ..classical.baselines import repeat_last
from ..contract import Abilities, Model, Request
from ..history import History
from ..prediction import Prediction


class Auto(Model):
    """Finds the seasons and blends several fast models."""

    name = "auto"
    title = "Auto"
    abilities = Abilities("Automatic", complexity=50, shortest=1)

    def fit(self, history: History, request: Request) -> Prediction:
        members = [repeat_last(history, 1), repeat_last(history, history.period)]
        point = np.mean([member.point for member in members], axis=0)
        quantiles = np.mean([member.quantiles for member in members], axis=0)
        return Prediction(point, quantiles, description="The mean of the naive and seasonal naive forecasts.")
