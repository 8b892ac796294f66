"""Keeping a one-off spike or a brief shock out of a fit, from which it would come back every season."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..wording import counted
from .auto import spikes
from .history import History

LIMITS = (10, 30)
"""In typical misses. Where many values pass the first, as holidays do, a few may still pass the second."""
MOST = 2
"""More spells than this are a habit of the series, which the bands should show."""
RECENT = 20_000


def without_spikes(history: History) -> tuple[History, tuple[str, ...]]:
    """The history with its wild, rare and unexplained values counted as missing, and a note if it had any."""
    cleaned = _without_brief_spells(_without_long_spells(history))
    if cleaned is history:
        return history, ()
    places = np.flatnonzero(cleaned.values != history.values)
    first = history.timeline.label(history.times[places[0]])
    which = f"{counted(len(places), 'wild value')} ({'from ' * (len(places) > 1)}{first})"
    return cleaned, (f"{which} counted as missing, so as not to be repeated.",)


def _without_long_spells(history: History) -> History:
    """Shocks of a month or more in daily or weekly data. It takes two years to tell one from a season."""
    year = history.timeline.cycles.get("year", np.inf)
    if len(history.values) < 2 * year:
        return history
    calm, wild = spikes.without_shocks(history.values, {"Yearly season": year}, history.timeline.seconds)
    return _moved(history, calm, [spell for spell in _spells(wild) if not _has_cause(history, spell)])


def _without_brief_spells(history: History) -> History:
    earlier, recent = np.split(history.values, [max(len(history.values) - RECENT, 0)])
    changes = np.abs(np.diff(recent))
    if len(changes) < 12 or not 0 < 3 * np.quantile(changes, 0.75) < changes.max():
        return history
    period = history.period if 2 * history.period <= len(recent) else 1
    for limit in LIMITS:
        calm, wild = spikes.without_spikes(recent, period, limit)
        if len(spells := _spells(wild)) <= MOST:
            break
    if not 0 < len(spells) <= MOST:
        return history
    echoes, year = (
        np.flatnonzero(spikes.without_spikes(recent, period, limit / 2)[1]),
        history.timeline.cycles.get("year"),
    )
    lone = [
        len(earlier) + spell
        for spell in spells
        if not (
            _lasts(recent, calm, spell[-1]) or _recurs(spell, echoes, year) or _has_cause(history, len(earlier) + spell)
        )
    ]
    return _moved(history, np.append(earlier, calm), lone)


def _moved(history: History, calm: Floats, spells: list[Ints]) -> History:
    if not spells:
        return history
    moved = np.isin(np.arange(len(calm)), np.concatenate(spells)) & (calm != history.values)
    if not moved.any():
        return history
    return replace(history, values=np.where(moved, calm, history.values), observed=history.observed & ~moved)


def _spells(wild: Mask) -> list[Ints]:
    places = np.flatnonzero(wild)
    return np.split(places, np.flatnonzero(np.diff(places) > 1) + 1) if len(places) else []


def _lasts(values: Floats, calm: Floats, place: int) -> bool:
    """Whether the values that follow stay nearer the wild one than the usual one, as at the start of a new level."""
    following = values[place + 1 : place + 6]
    return bool(len(following) and (np.abs(following - values[place]) < np.abs(following - calm[place])).all())


def _recurs(spell: Ints, echoes: Ints, year: float | None) -> bool:
    """An echo a year away, give or take a few days, makes it a date in the calendar."""
    others = np.setdiff1d(echoes, spell)
    return year is not None and bool((np.abs(np.abs(spell[:, None] - others) - year) <= year / 50).any())


def _has_cause(history: History, spell: Ints) -> bool:
    """Whether some regressor is out of the ordinary for a good part of the spell."""
    known = history.regressors.to_numpy()
    marked = (known[spell] != np.median(known, axis=0)) & (history.regressors.nunique() == 2).to_numpy()
    unusual = np.abs(known[spell] - known.mean(axis=0)) > 4 * known.std(axis=0)
    return bool(((marked | unusual).mean(axis=0) >= 1 / 3).any())
