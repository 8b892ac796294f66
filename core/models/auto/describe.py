"""What Auto chose and why, in plain words."""

import numpy as np

from ...wording import counted, listed, percent
from ..history import History
from .effects import HOLIDAYS
from .simple import FEWEST
from .situation import IN_PERCENTAGES, Answer

NO_SEASON, TOO_SHORT = "It finds no season.", "too short to show a season"


def description(answer: Answer, history: History) -> str:
    """The method, the members that count most, and the seasons, days and regressors that were used."""
    sentences = [answer.method]
    if answer.weights:
        merged: dict[str, float] = {}
        for name, weight in answer.weights.items():
            plain = name.removesuffix(IN_PERCENTAGES)
            if not answer.seasons:
                plain = plain.replace("last season", "last value").replace("level and seasons drift", "level drifts")
            merged[plain] = merged.get(plain, 0) + weight
        leaders = sorted(merged, key=merged.__getitem__, reverse=True)[:3]
        shown = [f"{name} ({percent(merged[name])})" for name in leaders if merged[name] >= 0.05]
        sentences.append(f"Most weight goes to {listed(shown)}.")
    if answer.seasons:
        verb = "finds" if history.given_periods is None else "uses your choice of"
        sentences.append(f"It {verb} {listed(f'a {name[0].lower()}{name[1:]}' for name in answer.seasons)}.")
    elif answer.weights and history.timeline.cycles:
        sentences.append(NO_SEASON if history.given_periods is None else "It uses no season.")
    if sum(weight for name, weight in answer.weights.items() if name.endswith(IN_PERCENTAGES)) > 0.6:
        sentences.append("Changes fit better as percentages than as amounts, so it works mostly on a log scale.")
    if answer.special_days:
        sentences.append(f"Some days stand out every year and get their own effect: {listed(answer.special_days)}.")
    # In units of the series' standard deviation.
    used = [name for name, effect in answer.effects.items() if np.ptp(effect) > 0.05]
    if named := [
        name.lower() if name == HOLIDAYS else name for name in used if name != HOLIDAYS or history.holidays.size
    ]:
        sentences.append(f"It allows for {listed(named)}.")
    if idle := [name for name in answer.effects if name not in used and name != HOLIDAYS]:
        sentences.append(f"{listed(idle)} made next to no difference.")
    return " ".join(sentences)


def notes(answer: Answer, history: History, wild: np.ndarray) -> tuple[str, ...]:
    """What the reader should know before relying on the forecast. `wild` are the positions of values set aside."""
    timeline, length, found = history.timeline, len(history.values), list(answer.notes)
    cycle, steps = next(iter(timeline.cycles.items()), ("", 0))
    if length < FEWEST:
        found.append(f"With only {counted(length, 'value')}, this is a simple forecast with wide bands.")
    elif length < 2 * int(steps) and not answer.seasons:
        found.append(
            f"{timeline.span(length)} is under two full {cycle}s, {TOO_SHORT}. "
            "This is a simple forecast of level and trend, with wide bands."
        )
    if len(wild):
        dates = listed([timeline.label(time) for time in history.times[wild[::-1][:3]]] + ["others"] * (len(wild) > 3))
        found.append(f"Auto set aside {counted(len(wild), 'wild value')} when fitting: {dates}.")
    return tuple(found)
