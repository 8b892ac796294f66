import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from core.dataset import Dataset
from core.errors import LagwiseError
from core.forecasting.forecast import outlook, steps_until
from core.forecasting.headline import headline
from core.forecasting.measures import measure_for
from core.forecasting.settings import Adjustment, Totals
from core.forecasting.totals import chance_above, gathered, over_horizon
from core.inputs import resolve
from core.recipe import Recipe
from tests.support import dataset, dated


def sales(length=775, freq="D", start="2022-01-01", seed=0):
    return dated(np.random.default_rng(seed).normal(100, 10, length), freq, start, "sales")


def test_the_period_under_way_is_actuals_to_date_plus_forecast():
    series = sales()  # to 14 February 2024
    result = outlook(series, 50, "mean")
    february, march, april = result.totals(by="month").itertuples()
    assert february.to_date == pytest.approx(series["2024-02"].sum())
    assert february.forecast == pytest.approx(series["2024-02"].sum() + 15 * series.mean())
    assert march.forecast == pytest.approx(31 * series.mean())
    assert march.last_year == pytest.approx(series["2023-03"].sum())
    assert (march.note, april.note) == ("", "Only 4 of 30 days")
    assert april.last_year == pytest.approx(series["2023-04-01":"2023-04-04"].sum())


@given(st.integers(1, 120), st.sampled_from(["week", "month", "quarter"]), st.sampled_from(["sum", "mean", "last"]))
def test_periods_agree_with_pandas(horizon, by, measure):
    series = sales(400)
    result = outlook(series, horizon, "drift")
    whole = pd.concat([series, result.table.set_index("time")["forecast"]])
    expected = whole.groupby(whole.index.to_period(by[0].upper())).agg(measure)
    table = result.totals(by=by, measure=measure)
    np.testing.assert_allclose(table["forecast"], expected.iloc[-len(table) :])
    assert (table["lo_95"] <= table["lo_80"]).all() and (table["lo_80"] <= table["forecast"]).all()


def test_a_quarters_band_comes_from_paths_and_is_not_the_sum_of_the_bounds():
    series = sales(730)  # to the end of 2023
    result = outlook(series, 91, "mean")
    [quarter] = result.totals(by="quarter").itertuples()
    exact = 2 * norm.ppf(0.9) * series.std() * np.sqrt(91 + 91**2 / 730)
    assert quarter.hi_80 - quarter.lo_80 == pytest.approx(exact, rel=0.15)
    assert quarter.hi_80 - quarter.lo_80 < 0.2 * (result.table["hi_80"] - result.table["lo_80"]).sum()


def test_fiscal_years_start_in_the_chosen_month():
    series = sales(40, "MS", "2021-01-01")  # to April 2024
    table = outlook(series, 14, "naive", recipe=Recipe().set("preparation.fiscal_start", 7)).totals(by="year")
    assert list(table["period"]) == ["FY2024", "FY2025"]
    assert table["to_date"][0] == pytest.approx(series["2023-07":].sum())
    assert table["last_year"][0] == pytest.approx(series["2022-07":"2023-06"].sum())
    assert np.isnan(table["last_year"][1])


def test_a_gap_in_the_period_under_way_is_filled_and_said():
    series = dated(np.full(45, 10.0), "D", "2024-01-01", "sales")
    series["2024-02-05"] = np.nan
    [february] = outlook(series, 15, "mean").totals(by="month").itertuples()
    assert (february.forecast, february.note) == (pytest.approx(290), "1 missing value filled in")


def test_the_day_on_which_clocks_change_has_its_own_number_of_hours():
    times = pd.date_range("2024-03-01", "2024-03-29 23:00", freq="h", tz="Europe/Berlin")
    table = outlook(pd.Series(1.0, times, name="calls"), 71, "mean").totals(by="day")
    assert list(table["forecast"].round(6)) == [24, 23, 24]


def test_a_series_that_starts_late_in_a_panel_has_its_own_actuals():
    early = sales(45, start="2024-01-01")
    table = outlook(dataset({"a": early, "b": early.iloc[-6:]}), 15, "mean").totals(by="month", measure="sum")
    np.testing.assert_allclose(table["to_date"], [early["2024-02"].sum(), early.iloc[-6:].sum()])


def test_the_chance_of_passing_a_bound_is_the_share_beyond_it():
    result = outlook(sales(730), 31, "mean")
    high = result.totals(by="month")["hi_80"][0]
    assert result.totals(by="month", threshold=high)["chance"][0] == pytest.approx(0.1, abs=0.002)
    whole, any_step = chance_above(result.one(), "sum", 125)
    assert whole == 1
    assert any_step == pytest.approx(1 - norm.cdf(125, result.one().point[0], sales(730).std()) ** 31, abs=0.04)


def test_a_period_shorter_than_the_step_is_refused():
    with pytest.raises(LagwiseError, match="quarter or year"):
        outlook(sales(40, "MS"), 3, "naive").totals(by="week")


