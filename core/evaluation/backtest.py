"""The one backtest routine. The final forecast is the same routine with the origin at the end."""

import time
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from ..dataset import Dataset
from ..errors import LagwiseError, reason
from ..models.batched import Batched
from ..models.contract import Outcome, Request
from ..models.prediction import PROBABILITIES, Prediction
from ..models.registry import MODELS
from ..running.executor import CANCELLED, InProcess
from ..running.tasks import Tables, Task, Work
from .cutting import Cut, Cutter, cutters
from .plan import Plan
from .run import Recorder, Run

BATCH_ROWS = 20_000
BATCH_SERIES = (6, 50)
"""The least and the most. Between them a panel makes about `BATCHES` tasks, enough to share among the workers."""
BATCHES = 16
FOLD_ROWS = 2_000_000
"""The rows, over all folds, that a model may take in one batch."""


@dataclass(frozen=True, eq=False)
class _Backtest(Task):
    searching: float = 0
    """The time that the user allowed for tuning or training, which must not count as a hang."""

    @property
    def seconds(self) -> float:
        return super().seconds + self.searching


def backtest_work(data: Dataset, plan: Plan) -> Work[Run]:
    """The tasks, one for each batch of series, that run `plan` on arranged data."""
    names, model = data.names, plan.model
    if plan.fallback:
        # The fallback is for the odd series. It must not stand in for a model that cannot run at all.
        model.check_installed()
    searching = 2 * len(plan.folds) * model.search_seconds
    size = min(int(np.clip(len(names) // BATCHES, *BATCH_SERIES)), max(1, BATCH_ROWS // data.length))
    size = len(names) if model.pools_series else 1 if searching else size
    batches = [names[start : start + size] for start in range(0, len(names), size)]
    tasks = [_Backtest(backtest, data.select(batch), plan, not model.pools_series, searching) for batch in batches]

    def gather(results: Sequence[Tables]) -> Run:
        if plan.fallback:
            results = [_rescued(result, task.data, plan) for result, task in zip(results, tasks, strict=True)]
        return Run.gather(results, batches, len(plan.folds))

    return Work(tasks, gather)


def _rescued(result: Tables, data: Dataset, plan: Plan) -> Tables:
    """The result, with the fallback for the series whose worker hung or died, and so could make none itself."""
    if pieces := result.get("pieces"):
        lost = {name: _rescued(piece, data.select(name), plan) for name, piece in pieces.items() if "error" in piece}
        return {"pieces": pieces | lost}
    if "error" not in result or result == CANCELLED:
        return result
    task = Task(backtest, data, plan.replace(model="seasonal_naive"))
    simple: Tables = InProcess().run(Work([task], itemgetter(0)))
    if "error" in simple:
        return result
    return simple | {
        "fits": [fit | {"notes": [f"{FALLBACK} {result['error']}", *fit["notes"]]} for fit in simple["fits"]]
    }


def backtest(data: Dataset, settings: str) -> Tables:
    """At each origin: cut the history, fit everything on it alone, forecast, and return to the user's units."""
    plan = Plan.parse(settings)
    series = cutters(data, plan)
    recorder = Recorder(data.timeline, plan.horizon)
    together = max(1, FOLD_ROWS // len(data.frame)) if isinstance(plan.model, Batched) else 1
    for first in range(0, len(plan.folds), together):
        started = time.perf_counter()
        numbers = range(first, min(first + together, len(plan.folds)))
        folds = {number: cuts for number in numbers if (cuts := _cut(series, plan, number, recorder))}
        if not folds:
            continue
        detailed = len(plan.folds) - 1 if plan.detail else None
        # Undoing differences sums the model's own paths, which come with its details.
        summed = bool(plan.preparation.differences or plan.preparation.seasonal_difference)
        requests = [Request(plan.features, detail=summed or number == detailed) for number in folds]
        answers = _predict(list(folds.values()), plan, requests)
        seconds = (time.perf_counter() - started) / sum(map(len, answers))
        for (number, cuts), outcomes in zip(folds.items(), answers, strict=True):
            for cut, outcome in zip(cuts, outcomes, strict=True):
                if isinstance(outcome, str):
                    recorder.failure(cut.history.name, number, outcome)
                    continue
                # Only a final forecast is taken apart. A test's parts and paths would just crowd the cache.
                kept = (
                    replace(outcome, parts={}, paths=None)
                    if plan.folds[number].back and number == detailed
                    else outcome
                )
                recorder.success(cut, number, kept, seconds, number == detailed)
    return recorder.tables()


def _cut(series: list[Cutter], plan: Plan, number: int, recorder: Recorder) -> list[Cut]:
    cuts = []
    for cutter in series:
        try:
            if (cut := cutter.cut(plan.folds[number], plan)) is not None:
                cuts.append(cut)
        except Exception as error:
            recorder.failure(cutter.name, number, reason(error))
    return cuts


def _predict(folds: list[list[Cut]], plan: Plan, requests: list[Request]) -> list[list[Outcome]]:
    """The outcomes of one fold, or of several if the model takes them in one batch."""
    model, panels = plan.model, [[cut.history for cut in cuts] for cuts in folds]
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        try:
            if isinstance(model, Batched):
                raw = model.predict_folds(panels, requests)
            else:
                raw = [model.predict(panels[0], requests[0])]
        except Exception as error:
            raw = [[reason(error)] * len(cuts) for cuts in folds]
        return [
            [_settled(cut, outcome, plan, request) for cut, outcome in zip(cuts, outcomes, strict=True)]
            for cuts, outcomes, request in zip(folds, raw, requests, strict=True)
        ]


def _settled(cut: Cut, outcome: Outcome, plan: Plan, request: Request) -> Outcome:
    """The finished outcome; for a failure, the fallback if the plan has one."""
    outcome = _finish(cut, outcome, plan)
    if not (plan.fallback and isinstance(outcome, str)):
        return outcome
    fallback = MODELS.parse("seasonal_naive").fit(cut.history, request)
    return _finish(cut, replace(fallback, notes=(f"{FALLBACK} {outcome}",)), plan)


FALLBACK = "Fallback: this is the seasonal naive forecast, because the model failed."


def _finish(cut: Cut, outcome: Outcome, plan: Plan) -> Outcome:
    """A model's outcome in the user's units: checked, ordered and floored."""
    if isinstance(outcome, str):
        return outcome
    try:
        prediction = cut.restore(outcome)
        _check(prediction, len(cut.future))
    except Exception as error:
        return reason(error)
    prediction = replace(prediction, quantiles=np.sort(prediction.quantiles), notes=(*cut.notes, *prediction.notes))
    return _floored(prediction) if plan.floor_at_zero and np.nanmin(cut.raw) >= 0 else prediction


def _check(prediction: Prediction, horizon: int) -> None:
    if prediction.point.shape != (horizon,) or prediction.quantiles.shape != (horizon, len(PROBABILITIES)):
        raise ValueError("the model returned the wrong number of steps")
    if not (np.isfinite(prediction.point).all() and np.isfinite(prediction.quantiles).all()):
        raise LagwiseError("The fit gave no finite forecast. Choose a simpler model or a shorter horizon.")


FLOORED = "The history has no negative value, so the forecast and its bands stop at zero."


def _floored(prediction: Prediction) -> Prediction:
    if prediction.quantiles.min() >= 0 and prediction.point.min() >= 0:
        return prediction
    point, parts = np.maximum(prediction.point, 0), dict(prediction.parts)
    if parts and (lift := point - prediction.point).any():
        parts["Floor at zero"] = np.concatenate([np.zeros(len(next(iter(parts.values()))) - len(point)), lift])
    # The outermost quantiles are rarely drawn, so the note speaks only of the 95% band and those inside it.
    visible = prediction.quantiles[:, PROBABILITIES >= 0.025].min() < 0
    notes = (*prediction.notes, FLOORED) if visible else prediction.notes
    offsets = prediction.quantiles - prediction.point[:, None]
    even = bool(np.abs(offsets + offsets[:, ::-1]).max() <= 1e-6 * np.abs(offsets).max())
    quantiles = np.maximum(prediction.quantiles, 0)
    return replace(prediction, point=point, quantiles=quantiles, cut_evenly=even, parts=parts, notes=notes)
