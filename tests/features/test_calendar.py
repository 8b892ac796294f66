"""The time signature and its encodings, against the standard library, scikit-learn and patsy."""

import calendar
import datetime

import numpy as np
import pandas as pd
import pytest

from core.features.clock import PARTS, Clock
from core.features.encodings import basis
from core.features.settings import Events
from core.timeline import Timeline
from tests.support import dated

from .support import table_of, walk


def decimal_date(t):
    start = datetime.datetime(t.year, 1, 1)
    return t.year + (t.replace(tzinfo=None) - start) / (start.replace(year=t.year + 1) - start)


BY_HAND = {
    "decimal_date": decimal_date,
    "year": lambda t: t.year,
    "half": lambda t: 1 if t.month <= 6 else 2,
    "quarter": lambda t: (t.month + 2) // 3,
    "month": lambda t: t.month,
    "iso_week": lambda t: t.isocalendar().week,
    "week_of_month": lambda t: len(range(t.day, 0, -7)),
    "day_of_year": lambda t: t.timetuple().tm_yday,
    "day_of_month": lambda t: t.day,
    "day_of_week": lambda t: t.weekday(),
    "hour": lambda t: t.hour,
    "minute": lambda t: t.minute,
    "minute_of_day": lambda t: 60 * t.hour + t.minute,
    "hour_of_week": lambda t: 24 * t.weekday() + t.hour,
    "afternoon": lambda t: t.hour >= 12,
    "part_of_day": lambda t: sum(t.hour >= start for start in (6, 12, 18)),
    "weekend": lambda t: t.weekday() > 4,
    "working_day": lambda t: t.weekday() < 5,
    "business_hours": lambda t: t.weekday() < 5 and 9 <= t.hour < 17,
    "season": lambda t: [0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 0][t.month - 1],
    "daylight_saving": lambda t: bool(t.dst()),
    "leap_year": lambda t: calendar.isleap(t.year),
}


@pytest.mark.parametrize(
    ("zone", "start"), [("Europe/Berlin", "2019-12-20"), ("Australia/Sydney", "2020-09-01"), (None, "1967-12-20")]
)
def test_every_part_follows_the_local_clock(zone, start):
    times = pd.date_range(start, periods=4_000, freq="173min", tz=zone)
    clock = Clock(times, Timeline(unit="minute", count=173), Events(), len(times))
    assert set(PARTS) - set(BY_HAND) == {"index", "days_in_period", "working_days_in_period"}
    for part, rule in BY_HAND.items():
        np.testing.assert_allclose(clock.part(part), [rule(t) for t in times.to_pydatetime()], 1e-12, err_msg=part)


@pytest.mark.parametrize("freq", ["MS", "ME"])
def test_a_monthly_series_counts_its_days_and_drops_the_parts_that_say_nothing(freq):
    table = table_of(dated(walk(12), freq, "2024-01-01"), "calendar", events=Events(country="US"))
    assert table["days in period"].tolist() == [calendar.monthrange(2024, month)[1] for month in range(1, 13)]
    assert table["working days in period"].tolist() == [21, 20, 21, 22, 22, 19, 22, 22, 20, 22, 19, 21]
    assert table["index"].tolist() == list(range(12))
    assert not {"year", "hour", "day of week", "day of month", "weekend", "leap year"} & set(table)


def test_a_public_holiday_is_no_working_day():
    table = table_of(dated(walk(7), "D", "2024-07-01"), "calendar", events=Events(country="US"))
    assert table["working day"].tolist() == [1, 1, 1, 0, 1, 0, 0]


HOURS = dated(walk(24 * 15), "h", "2024-01-01")
HOUR = HOURS.index.hour.to_numpy(float)


def hours(encoding=None, style="trees", **more):
    return table_of(HOURS, {"kind": "calendar", "parts": ["hour"], "encoding": encoding, **more}, style=style)


def same_span(first, second):
    """Whether each table's columns are linear combinations of the other's."""
    first, second = (np.asarray(table, float) for table in (first, second))
    return np.linalg.matrix_rank(np.hstack([first, second])) == first.shape[1] == np.linalg.matrix_rank(second)


