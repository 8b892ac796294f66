"""Seasons too long for the window of a fine series: the year of hourly data, or the week of data by the minute."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ..prediction import MEDIAN
from .long import SHORTEST, forecast_long
from .situation import Answer, Situation


def with_slow_seasons(answer: Answer, whole: Situation) -> Answer:
    """Forecast the means of blocks of steps, and move the fine forecast towards them as the horizon lengthens."""
    used, horizon = len(answer.fitted), whole.horizon
    missed = {name: period for name, period in whole.seasons.items() if 2 * int(period) > used}
    if not missed:
        return answer
    slowest = min(missed.values())
    fitting = [period for period in whole.seasons.values() if not period % 1 and period <= slowest / 100]
    block = int(max(fitting)) if slowest % 1 and fitting else max(2, int(slowest / 336))
    count, blocks = len(whole.values) // block, -(-horizon // block)
    if count < SHORTEST or horizon <= 2 * block:
        return answer
    start = len(whole.values) - count * block
    rows = np.minimum(start + np.arange((count + blocks) * block), len(whole.clock) - 1).reshape(-1, block)
    coarse = forecast_long(
        Situation(
            whole.values[rows[:count]].mean(axis=1),
            whole.observed[rows[:count]].mean(axis=1) > 0.5,
            whole.clock[rows[:, block // 2]],
            whole.seconds * block,
            {name: period / block for name, period in whole.seasons.items() if period >= 2 * block},
            whole.forced,
            whole.confirmed,
            {name: column[rows].mean(axis=1) for name, column in whole.regressors.items()},
            {name: column[rows].mean(axis=1) for name, column in whole.holidays.items()},
            detail=False,
        )
    )
    gained = [name for name in coarse.seasons if name in missed]
    if not gained or not np.isfinite(coarse.quantiles).all():
        return answer
    lift = _lift(answer.quantiles[:, MEDIAN], coarse.quantiles[:, MEDIAN], block)
    parts = answer.parts and answer.parts | {gained[0]: np.append(np.full(used, 0.0), lift)}
    return replace(answer, quantiles=answer.quantiles + lift[:, None], seasons=(*answer.seasons, *gained), parts=parts)


def _lift(fine: Floats, coarse: Floats, block: int) -> Floats:
    """What brings whole blocks of `fine` to the means `coarse`: nothing for two blocks, all of it after a few more."""
    whole, ahead = len(fine) // block, np.arange(len(fine)) / block
    gaps = coarse[:whole] - fine[: whole * block].reshape(whole, block).mean(axis=1)
    return np.asarray(np.interp(ahead, np.arange(whole) + 0.5, gaps) * -np.expm1(-np.maximum(ahead - 2, 0) / 3))
