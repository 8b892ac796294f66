"""Tuning within a time budget, nested inside each fit."""

import math
import time
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from ...errors import LagwiseError
from ...wording import counted, listed, percent
from ..contract import Model, Outcome, Panel, Request
from ..history import History
from .members import Combined, Member, for_member, member
from .space import search_space

INNER_FOLDS = 3
MOST_SERIES = 20
"""A model that pools series is tuned on this many of them."""
LEAST_GAIN = 0.01
"""Settings must beat the best so far by this share, since a smaller gain on three folds is noise."""


class Tuned(Combined):
    """Tries other settings of a model on the end of its training data, and forecasts with the best.

    The search is a seeded local random search on squared error. It runs inside each fold, on that fold's history
    alone, so the test score carries no selection bias (Varma and Simon 2006).
    """

    name = "tuned"
    title = "Tuned"

    model: Member = Field(default_factory=lambda: member("boosting"))
    settings: tuple[str, ...] | None = None
    """The settings to vary; None for all that can be, except those that the user has set."""
    seconds: int = Field(
        default=10, ge=1, le=3_600, title="Time budget, seconds", description="For each fold of each series."
    )
    trials: int = Field(
        default=12, ge=2, le=200, title="Most trials", description="If they end in time, the result is repeatable."
    )

    @model_validator(mode="after")
    def _settings_exist(self) -> Self:
        if unknown := [name for name in self.settings or () if name not in search_space(self.model)]:
            raise ValueError(f"{self.model.title} has no setting '{unknown[0]}' that can be tuned")
        return self

    @property
    def inside(self) -> tuple[Model, ...]:
        return (self.model,)

    @property
    def search_seconds(self) -> float:
        return self.seconds + super().search_seconds

    @property
    def varied(self) -> list[str]:
        return list(self.settings or (name for name in search_space(self.model) if name not in self.model.changed()))

    def check(self, history: History) -> None:
        if not self.varied:
            raise LagwiseError(f"{self.model.title} has no setting left to tune. Choose another model to tune.")
        super().check(history)

    def predict(self, panel: Panel, request: Request) -> list[Outcome]:
        groups = [panel] if self.pools_series else [[history] for history in panel]
        return [outcome for group in groups for outcome in self._tune_and_predict(group, request)]

    def _tune_and_predict(self, panel: Panel, request: Request) -> list[Outcome]:
        if not self.varied:
            return super().predict(panel, request)
        sample = panel[:: math.ceil(len(panel) / MOST_SERIES)]
        best, losses, notes = self._search(sample, Request(request.features, request.seed))
        chosen = [f"{name}={getattr(best, name)}" for name in self.varied if best.get(name) != self.model.get(name)]
        told = f"Tried {counted(len(losses), 'setting')} and " + (
            f"chose {listed(chosen, 20)}." if chosen else "kept the starting one."
        )
        if chosen and math.isfinite(losses[self.model]):
            told += f" That cut the error inside the training data by {percent(1 - losses[best] / losses[self.model])}."
        errors = pd.Series(losses.values(), dtype=float).replace(math.inf, np.nan)
        trials = pd.DataFrame({"Trial": errors.index + 1, "Scaled error": errors, "Lowest so far": errors.cummin()})
        tables = {"Tuning trials": trials} if request.detail and losses else {}
        return [
            outcome
            if isinstance(outcome, str)
            else replace(
                outcome,
                description=f"{told if losses else 'Not tuned.'} {outcome.description}",
                notes=(*notes, *outcome.notes),
                tables={**outcome.tables, **tables},
            )
            for outcome in best.predict(for_member(panel, best), request)
        ]

    def _search(self, panel: Panel, request: Request) -> tuple[Model, dict[Model, float], list[str]]:
        """The best model found, the loss of each one tried, and any notes."""
        horizon = min(min(history.horizon for history in panel), max(len(history.values) for history in panel) // 4)
        least = max(self.model.abilities.shortest, max(len(history.values) for history in panel) // 2)
        backs = [horizon * count for count in range(INNER_FOLDS, 0, -1) if horizon]
        folds = [(back, [history for history in panel if len(history.values) - back >= least]) for back in backs]
        folds = [(back, histories) for back, histories in folds if histories]
        if not folds:
            return self.model, {}, ["The history is too short to tune on, so the starting settings were used."]

        space, varied, random = search_space(self.model), self.varied, np.random.default_rng(request.seed)
        deadline = time.monotonic() + self.seconds
        best, losses = self.model, dict[Model, float]()
        candidate = best
        # Repeats and refused combinations use up draws, so that a small space ends early.
        for _ in range(20 * self.trials):
            if candidate not in losses:
                try:
                    losses[candidate] = _loss(candidate, folds, horizon, request, deadline)
                except TimeoutError:
                    late = f"The budget of {self.seconds:g} seconds ran out, so another run may choose other settings."
                    return best, losses, [late]
                if losses[candidate] < (1 - LEAST_GAIN) * losses[best]:
                    best = candidate
                if len(losses) == self.trials:
                    break
            names = random.choice(varied, min(len(varied), int(random.integers(1, 3))), replace=False).tolist()
            try:
                candidate = best.replace(**{name: space[name](best.get(name), random) for name in names})
            except LagwiseError:
                continue
        return best, losses, []


def _loss(
    model: Model, folds: list[tuple[int, list[History]]], horizon: int, request: Request, deadline: float
) -> float:
    """The root mean squared error over inner folds, each series scaled by its spread. Infinite if a fit fails."""
    memos: dict[str, dict[str, object]] = {}
    errors = []
    for back, panel in folds:
        if time.monotonic() > deadline:
            raise TimeoutError
        earlier = [_earlier(history, back, horizon, memos.setdefault(history.name, {})) for history in panel]
        for history, outcome in zip(panel, model.predict(earlier, request), strict=True):
            if isinstance(outcome, str) or not np.isfinite(outcome.point).all():
                return math.inf
            test = slice(len(history.values) - back, len(history.values) - back + horizon)
            errors.append(
                ((history.values[test] - outcome.point) / (history.values.std() or 1))[history.observed[test]]
            )
    pooled = np.concatenate(errors)
    return float(np.sqrt(np.mean(pooled**2))) if len(pooled) else math.inf


def _earlier(history: History, back: int, horizon: int, memo: dict[str, object]) -> History:
    stop = len(history.values) - back
    return replace(
        history,
        times=history.times[:stop],
        values=history.values[:stop],
        observed=history.observed[:stop],
        future=history.times[stop : stop + horizon],
        past=None if history.past is None else history.past.iloc[:stop],
        known=None if history.known is None else history.known.iloc[: stop + horizon],
        memo=memo,
    )
