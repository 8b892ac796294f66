"""Whatever the series, each result is either computed or refused with a reason."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import core
from core.charts import seasons, series, shape
from core.diagnostics import readings
from core.diagnostics.bench import shortest_chain, stage
from core.diagnostics.bench_steps import STEPS
from core.diagnostics.decompose import decompose
from core.diagnostics.giveaways import giveaways
from core.diagnostics.orders import suggest_orders
from core.diagnostics.places import by_place, calendar_units
from core.diagnostics.relations import relate
from core.diagnostics.settings import Decomposing
from tests.support import dataset


def odd_series(rng):
    length = int(rng.choice([2, 3, 5, 8, 12, 16, 25, 60, 200]))
    steps, noise = np.arange(length), rng.normal(size=length)
    shapes = [noise, noise.cumsum(), 0 * steps, steps, steps**2, steps % 4, steps > length / 2, steps == length // 2]
    shapes += [rng.poisson(0.3, length), np.exp(4 * noise), (-1) ** steps, 5 + np.sin(steps) + 0.1 * noise]
    values = shapes[rng.integers(len(shapes))] * rng.choice([1, -1, 1e-9, 1e12]) + rng.choice([0, 0, 1, 1e12])
    values[1:-1][rng.random(length - 2) < rng.choice([0, 0, 0.2])] = np.nan
    step = rng.choice(["s", "10min", "h", "12h", "D", "B", "W", "2W", "ME", "QS", "YS"])
    return pd.Series(values, pd.date_range("1990-01-01", periods=length, freq=step), name="y")


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(30))
def test_nothing_crashes_or_says_nan(seed):
    rng = np.random.default_rng(seed)
    values = odd_series(rng)
    data = core.prepare(dataset(values, other=rng.choice([0, 1]) * rng.normal(size=len(values))))
    explored = core.explore(data, periods=[None, None, (4,), (2, 6.5)][rng.integers(4)])
    subject = explored.subject
    assert explored.findings
    assert not {"nan", "undefined", "inf"} & set(str(explored).replace(".", " ").split())
    assert np.isfinite(explored.decomposition.drop(columns="time").to_numpy(float)).all()
    assert np.isfinite(core.smooth(data)["smooth"]).all()
    for settings in (Decomposing(robust=True), Decomposing(method="classical", form="multiplicative")):
        split = decompose(subject, settings)
        assert series.decomposition_chart(split).data
        suggest_orders(split)
    shortest_chain(subject)
    giveaways(data)
    for period in subject.periods:
        assert readings.of_groups(subject, by_place(subject, period))
        assert seasons.seasonal_chart(subject, period).data + seasons.subseries_chart(subject, period).data
    assert all(seasons.boxes_chart(subject, unit).data for unit in calendar_units(subject))
    assert shape.distribution_chart(subject).data
    with suppress(core.LagwiseError):
        assert np.abs(relate(data, subject, "other").correlations).max() <= 1 + 1e-9
    for kind in STEPS:
        with suppress(core.LagwiseError):
            assert np.isfinite(stage(subject, (kind(),)).values).all()
