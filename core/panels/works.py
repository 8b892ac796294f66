"""Several pieces of work as one, and a forecast for the series that a run has lost."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from ..dataset import Dataset
from ..evaluation.backtest import FALLBACK, backtest_work
from ..evaluation.plan import Plan
from ..evaluation.run import Run
from ..models.classical.baselines import SeasonalNaive
from ..preparation.settings import Preparation
from ..running.executor import InProcess
from ..running.tasks import Tables, Work

K = TypeVar("K")
T = TypeVar("T")


def together(works: Mapping[K, Work[T]]) -> Work[dict[K, T]]:
    """All the answers by their keys, under one progress bar and one Cancel."""

    def combine(results: Sequence[Tables]) -> dict[K, T]:
        queue = iter(results)
        return {key: work.combine([next(queue) for _ in work.tasks]) for key, work in works.items()}

    return Work([task for work in works.values() for task in work.tasks], combine)


def with_fallbacks(run: Run, data: Dataset, plan: Plan) -> Run:
    """A run from one origin, with a labelled fallback for each series that hung, crashed or could not be prepared.

    If no series has a forecast, the fault lies in the settings and not in a series, so the failures stand.
    """
    if run.failures.empty or run.forecasts.empty:
        return run
    reasons = dict(zip(run.failures["series"], run.failures["failure"], strict=True))
    simple = plan.replace(model=SeasonalNaive(), preparation=Preparation())
    spare = InProcess().run(backtest_work(data.select(list(reasons)), simple))
    notes = [[f"{FALLBACK} {reasons[name]}"] for name in spare.fits["series"]]
    spare = replace(spare, fits=spare.fits.assign(notes=notes))
    return Run.joined([replace(run, fits=run.successes), spare]) if len(spare.forecasts) else run


def fallbacks(run: Run) -> dict[str, str]:
    """Why the model failed, for each series that has a fallback instead."""
    return {
        name: note.removeprefix(FALLBACK).strip()
        for name, notes in zip(run.fits["series"], run.fits["notes"], strict=True)
        for note in notes
        if note.startswith(FALLBACK)
    }
