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
    recent = history.values[-RECENT:]
    skipped, changes = len(history.values) - len(recent), np.abs(np.diff(recent))
    if len(changes) < 12 or not 0 < 3 * np.quantile(changes, 0.75) < changes.max():
        return history, ()
    period = history.period if 2 * history.period <= len(recent) else 1
    for limit in LIMITS:
        calm, wild = spikes.without_spikes(recent, period, limit)
        if len(spells := _spells(wild)) <= MOST:
            break
    if not 0 < len(spells) <= MOST:
        return history, ()
    echoes = skipped + np.flatnonzero(spikes.without_spikes(recent, period, limit / 2)[1])
    passed = (spell for spell in spells if not _lasts(recent, calm, spell[-1]))
    lone = [spell for spell in passed if not _is_explained(history, skipped + spell, echoes)]
    if not lone:
        return history, ()
    places, values, observed = np.concatenate(lone), history.values.copy(), history.observed.copy()
    values[skipped + places], observed[skipped + places] = calm[places], False
    first = history.timeline.label(history.times[skipped + places[0]])
    which = f"{counted(len(places), 'wild value')} ({'from ' * (len(places) > 1)}{first})"
    return replace(history, values=values, observed=observed), (
        f"{which} counted as missing, so as not to be repeated.",
    )


def _spells(wild: Mask) -> list[Ints]:
    places = np.flatnonzero(wild)
    return np.split(places, np.flatnonzero(np.diff(places) > 1) + 1) if len(places) else []


def _lasts(values: Floats, calm: Floats, place: int) -> bool:
    """Whether the values that follow stay nearer the wild one than the usual one, as at the start of a new level."""
    following = values[place + 1 : place + 6]
    return bool(len(following) and (np.abs(following - values[place]) < np.abs(following - calm[place])).all())


def _is_explained(history: History, spell: Ints, echoes: Ints) -> bool:
    """By an unusual value of a regressor, or by an echo a year away, which makes it a date in the calendar."""
    known = history.regressors.to_numpy()
    marks = known[:, (history.regressors.nunique() == 2).to_numpy()]
    if marks.size and (marks[spell] != np.median(marks, axis=0)).any():
        return True
    if (np.abs(known[spell] - known.mean(axis=0)) > 4 * known.std(axis=0)).any():
        return True
    year = history.timeline.cycles.get("year")
    others = np.setdiff1d(echoes, spell)
    return year is not None and bool((np.abs(np.abs(spell[:, None] - others) - year) <= year / 50).any())
