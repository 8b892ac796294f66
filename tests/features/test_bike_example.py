"""The worked example of docs/bike-example.md, against an independent least-squares fit."""

import numpy as np
import pandas as pd
import pytest

import core
from tests.support import dated

SIGNATURE = [
    {"kind": "calendar", "parts": ["index"]},
    {"kind": "calendar", "parts": ["month", "day_of_week"], "encoding": "one_hot"},
]
RECIPE = core.Recipe.parse(
    {
        "features": {"features": SIGNATURE},
        "validation": {"scheme": "holdout", "test_from": "2012-07-01"},
        "floor_at_zero": False,
    }
)


def least_squares(rentals, times):
    import statsmodels.formula.api as smf

    def signature(dates):
        days = (dates - rentals.index[0]).days
        return pd.DataFrame({"days": days, "month": dates.month, "weekday": dates.dayofweek})

    fit = smf.ols("y ~ days + C(month) + C(weekday)", signature(rentals.index).assign(y=rentals.to_numpy())).fit()
    return fit.predict(signature(times)).to_numpy()


def test_the_holdout_and_its_errors_match_an_independent_fit():
    data = core.sample("bikes")
    train, test = data.series()[:"2012-06-30"], data.series()["2012-07-01":]
    comparison = core.compare(data, models=["linear"], recipe=RECIPE)
    expected = least_squares(train, test.index)
    np.testing.assert_allclose(comparison.runs["linear"].forecasts["forecast"], expected)
    error, row = test - expected, comparison.leaderboard.iloc[0]
    scores = [error.mean(), (error**2).mean() ** 0.5, error.abs().mean()]
    scores += [100 * (error / test).abs().mean(), 100 * (error / test).mean()]
    assert row[["me", "rmse", "mae", "mape", "mpe"]].tolist() == pytest.approx(scores)


def test_the_forecast_of_180_days_matches_an_independent_fit_inside_nested_bands():
    data = core.sample("bikes")
    table = core.forecast(data, 180, "linear", recipe=RECIPE)
    times = pd.date_range("2013-01-01", periods=180)
    assert table["time"].tolist() == times.tolist()
    np.testing.assert_allclose(table["forecast"], least_squares(data.series(), times))
    assert (np.diff(table[["lo_95", "lo_80", "forecast", "hi_80", "hi_95"]]) > 0).all()


def test_periodic_splines_with_a_working_day_interaction_beat_integer_hours():
    times = pd.date_range("2024-01-01", periods=24 * 70, freq="h")

    def peak(hour, width):
        return np.exp(-(((times.hour.to_numpy() - hour) / width) ** 2))

    usual = 10 + np.where(times.dayofweek < 5, 400 * peak(8, 1.5) + 450 * peak(17.5, 2), 350 * peak(14, 4))
    rentals = dated(np.random.default_rng(0).poisson(usual), "h", times[0])

    def miss(*features):
        recipe = core.Recipe.parse({"features": {"features": features}})
        return core.compare(rentals, models=["linear"], recipe=recipe).leaderboard["mae"].iloc[0]

    integers = {"kind": "calendar", "parts": ["hour", "working_day"], "encoding": "integer"}
    splines = {**integers, "encoding": "periodic_spline"}
    crossed = miss(splines, {"kind": "interaction", "encoding": "periodic_spline"})
    assert 2 * crossed < miss(splines) < miss(integers)
