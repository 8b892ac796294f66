"""Auto and Chronos-2 together. docs/deep.md says how the constants were chosen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...features.settings import Events
from ...timeline.clock import DAY
from ...wording import percent
from ..auto.effects import HOLIDAYS
from ..auto.model import Auto
from ..batched import Batched, refusal
from ..contract import Outcome, Panel, Request
from ..history import History
from ..prediction import MEDIAN, Prediction
from .chronos import Chronos2
from .shared import latest
from .weights import Pretrained, Weights

SHARE_IF_FREQUENT, SHARE_IF_SLOW = 0.6, 0.35
"""Chronos-2's share for steps of under 20 days, and for months and longer."""
LENGTHS = (56, 80)
"""Its share grows from nothing to the whole over these lengths of history."""
WIDENING_IF_FREQUENT = 1.05
"""Chronos-2's bands run narrow. This makes the blend's 80% band hold 80%."""
SLOW_SEASONS = ("Yearly season", "Monthly season")
CORRECTION = "Chronos-2's correction"


@dataclass(frozen=True)
class _View:
    """A history with a known part taken out, and that part over the horizon."""

    history: History
    removed: Floats


class AutoMax(Pretrained, Batched):
    """Blends Auto with Chronos-2, a pretrained transformer. Auto knows the calendar and Chronos-2 knows shapes."""

    name = "auto-max"
    title = "Auto Max"
    abilities = replace(Chronos2.abilities, family="Automatic", complexity=99, shortest=1)

    @property
    def weights(self) -> Weights:
        return Chronos2().weights

    def predict_folds(self, folds: Sequence[Panel], requests: Sequence[Request]) -> list[list[Outcome]]:
        cases = [
            (history, refusal(self, history) or _auto(history, request), request)
            for panel, request in zip(folds, requests, strict=True)
            for history in panel
        ]
        views = [
            [] if isinstance(own, str) or _why_alone(history, own) else _views(history, own)
            for history, own, _ in cases
        ]
        # With no pooling, no history in a batch sees another, so all folds can go in one.
        answers = iter(Chronos2().predict([view.history for each in views for view in each], Request()))
        outcomes = (
            _blend(history, own, [(view, next(answers)) for view in each], request)
            for (history, own, request), each in zip(cases, views, strict=True)
        )
        return [[next(outcomes) for _ in panel] for panel in folds]


def _auto(history: History, request: Request) -> Outcome:
    """Auto's forecast, always with its parts."""
    (own,) = Auto().predict([history], replace(request, detail=True))
    return own if isinstance(own, str) or request.detail else replace(own, paths=None)


def _is_frequent(history: History) -> bool:
    return history.timeline.seconds < 20 * DAY


def _share(history: History) -> float:
    whole = SHARE_IF_FREQUENT if _is_frequent(history) else SHARE_IF_SLOW
    return float(np.interp(history.observed.sum(), LENGTHS, (0, whole)))


def _why_alone(history: History, own: Prediction) -> str:
    """Why Auto's forecast stands as it is; empty if it is blended."""
    if not _share(history):
        return f"it adds nothing on {LENGTHS[0]} values or fewer"
    if own.is_mean:
        return "Auto has a method of its own for a series that is often zero"
    if not np.ptp(own.quantiles, axis=1).any():
        return "the history leaves no doubt"
    return "it cannot look so far ahead" if refusal(Chronos2(), history) else ""


def _views(history: History, own: Prediction) -> list[_View]:
    """Chronos-2 sees no dates, so it reads the series less Auto's holiday effects. It also follows a slow movement
    too timidly, so it reads the series a second time, less the slow seasons or the drift too."""
    length, values = len(history.values), history.values
    holidays = np.nan_to_num(own.parts.get(HOLIDAYS, np.zeros(length + history.horizon)))
    removals = [holidays]
    if not _is_frequent(history):
        cycle = min(round(history.timeline.cycles.get("year", 1)), length // 2)
        drift = (values[-cycle:].mean() - values[:cycle].mean()) / (length - cycle)
        removals.append(holidays + drift * np.arange(len(holidays)))
    elif slow := [own.parts[name] for name in SLOW_SEASONS if name in own.parts]:
        removals.append(holidays + np.sum(slow, axis=0))
    # Auto's parts are NaN before the stretch that it models.
    return [
        _View(
            latest(replace(history, values=values - part[:length], events=Events()), np.isfinite(part[:length]).sum()),
            part[length:],
        )
        for part in removals
    ]


def _blend(history: History, own: Outcome, answers: Sequence[tuple[_View, Outcome]], request: Request) -> Outcome:
    """The quantiles are averaged level by level. The parts and fitted values are Auto's, with one more part ahead."""
    if isinstance(own, str):
        return own
    own = own if request.detail else replace(own, parts={})
    if not answers:
        return replace(own, description=f"Chronos-2 is left out: {_why_alone(history, own)}. {own.description}")
    grids, notes = [], list(own.notes)
    for view, answer in answers:
        if isinstance(answer, str):
            return answer
        grids.append(answer.quantiles + view.removed[:, None])
        notes += answer.notes
    share, other = _share(history), np.mean(grids, axis=0)
    if _is_frequent(history):
        other = other[:, [MEDIAN]] + WIDENING_IF_FREQUENT * (other - other[:, [MEDIAN]])
    quantiles = own.quantiles + share * (other - own.quantiles)
    correction = quantiles[:, MEDIAN] - own.point
    return replace(
        own,
        point=quantiles[:, MEDIAN],
        quantiles=quantiles,
        description=f"Chronos-2 makes {percent(share)} of the forecast, and Auto the rest. Auto: {own.description}",
        notes=tuple(dict.fromkeys(notes)),
        parts={**own.parts, CORRECTION: np.pad(correction, (len(history.values), 0))} if own.parts else {},
        paths=None if own.paths is None else own.paths + correction,
    )
