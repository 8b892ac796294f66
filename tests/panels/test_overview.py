"""The overview, and local against global."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.regression.linear_model import OLS

import core
from core.panels.contest import contest
from core.panels.overview import overview
from tests.panels.support import panel, sales


def test_each_column_tells_the_series_that_it_should():
    rng, steps = np.random.default_rng(0), np.arange(72)
    series = {
        "Growing": 100 * 1.2 ** (steps / 12),
        "Seasonal": 100 + 30 * np.sin(steps * np.pi / 6) + rng.normal(size=72),
        "Noise": 100 + rng.normal(size=72),
        "Sparse": 5.0 * (steps % 3 == 2),
        "Flat": np.full(72, 7.0),
        "Young": np.array([1.0, 2, 6]),
    }
    table = overview(panel(series)).table
    assert table.at["Growing", "growth"] == pytest.approx(0.2)
    assert table.at["Growing", "size"] == pytest.approx(series["Growing"][-12:].mean())
    assert table.at["Seasonal", "seasonal_strength"] > 0.95 > 0.5 > table.at["Noise", "seasonal_strength"]
    assert table.at["Seasonal", "forecastability"] > 0.9 > 0.2 > table.at["Noise", "forecastability"]
    assert list(table.index[table["intermittent"]]) == ["Sparse"]
    assert table.at["Sparse", "zeros"] == pytest.approx(2 / 3)
    assert np.isnan(table.at["Young", "growth"])
    assert table.at["Young", "size"] == 3
    assert np.isfinite(table[["x", "y"]]).all(axis=None)


def test_forecastability_is_the_adjusted_r_squared_so_a_season_of_one_peak_scores_high():
    peaked = np.random.default_rng(0).normal(100, 2, 72) + 50 * (np.arange(72) % 12 == 11)
    gappy = np.where(np.arange(72) == 30, np.nan, sales(1, 72))
    table = overview(panel({"Peaked": peaked, "Gappy": gappy})).table
    for name, values in (("Peaked", pd.Series(peaked)), ("Gappy", pd.Series(gappy))):
        fit = OLS(values, values.shift([1, 12, 13]).assign(one=1), missing="drop").fit()
        assert table.at[name, "forecastability"] == pytest.approx(fit.rsquared_adj)
    assert table.at["Peaked", "forecastability"] > 0.9


def test_the_leaderboard_is_overall_by_size_and_by_series_and_lists_the_worst_miss():
    series = {f"S{seed}": sales(seed) for seed in range(5)}
    series["S2"][-2] *= 3
    choices = {"many": {"contest": {"local": ["naive"], "shared": ["linear"]}}, "validation": {"folds": 1}}
    data = panel(series)
    result = contest(data, 6, recipe=core.Recipe.parse(choices))
    values = np.array(list(series.values()))
    scale = np.abs(values[:, 12:-6] - values[:, :-18]).mean(axis=1)
    mase = np.abs(values[:, -6:] - values[:, [-7]]).mean(axis=1) / scale
    board = result.leaderboard.set_index("model")
    np.testing.assert_allclose(result.by_series["naive"], mase)
    assert board.at["naive", "mase"] == pytest.approx(mase.mean())
    assert board.at["naive", "weighted"] == pytest.approx(np.average(mase, weights=values.mean(axis=1)))
    assert board["shared"].to_dict() == {"linear(pooled=True)": True, "naive": False}
    assert board["wins"].sum() == 5
    worst = result.worst_misses("linear(pooled=True)").iloc[0]
    assert (worst["series"], worst["time"]) == ("S2", data.series().index[-2])
    assert "global" in result.verdict
