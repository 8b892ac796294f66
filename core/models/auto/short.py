"""The forecast for a short history, such as yearly, quarterly or monthly data."""

import numpy as np

from ...arrays import Floats, Mask
from ...timeline.timeline import YEAR
from ..prediction import MEDIAN
from .blend import Evidence, blend, gather, reach_of
from .effects import fit_effects, given_terms, total
from .members import NAMES, Members, run_members
from .situation import Answer, Situation
from .spectrum import LEVEL, shapes_for
from .spikes import usual_values, without_spikes

LONGEST = 192
LONGEST_PERIOD = 24
_METHOD = f"A blend of {len(NAMES)} quick forecasts, weighted by how each did on earlier parts of this history."


def study(
    values: Floats, period: int, per_year: float, steps: int, forced: bool = False
) -> tuple[Members, Evidence, Mask]:
    """The members, their record, and the values that were set aside as wild."""
    period = period if len(values) > period else 1
    calm, spikes = without_spikes(values, period, 6)
    members = run_members(calm, period, max(steps, reach_of(per_year)), forced)
    return members, gather(calm, members, per_year), spikes


def forecast_short(situation: Situation) -> Answer:
    """Take out the effects of regressors and holidays, blend the members on the rest, and put the effects back."""
    length, size, horizon = len(situation.values), len(situation.clock), situation.horizon
    seasons = dict(list(situation.seasons.items())[:1])
    period, terms = round(max(seasons.values(), default=1)), given_terms(situation)
    effects = fit_effects(situation.values, terms, shapes_for(length, length, seasons)) if terms else {}
    effect = total(effects, size)
    values = situation.values - effect[:length]
    members, evidence, spikes = study(values, period, YEAR / situation.seconds, horizon, situation.forced)
    weights, quantiles = (table[:horizon] for table in blend(evidence))
    quantiles = quantiles + effect[length:, None]
    past = np.einsum("sm,mos->os", weights, members.forecasts[:, :-1, :horizon])
    seasons = seasons if members.period > 1 else {}
    parts, errors = {}, None
    if situation.detail:
        swings = np.append(members.swings, (weights * members.seasons[:, :horizon].T).sum(axis=1))
        parts = dict.fromkeys(seasons, swings) | effects
        level = _level(values, members, weights[0])
        parts = {LEVEL: np.append(level, quantiles[:, MEDIAN] - total(parts, size)[length:])} | parts
        origins = np.arange(max(members.period, 3), length - horizon)
        if len(origins) >= 2 * horizon:
            # Early errors mostly show a trend and a season still being learnt.
            origins = origins[-max(2 * horizon, len(origins) // 2) :]
            errors = values[origins[:, None] + np.arange(1, horizon + 1)] - past[origins]
    return Answer(
        quantiles,
        np.append(np.nan, past[:, 0]) + effect[:length],
        _METHOD,
        seasons=tuple(seasons),
        weights=dict(zip(NAMES, weights.mean(axis=0).tolist(), strict=True)),
        effects=effects,
        spikes=spikes,
        parts=parts,
        errors=errors,
    )


def _level(values: Floats, members: Members, weights: Floats) -> Floats:
    """The level over the history, as the members saw it at each time once they had learnt the season.

    Until then they take its swings for changes of level, so the level of the seasonally adjusted values stands in.
    """
    level = weights @ members.levels
    if members.period == 1:
        return level
    learnt = np.clip(np.arange(1, len(values) + 1) / members.period - 1, 0, 1)
    return np.asarray(learnt * level + (1 - learnt) * usual_values(values - members.swings, 1))
