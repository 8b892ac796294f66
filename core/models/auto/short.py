"""The forecast for a short history, such as yearly, quarterly or monthly data."""

import numpy as np

from ...arrays import Floats, Mask
from ...timeline.timeline import YEAR
from ..prediction import MEDIAN
from .blend import Evidence, blend, gather, reach_of
from .effects import HOLIDAYS, Term, fit_effects, regressor_terms, total
from .members import NAMES, Members, run_members
from .situation import Answer, Situation
from .spectrum import LEVEL, shapes_for
from .spikes import without_spikes

SHORTEST, LONGEST = 6, 192
LONGEST_PERIOD = 24


def study(
    values: Floats, period: int, per_year: float, steps: int, forced: bool = False
) -> tuple[Members, Evidence, Mask]:
    """The members, their record, and the values that were set aside as wild."""
    calm, spikes = without_spikes(values, period, 6)
    members = run_members(calm, period, max(steps, reach_of(per_year)), forced)
    return members, gather(calm, members, per_year), spikes


def forecast_short(situation: Situation) -> Answer:
    """Take out the effects of regressors and holidays, blend the members on the rest, and put the effects back."""
    values, horizon = situation.values[-LONGEST:], situation.horizon
    length, size = len(values), len(values) + horizon
    name, period = next(iter(situation.seasons.items()), ("", 1))
    terms = [Term(HOLIDAYS, on[-size:]) for on in situation.holidays.values()]
    for label, column in situation.regressors.items():
        terms += regressor_terms(label, column[-size:], length)
    shapes = shapes_for(length, length, {name: period} if name else {}) if terms else None
    effects = fit_effects(values, terms, shapes) if shapes else {}
    effect = total(effects, size)
    per_year = YEAR / situation.seconds
    members, evidence, spikes = study(values - effect[:length], round(period), per_year, horizon, situation.forced)
    weights, quantiles = (table[:horizon] for table in blend(evidence))
    quantiles = quantiles + effect[length:, None]

    def blended(forecasts: Floats) -> Floats:
        before = np.append(np.nan, weights[0] @ forecasts[:, :-1, 0])
        return np.append(before, (weights * forecasts[:, -1, :horizon].T).sum(axis=1))

    path = blended(members.forecasts) + effect
    path[length:] = quantiles[:, MEDIAN]
    seasons = {name: period} if members.period > 1 else {}
    parts = {}
    if situation.detail:
        parts = dict.fromkeys(seasons, blended(members.seasons)) | effects
        parts = {LEVEL: path - total(parts, size)} | parts
    shares = dict(zip(NAMES, weights.mean(axis=0).tolist(), strict=True))
    proportional = sum(share for label, share in shares.items() if "percent" in label)
    return Answer(quantiles, path[:length], spikes, seasons, shares, proportional, parts)
