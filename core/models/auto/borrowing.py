"""The global member: a series too short to show the year's season borrows it from the rest of its panel."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...timeline import Timeline
from ...timeline.clock import DAY
from ...wording import percent
from ..contract import Request
from ..history import History
from ..prediction import Prediction
from .describe import NO_SEASON, TOO_SHORT
from .effects import HOLIDAYS

Fit = Callable[[History, Request], Prediction]
PART = "Season of the other series"
_BORROWS = "With under two years of its own, it borrows the other series' yearly season, at {} of its size."
_DOUBT = 0.4
"""How far a series' swings are expected to differ from the typical ones, as a share of them."""
_LEAST = 0.2
"""A series that follows less than this share of the typical swings is left alone."""


def with_borrowed_season(fit: Fit, history: History, request: Request) -> Prediction | None:
    """The forecast of the history without the panel's season, times that season; or None if there is none to lend."""
    peers, length, year = history.peers, len(history.values), history.timeline.cycles.get("year", 0)
    if peers is None or history.given_periods is not None or history.values.min() < 0:
        return None
    if not length < 2 * int(year) <= len(peers):
        return None
    season = _season(fit, peers.to_numpy().tobytes(), peers.index[0], history.timeline, history.horizon)
    season = season[-length - history.horizon :]
    share = _share(history, season[:length], round(year / 12) or 1) if season.any() else 0
    if share < _LEAST:
        return None
    factors = np.exp(share * season)
    past, ahead = factors[:length], factors[length:]
    plain = fit(replace(history, values=history.values / past), request)
    whole = sum(plain.parts.values(), np.zeros(len(factors)))
    return replace(
        plain,
        point=plain.point * ahead,
        quantiles=plain.quantiles * ahead[:, None],
        fitted=None if plain.fitted is None else plain.fitted * past,
        description=f"{plain.description.replace(' ' + NO_SEASON, '')} {_BORROWS.format(percent(share))}",
        notes=tuple(note for note in plain.notes if TOO_SHORT not in note),
        parts=plain.parts and {**plain.parts, PART: whole * (factors - 1)},
        paths=None if plain.paths is None else plain.paths * ahead,
    )


@lru_cache(maxsize=16)
def _season(fit: Fit, logs: bytes, first: pd.Timestamp, timeline: Timeline, horizon: int) -> Floats:
    """The typical series' yearly season, in logs. Every short series of a panel asks for the same."""
    values = pd.Series(np.frombuffer(logs))
    length, times = len(values), timeline.after(first, len(values) + horizon - 1).insert(0, first)
    filled, observed = values.interpolate(limit_direction="both").to_numpy(), values.notna().to_numpy()
    # Below zero, so that the logs are not put on a log scale again.
    typical = History("", times[:length], filled - filled.max() - 1, observed, times[length:], timeline)
    parts = fit(typical, Request(detail=True)).parts
    if "Yearly season" not in parts:
        return np.zeros(len(times))
    # In weekly data the peak weeks are part of the year's shape. Daily data learns its holidays for itself.
    return np.nan_to_num(parts["Yearly season"] + parts.get(HOLIDAYS, 0) * (timeline.seconds > DAY))


def _share(history: History, season: Floats, lag: int) -> float:
    """How much of the season the series follows: the slope of its changes on the season's, shrunk towards 1."""
    logs = np.log(np.where(history.observed & (history.values > 0), history.values, np.nan))
    own, typical = logs[lag:] - logs[:-lag], season[lag:] - season[:-lag]
    own, typical = own[np.isfinite(own)], typical[np.isfinite(own)]
    if len(own) < 3:
        return 1.0
    own, typical = own - own.mean(), typical - typical.mean()
    slope = own @ typical / (typical @ typical + 1e-12)
    noise = np.sum((own - slope * typical) ** 2) / (len(own) - 2) + 1e-12
    # Changes over `lag` steps overlap, and so count for fewer.
    evidence = typical @ typical / noise / lag
    return float(np.clip((evidence * slope + _DOUBT**-2) / (evidence + _DOUBT**-2), 0, 2))