def test_the_default_encoding_suits_the_model():
    np.testing.assert_array_equal(hours()["hour"], HOUR)
    np.testing.assert_array_equal(hours(style="linear"), pd.get_dummies(HOUR, drop_first=True))
    yearly = table_of(dated(walk(800), "D"), {"kind": "calendar", "parts": ["day_of_year"]}, style="linear")
    assert list(yearly) == [f"day of year spline {number}" for number in range(1, 13)]


def test_sine_cosine_and_fourier_terms_match_statsmodels():
    from statsmodels.tsa.deterministic import Fourier

    np.testing.assert_allclose(hours("sine_cosine"), Fourier(24, 1).in_sample(HOURS.index), atol=1e-9)
    np.testing.assert_allclose(hours("fourier", size=4), Fourier(24, 4).in_sample(HOURS.index), atol=1e-9)
    table = table_of(HOURS, {"kind": "fourier", "period": 30.4, "order": 5})
    np.testing.assert_allclose(table, Fourier(30.4, 5).in_sample(HOURS.index), atol=1e-9)


def test_fourier_terms_stop_at_what_whole_steps_can_show():
    assert table_of(HOURS, {"kind": "fourier", "period": 4, "order": 9}).shape[1] == 3


def test_periodic_splines_match_scikit_learn():
    from sklearn.preprocessing import SplineTransformer

    method = SplineTransformer(knots=np.linspace(0, 24, 13)[:, None], extrapolation="periodic")
    expected = np.roll(method.fit_transform(HOUR[:, None]), -1, axis=1)
    np.testing.assert_allclose(hours("periodic_spline"), expected, atol=1e-12)


def test_b_splines_match_scikit_learn_inside_and_outside_the_range():
    from sklearn.preprocessing import SplineTransformer

    values = np.linspace(-5, 30, 71)
    found = np.column_stack([shape(values) for shape in basis("b_spline", HOUR, 7).values()])
    np.testing.assert_allclose(found, SplineTransformer(5).fit(HOUR[:, None]).transform(values[:, None]), atol=1e-12)


def test_natural_splines_span_the_truncated_power_basis():
    values, knots = np.linspace(-5, 30, 71), np.linspace(0, 23, 5)
    cubes = np.maximum(values[:, None] - knots, 0) ** 3
    divided = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    expected = np.column_stack([values**0, values, divided[:, :-1] - divided[:, -1:]])
    assert same_span(np.column_stack([shape(values) for shape in basis("natural_spline", HOUR, 5).values()]), expected)


@pytest.mark.parametrize("kernel", ["polynomial", "radial"])
def test_kernel_features_reproduce_their_kernel(kernel):
    feature = {
        "kind": "kernel",
        "parts": ["hour", "weekend"],
        "kernel": kernel,
        "components": 48,
        "encoding": "one_hot",
    }
    mapped = table_of(HOURS, feature).to_numpy()
    inputs = np.column_stack([pd.get_dummies(HOUR, drop_first=True), HOURS.index.dayofweek > 4]).astype(float)
    distances = ((inputs[:, None] - inputs) ** 2).sum(axis=2)
    expected = (inputs @ inputs.T / 2 + 1) ** 2 if kernel == "polynomial" else np.exp(-distances / 2)
    np.testing.assert_allclose(mapped @ mapped.T, expected, atol=1e-6)


def test_an_interaction_is_the_product_of_its_sides():
    working = (HOURS.index.dayofweek < 5)[:, None]
    table = table_of(HOURS, {"kind": "interaction", "encoding": "periodic_spline"})
    np.testing.assert_allclose(table, hours("periodic_spline") * working)


def test_a_feature_listed_twice_appears_once_and_splines_of_two_sizes_both_stay():
    assert table_of(HOURS, "lags", "lags").shape[1] == 3
    splines = [{"kind": "calendar", "parts": ["hour"], "encoding": "periodic_spline", "size": size} for size in (4, 6)]
    assert table_of(HOURS, *splines).shape[1] == 10
