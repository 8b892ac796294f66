"""A forecast for the series that a run has lost."""

from dataclasses import replace

from ..dataset import Dataset
from ..evaluation.backtest import FALLBACK, backtest_work
from ..evaluation.plan import Plan
from ..evaluation.run import Run
from ..preparation.settings import Preparation
from ..running.executor import InProcess


def with_fallbacks(run: Run, data: Dataset, plan: Plan) -> Run:
    """A run from one origin, with a labelled fallback for each series that hung, crashed or could not be prepared.

    If no series has a forecast, the fault lies in the settings and not in a series, so the failures stand.
    """
    if run.failures.empty or run.forecasts.empty:
        return run
    reasons = dict(zip(run.failures["series"], run.failures["failure"], strict=True))
    simple = plan.replace(model="seasonal_naive", preparation=Preparation())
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