@pytest.mark.parametrize(
    ("name", "values", "measure"),
    [
        ("Weekly_Sales", [10.5, 12.5, 9.5], "sum"),
        ("sales price", [10, 12, 9], "mean"),
        ("Temp (°C)", [10, 12, 9], "mean"),
        ("Load (MW)", [10, 12, 9], "mean"),
        ("Inzidenz", [10, 14, 9, 12], "mean"),
        ("Energy (MWh)", [10.5, 12, 9], "sum"),
        ("y", [10, 14, 9, 12], "sum"),
        ("y", [1.01, 1.02, 1.015], "mean"),
        ("y", [-3, 4, 2], "mean"),
        ("y", np.arange(30) ** 2, "last"),
    ],
)
def test_flows_are_totalled_and_levels_are_not(name, values, measure):
    assert measure_for(Dataset.from_series(dated(values, name=name)), Totals()) == measure


def test_the_headline_gives_the_total_its_range_and_the_change_on_last_year():
    series = dated([100] * 23 + [220], start="2022-01-01", name="sales")
    words = headline(outlook(series, 12, "naive"))
    assert words.startswith("Over the 12 months to Dec 2024, sales is expected to total 2,640, with an 80% range of ")
    assert words.endswith("That is 100% above the same span last year.")


@pytest.mark.parametrize(
    ("freq", "end", "steps"),
    [("D", "2022-03-11", 10), ("B", "2022-04-03", 5), ("MS", "2027-03-15", 3), ("h", "2022-01-04", 36)],
)
def test_an_end_date_becomes_a_number_of_steps(freq, end, steps):
    data = resolve(sales(60, freq))[0]
    assert steps_until(data, datetime.date.fromisoformat(end)) == steps
    with pytest.raises(LagwiseError, match="later end date"):
        steps_until(data, datetime.date(2022, 1, 1))


def test_a_month_of_weekly_data_is_compared_with_as_many_weeks_last_year():
    table = outlook(dated(np.full(140, 10.0), "W-FRI", "2010-02-05", "sales"), 40, "naive").totals(by="month")
    assert set(table["forecast"][1:-1]) == {40, 50}
    assert not table["change"].any()


def test_a_change_in_temperature_is_in_degrees_and_not_percent():
    result = outlook(dated([10] * 12 + [12] * 11 + [24], name="Temperature"), 12, "naive")
    assert headline(result).endswith("That is 11 above the same span last year.")
    assert result.totals()["change"].isna().all()


def test_a_floor_at_zero_does_not_push_up_the_range_of_a_total():
    random = np.random.default_rng(0)
    rain = (random.random((2_000, 28)) < 0.4) * random.exponential(5, (2_000, 28))
    result = outlook(dated(rain[:40].ravel(), "D", name="sales"), 28, "mean")
    total, low, high = over_horizon(result.one(), "sum", 80)
    assert (low + high) / 2 == pytest.approx(total, rel=0.05)
    assert high - low == pytest.approx(np.ptp(np.quantile(rain.sum(axis=1), [0.1, 0.9])), rel=0.2)


def test_the_range_of_a_skewed_total_stays_well_above_zero():
    counts = np.floor(np.exp(np.random.default_rng(0).normal(1, 1, 365)))
    assert over_horizon(outlook(dated(counts, "D"), 28).one(), "sum", 80)[1] > 30


@pytest.mark.parametrize("measure", ["sum", "mean", "last"])
@pytest.mark.parametrize(("how", "value"), [("floor", 2), ("amount", 10), ("cap", -1), ("percent", 50)])
def test_a_total_cut_at_zero_keeps_to_the_adjustments(how, value, measure):
    recipe = Recipe().set("forecasting.adjustments", [Adjustment(how=how, value=value, reason="a test")])
    one = outlook(dated(np.random.default_rng(0).poisson(2, 200), "D"), 28, "naive", recipe=recipe).one()
    _, low, high = over_horizon(one, measure, 95)
    lowest, highest = gathered(one.quantiles.T[[0, -1]], measure)
    assert one.cut_evenly and lowest - 1e-9 <= low <= high <= highest + 1e-9


def test_a_total_passes_a_number_at_least_as_often_as_one_step_does():
    one = outlook(dated(np.random.default_rng(0).poisson(1, 200), "D"), 28, "naive").one()
    whole, any_step = chance_above(one, "sum", 2)
    assert whole >= any_step > 0.5


@pytest.mark.parametrize(
    ("name", "steps", "measure", "expected"),
    [
        ("sales", {"step": "month", "aggregate": "mean"}, "Average", 2),
        ("sales", {"step": "month", "aggregate": "last"}, "End value", 2),
        ("sales", {"aggregate": "mean"}, "Total", 182),
        ("rainfall", {"step": "month"}, "Average", 2),
        ("water", {"step": "month", "aggregate": "sum"}, "Total", 186),
        ("price", {"step": "month", "aggregate": "count"}, "Total", 93),
        ("meter", {"cumulative": True}, "Total", 182),
        (
            "sales",
            {
                "step": "month",
                "derived": [{"name": "daily", "operation": "per_day", "left": "sales", "as_target": True}],
            },
            "Average",
            2,
        ),
    ],
)
def test_the_measure_follows_the_preparation(name, steps, measure, expected):
    values = np.full(730, 2)  # to the end of 2023
    series = dated(values.cumsum() if "cumulative" in steps else values, "D", "2022-01-01", name)
    result = outlook(series, 3 if "step" in steps else 91, "naive", recipe=Recipe.parse({"preparation": steps}))
    [quarter] = result.totals(by="quarter").itertuples()
    assert (quarter.measure, quarter.forecast) == (measure, pytest.approx(expected))
