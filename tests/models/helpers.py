"""Ways to run one model, on a bare history or through the backtest."""

import numpy as np
import pandas as pd

from core.evaluation.backtest import backtest_work
from core.evaluation.plan import Fold, Plan
from core.inputs import resolve
from core.models.contract import Request
from core.models.history import History
from core.models.prediction import MEDIAN, student_quantiles
from core.models.registry import MODELS
from core.running.cache import GUARD, RESULTS
from core.running.executor import InProcess
from core.timeline import infer_timeline


def history(values, horizon=12, freq="MS", periods=(), start="1950-01-01", known=None, past=None, **more):
    """A history with the given periods; `None` has them found."""
    times = pd.date_range(start, periods=len(values) + horizon, freq=freq)
    return History(
        name="y",
        times=times[: len(values)],
        values=np.asarray(values, float),
        observed=more.pop("observed", np.ones(len(values), bool)),
        future=times[len(values) :],
        timeline=infer_timeline(times[:400]),
        known=None if known is None else pd.DataFrame(known),
        past=None if past is None else pd.DataFrame(past),
        given_periods=periods,
        **more,
    )


def fit(name, past, detail=False, **settings):
    model = MODELS[name](**settings)
    model.check(past)
    return model.fit(past, Request(detail=detail))


def backtest(model, data, horizon=6, backs=(0,), recipe=None, **more):
    """A fresh run, never one from the cache."""
    with GUARD:
        RESULTS.clear()
    data, recipe = resolve(data, recipe)
    plan = Plan.of(recipe, MODELS.parse(model), [Fold(back=back) for back in backs], horizon, **more)
    return InProcess().run(backtest_work(data, plan))


def spread(prediction, freedom):
    """The scale of a prediction's Student-t bands."""
    unit = student_quantiles(np.zeros(1), 1.0, freedom)[0, -3]
    return (prediction.quantiles[:, -3] - prediction.quantiles[:, MEDIAN]) / unit


def noise(length, seed=0):
    return np.random.default_rng(seed).standard_normal(length)
