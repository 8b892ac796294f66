"""The steps that decide what the actual values are."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import core
from core.preparation.edits import looks_cumulative
from core.preparation.resampling import MISSING
from tests.preparation.support import arranged, panel, recipe, transactions
from tests.support import dataset, dated, seasonal


def said(data, text):
    return any(text in note for note in data.notes)


@given(st.integers(0, 10**6), st.sampled_from(["h", "D", "B", "W-FRI", "ME"]))
def test_a_ragged_panel_matches_a_reindex_of_each_series(seed, freq):
    rng, whole = np.random.default_rng(seed), dated(np.arange(80.0), freq)
    series = {"all": whole} | {f"s{i}": whole[rng.integers(40) :].sample(frac=0.8, random_state=i) for i in range(3)}
    series = {name: pd.concat([one, one[:2] + 2]).sort_index() for name, one in series.items()}
    data = dataset(series)
    before, result = data.frame.copy(), arranged(data)
    for name, one in series.items():
        expected = one.groupby(level=0).mean().reindex(whole.index[whole.index >= one.index[0]])
        assert list(result.series(name).index) == list(expected.index)
        assert_array_equal(result.series(name), expected)
    assert said(result, "Averaged 8 values")
    assert data.frame.equals(before)


def test_closed_days_are_neither_filled_nor_forecast():
    days = dated(seasonal(140, 7), "D")
    shop = days[days.index.dayofweek < 6]
    assert not core.prepare(shop).frame["filled"].any()
    assert (core.forecast(shop, 20, "naive")["time"].dt.dayofweek < 6).all()
    assert len(arranged(shop, calendar="every_day").frame) == 140


def test_a_chosen_exchange_closes_its_holidays():
    prices = dated(seasonal(30), "B", "2024-11-01")
    times = core.forecast(prices, 15, "naive", recipe=recipe(calendar="XLON"))["time"].dt.strftime("%m-%d")
    assert not {"12-25", "12-26", "01-01"} & set(times)
    assert {"12-24", "12-27"} <= set(times)


def test_a_day_with_no_sale_is_zero_and_one_with_no_reading_is_missing():
    values = dated(np.arange(1.0, 41), "D").drop(pd.Timestamp("2000-01-12"))
    assert arranged(transactions(values)).series()["2000-01-12"] == 0
    assert np.isnan(arranged(values).series()["2000-01-12"])


@pytest.mark.parametrize("timed", [False, True])
def test_a_part_month_of_transactions_is_flagged_and_left_out(timed):
    rng = np.random.default_rng(0)
    times = pd.Timestamp("2023-01-01") + pd.to_timedelta(np.sort(rng.uniform(0, 190, 2_000)), unit="D")
    sales = pd.Series(rng.uniform(1, 9, 2_000), times if timed else times.normalize(), name="y")
    result = arranged(transactions(sales), step="month")
    assert_allclose(result.series(), sales[:"2023-06-30"].resample("MS").sum())
    assert said(result, "Left out Jul 2023")
    counts = arranged(transactions(sales), step="month", aggregate="count").series()
    assert_array_equal(counts, sales[:"2023-06-30"].resample("MS").count())


@pytest.mark.parametrize("how", ["sum", "mean", "median", "min", "max", "first", "last", "count"])
def test_resampling_matches_pandas(how):
    days = dated(seasonal(366), "D", "2024-01-01")
    assert_allclose(arranged(days, step="month", aggregate=how).series(), days.resample("MS").agg(how))


def test_a_total_is_scaled_for_its_missing_steps_which_are_counted():
    days = dated(np.full(130, 2.0), "D", "2024-01-01", "sales")
    days["2024-02-03":"2024-02-05"] = days["2024-03-02":"2024-03-25"] = np.nan
    result = arranged(days, step="month")
    assert_allclose(result.series(), [62, 58, np.nan, 60])
    assert list(result.frame[MISSING]) == [0, 3, 24, 0]


def test_fiscal_years_start_in_their_month():
    result = arranged(dated(np.ones(40)), step="year", aggregate="sum", fiscal_start=4).series()
    assert list(result.index.strftime("%Y-%m")) == ["2000-04", "2001-04", "2002-04"]
    assert list(result) == [12, 12, 12]


def test_statistics_within_a_period_become_past_only_columns():
    days = dated(seasonal(70), "D", "2024-01-01")
    result = arranged(days, step="week", within=["maximum", "spread"])
    assert result.columns("past") == ["y: maximum within", "y: spread within"]
    assert_allclose(result.frame["y: spread within"], days.resample("W").std())


def test_known_columns_follow_a_longer_step_and_an_earlier_end():
    data = dataset(dated(seasonal(70), "D", "2024-01-01"), {"heat": "known"}, heat=np.arange(70.0))
    result = arranged(data, step="week", end="2024-02-25")
    assert list(result.future["heat"]) == [59, 66]
    assert list(result.future["time"]) == list(result.timeline.after(result.frame["time"].iloc[-1], 2))


def test_filters_and_dates_count_what_they_leave_out():
    data = panel({"a": dated(np.arange(24.0)), "b": dated(np.arange(24.0))})
    filters = [{"column": "store", "values": ["b"]}, {"column": "y", "test": "at_most", "values": ["19"]}]
    result = arranged(data, filters=filters, start="2000-07-01")
    assert result.names == list(result.keys.index) == ["b"]
    assert list(result.series()) == list(range(6, 20))
    assert [change.count for change in result.changes] == [24, 4, 6]
    with pytest.raises(core.LagwiseError, match="Fewer than two"):
        arranged(data, start="2030-01-01")


def test_dropping_a_key_never_understates_a_total():
    gappy = dated([1, np.nan, 1, 1, 1])
    result = arranged(panel({"a": gappy, "b": dated([10] * 5), "late": dated([100] * 5)[3:]}), keys=[])
    assert_array_equal(result.series("y"), [11, np.nan, 11, 111, 111])


def test_a_column_can_split_transactions_into_series():
    sales = dated(np.arange(1.0, 41), "D")
    result = arranged(transactions(sales, till=["x", "y"] * 20), keys=["till"])
    assert list(result.series("y")[:3]) == [2, 0, 4]
    assert list(result.keys["till"]) == ["x", "y"]
    assert not result.columns()


def test_a_running_total_is_noticed_and_differenced():
    daily = np.random.default_rng(0).poisson(5, 60).astype(float)
    assert looks_cumulative(daily.cumsum())
    assert not looks_cumulative(daily)
    assert not looks_cumulative(np.linspace(100, 180, 60))
    assert_array_equal(arranged(dated(daily.cumsum(), "D"), cumulative=True).series(), daily[1:])


def test_a_correction_is_for_one_step_of_one_series():
    days = dated(np.ones(28), "D", "2024-01-01")
    fix = [{"time": "2024-01-08T00:00", "value": 8, "series": "b", "step": "day"}]
    result = arranged(panel({"a": days, "b": days}), corrections=fix, step="week", aggregate="sum")
    assert list(result.frame["value"]) == [7, 7, 7, 7, 7, 14, 7, 7]


def test_derived_columns_come_from_totals_and_products_from_rows():
    data = transactions(dated([2.0, 4] * 14, "D", "2024-01-01"), price=[10.0, 1] * 14)
    rules = [
        {"name": "takings", "operation": "product", "left": "y", "right": "price"},
        {"name": "paid", "operation": "ratio", "left": "takings", "right": "y", "as_target": True},
    ]
    result = arranged(data, derived=rules, step="2week")
    assert (result.target, result.names) == ("paid", ["paid"])
    assert_allclose(result.series(), 4)
    daily = arranged(dated([31, 29, 31, 30]), derived=[{"name": "rate", "operation": "per_day", "left": "y"}])
    assert list(daily.frame["rate"]) == [1, 1, 1, 1]
    with pytest.raises(core.LagwiseError, match="no column named 'gone'"):
        arranged(data, derived=[{"name": "n", "operation": "net", "left": "y", "right": "gone"}])


def test_a_product_has_no_zeros_before_its_launch_and_is_zero_after_its_end():
    whole = dated(seasonal(72))
    series = {"old": whole[:50], "new": whole[40:], "late": whole[:-2], "all": whole}
    sales = panel(series, target="Sales")
    result = arranged(sales)
    assert len(result.series("new")) == 32
    assert (result.series("old")[50:] == 0).all()
    assert result.series("late")[-2:].isna().all()
    ahead = core.forecast(sales, 6, "mean").groupby("series")["forecast"].max()
    assert ahead["old"] == 0
    assert ahead["late"] > 90
    assert arranged(panel(series, target="Temperature")).series("old")[50:].isna().all()


def test_zeros_written_before_a_launch_are_not_learned():
    sales = dated([0] * 30 + [10] * 20, name="sales")
    assert_allclose(core.forecast(sales, 3, "mean")["forecast"], 10)
    assert_allclose(core.forecast(sales, 3, "mean", recipe=recipe(discontinued=False))["forecast"], 4)


def test_stock_outs_are_missing_and_not_zero_demand():
    sales = dated([10] * 20 + [0] * 4 + [10] * 12)
    by_span = recipe(stockouts=[{"start": "2001-09-01", "end": "2001-12-31"}])
    assert_allclose(core.forecast(sales, 3, "mean", recipe=by_span)["forecast"], 10)
    flagged = arranged(dataset(sales, out=(sales == 0).to_numpy()), stockout_column="out")
    assert flagged.series().isna().sum() == 4


@pytest.mark.parametrize("freq", ["MS", "ME", "QS", "QE"])
def test_a_short_span_marks_the_step_that_holds_it(freq):
    result = arranged(dated(np.ones(12), freq), stockouts=[{"start": "2000-05-10", "end": "2000-05-12"}]).series()
    assert list(result.index[result.isna()].to_period(freq[0])) == [pd.Period("2000-05-10", freq[0])]


def test_the_fingerprint_sees_every_cell_name_and_zone():
    data = dataset(dated(np.arange(9.0), "h"), kind=list("abcabcabc"), count=range(9))
    frame = data.frame
    edits = [
        frame.assign(value=frame["value"].replace(4, 5)),
        frame.assign(kind=list("abcabcabd")),
        frame.assign(count=frame["count"] + 1),
        frame.assign(series=frame["series"].cat.rename_categories(["z"])),
        frame.assign(time=frame["time"].dt.tz_localize("UTC")),
    ]
    assert len({replace(data, frame=each).fingerprint for each in [frame, frame.copy(), *edits]}) == 6


def test_a_short_outage_or_closure_is_no_discontinuation():
    hours = dated(seasonal(24 * 30, 24), "h", name="sales")
    assert arranged(panel({"a": hours, "b": hours[:-30]}, target="sales")).series("b")[-30:].isna().all()
    assert core.forecast(hours.mask(hours.index >= hours.index[-48], 0), 3, "mean")["forecast"].min() > 50


def test_irregular_readings_are_averaged_on_their_own_date():
    rng = np.random.default_rng(0)
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.sort(rng.uniform(0, 60, 200)), unit="D")
    readings = pd.Series(rng.normal(size=200), times)
    assert_allclose(arranged(readings).series(), readings.resample("D").mean())


def test_times_three_centuries_apart_can_be_subtracted():
    times = core.prepare(core.sample("sunspots")).series().index
    assert (times[-1] - times[0]).days == 112_494


@pytest.mark.parametrize(("zeros", "over"), [(8, False), (60, True)])
def test_a_lone_series_that_ends_in_zeros_has_paused_until_they_outlast_a_season(zeros, over):
    sales = dated([*seasonal(120), *[0] * zeros], "W", name="sales")
    assert (core.forecast(sales, 4, "mean")["hi_95"].max() == 0) == over


@pytest.mark.parametrize(("freq", "lead"), [("W-MON", 0), ("W-SAT", 6)])
def test_weeks_are_split_between_months_by_their_days(freq, lead):
    weeks = dated(seasonal(30), freq, "2024-01-06", "sales")
    days = pd.Series(
        np.repeat(weeks.to_numpy() / 7, 7), pd.date_range(weeks.index[0], periods=210) - timedelta(days=lead)
    )
    months = days.resample("MS").agg(["sum", "size"])
    whole = months[months["size"] == months.index.days_in_month]
    result = arranged(weeks, step="month").series()
    assert list(result.index) == list(whole.index)
    assert_allclose(result, whole["sum"])


@pytest.mark.parametrize(
    ("freq", "rate", "kind"), [("D", 1, "readings"), ("W-MON", 7, "readings"), ("D", 1, "transactions")]
)
def test_a_known_ahead_amount_is_scaled_up_in_a_future_period_that_it_covers_in_part(freq, rate, kind):
    times = pd.date_range("2023-06-01", "2024-02-10", freq=freq)
    data = dataset(pd.Series(1.0, times, name="y"), {"bookings": "known", "heat": "known"}, bookings=rate, heat=5.0)
    data = replace(data, about=data.about.replace(merge="sum" if kind == "transactions" else "mean"))
    result = arranged(data, step="month", aggregate="sum", end="2023-12-31")
    assert_allclose(result.future[["bookings", "heat"]], [[31, 5], [29, 5]])
    assert said(result, "Scaled up 1 known-ahead total")


@pytest.mark.parametrize(("blank", "expected"), [("2024-01-10", [31, 29]), ("weekdays", [8, 8])])
def test_a_blank_known_ahead_amount_is_a_gap_unless_the_column_is_often_blank(blank, expected):
    times = pd.date_range("2023-06-01", "2024-02-29")
    bookings = np.where(times.dayofweek < 5 if blank == "weekdays" else times == blank, np.nan, 1)
    data = dataset(pd.Series(1.0, times, name="y"), {"bookings": "known"}, bookings=bookings)
    assert_allclose(arranged(data, step="month", aggregate="sum", end="2023-12-31").future["bookings"], expected)
