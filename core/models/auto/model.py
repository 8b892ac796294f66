"""The default model."""

import numpy as np

from ...timeline.timeline import DAY
from ..classical.baselines import repeat_last
from ..contract import Abilities, Model, Request
from ..history import History
from ..prediction import MEDIAN, Prediction
from .long import forecast_long
from .short import LONGEST_PERIOD, forecast_short
from .situation import Situation

_NAMES = {"hour": "Hourly season", "day": "Daily season", "week": "Weekly season", "year": "Yearly season"}


class Auto(Model):
    """Finds the seasons and blends several fast models."""

    name = "auto"
    title = "Auto"
    abilities = Abilities("Automatic", complexity=50, shortest=1, regressors=True)

    def fit(self, history: History, request: Request) -> Prediction:
        values, timeline = history.values, history.timeline
        if len(values) < 6 or np.ptp(values[-190:]) == 0:
            return repeat_last(history, 1)
        unit = values.std()
        if history.given_periods is None:
            seasons = {_NAMES[name]: steps for name, steps in timeline.cycles.items() if 2 * int(steps) <= len(values)}
            if DAY <= timeline.seconds <= 7 * DAY and len(values) > timeline.cycles["year"] / 2:
                seasons["Monthly season"] = timeline.cycles["year"] / 12
            seasons = dict(sorted(seasons.items(), key=lambda item: item[1]))
        else:
            seasons = {f"Season of {period:g} steps": period for period in history.periods}
        columns = {name: column.to_numpy() for name, column in history.regressors.items()}
        situation = Situation(
            values / unit,
            history.observed,
            timeline.clock(history.all_times),
            timeline.seconds,
            seasons,
            history.given_periods is not None,
            {name: column for name, column in columns.items() if name not in history.holidays},
            {name: column for name, column in columns.items() if name in history.holidays},
            request.detail,
        )
        long = (timeline.seconds < 20 * DAY and len(values) >= 60) or max(seasons.values(), default=1) > LONGEST_PERIOD
        answer = forecast_long(situation) if long else forecast_short(situation)
        before = np.full(len(values) - len(answer.fitted), np.nan)
        quantiles = answer.quantiles * unit
        return Prediction(
            quantiles[:, MEDIAN],
            quantiles,
            np.append(before, answer.fitted * unit),
            description="A blend of several models, weighted by their past errors.",
            parts={name: np.append(before, part * unit) for name, part in answer.parts.items()},
        )
