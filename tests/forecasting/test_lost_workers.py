"""A worker that really hangs or dies on one series of a panel."""

import os
import time
from dataclasses import replace

import numpy as np
import pytest

import core
from core.evaluation.backtest import FALLBACK, backtest
from core.forecasting.forecast import forecast_work
from core.inputs import resolve
from core.running.cache import RESULTS
from core.running.pool import Pool
from tests.support import dataset, dated, seasonal


def treacherous(data, settings):
    """The real backtest, unless a series' name says otherwise."""
    if "dies" in data.names:
        os._exit(9)
    if "hangs" in data.names:
        time.sleep(300)
    return backtest(data, settings)


@pytest.mark.parametrize(("fault", "message"), [("dies", "worker process stopped"), ("hangs", "stopped after 6 s")])
def test_the_rest_of_the_panel_is_intact_and_the_lost_series_gets_a_labelled_fallback(fault, message, monkeypatch):
    monkeypatch.setenv("LAGWISE_TASK_SECONDS", "6" if fault == "hangs" else "300")
    panel = dataset({name: dated(seasonal(48, seed=seed)) for seed, name in enumerate(["a", fault, "b"])})
    work = forecast_work(*resolve(panel, core.Recipe().set("forecasting.model", "drift")))
    with Pool(1) as pool:
        result = pool.run(replace(work, tasks=[replace(task, function=treacherous) for task in work.tasks]))
    RESULTS.clear()
    for name, model in (("a", "drift"), (fault, "seasonal_naive"), ("b", "drift")):
        np.testing.assert_allclose(result.one(name).point, core.forecast(panel.select(name), model=model)["forecast"])
    [note] = result.notes
    assert note.startswith(f"For {fault}: {FALLBACK}")
    assert message in note
