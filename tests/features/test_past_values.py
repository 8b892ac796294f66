"""Lags, windows and history against naive code."""

import numpy as np
import pandas as pd
import pytest

import core
from core.features.registry import FEATURES
from core.features.settings import FeatureSet
from core.recipe import Recipe
from tests.support import dataset, dated

from .support import table_of, two_series, walk

DATA = two_series()
HORIZON = 9
NAIVE = {
    "mean": np.mean,
    "spread": lambda x: np.std(x, ddof=1) if len(x) > 1 else np.nan,
    "minimum": np.min,
    "maximum": np.max,
    "median": np.median,
    "quantile": lambda x: np.quantile(x, 0.9),
    "sum": np.sum,
    "slope": lambda x: np.polyfit(np.arange(len(x)), x, 1)[0] if len(x) > 1 else np.nan,
}


def naive(rule, fewest=1, data=DATA):
    """`rule` of the values up to each row's origin."""
    return [
        rule(rows["value"].to_numpy()[:known]) if (known := row - HORIZON + 1) >= fewest else np.nan
        for _, rows in data.each()
        for row in range(len(rows))
    ]


def check(feature, *expected, data=DATA):
    np.testing.assert_allclose(table_of(data, feature, horizon=HORIZON).T, expected, rtol=1e-8, atol=1e-9)


def test_lags_count_back_from_the_origin_and_stay_inside_their_series():
    check({"kind": "lags", "lags": [1, 4]}, naive(lambda x: x[-1]), naive(lambda x: x[-4], 4))


def test_a_gap_for_late_data_moves_every_lag_back():
    table = table_of(DATA, {"kind": "lags", "lags": [1]}, horizon=2, gap=3)
    np.testing.assert_array_equal(table.iloc[:, 0], DATA.frame.groupby("series", observed=True)["value"].shift(5))


@pytest.mark.parametrize(("horizon", "lags"), [(1, (7, 14)), (7, (7, 14)), (8, (14, 21))])
def test_seasonal_lags_are_the_nearest_whole_cycles_that_the_origin_allows(horizon, lags):
    values = DATA.frame.groupby("series", observed=True)["value"]
    table = table_of(DATA, "seasonal_lags", horizon=horizon)
    np.testing.assert_array_equal(table.T, [values.shift(lag) for lag in lags])


def test_nested_sums():
    check({"kind": "nested_lags", "widths": [2, 7]}, naive(lambda x: x[-2:].sum(), 2), naive(lambda x: x[-7:].sum(), 7))


def test_pairs_of_lags():
    feature = {"kind": "lag_pair", "operations": ["difference", "ratio", "product"], "first": 2, "second": 5}
    check(feature, *(naive(lambda x, f=f: f(x[-2], x[-5]), 5) for f in (np.subtract, np.divide, np.multiply)))


def test_a_ratio_to_zero_is_empty_and_not_infinite():
    table = table_of(dated([1, 0, 2, 4, 3]), {"kind": "lag_pair", "operations": ["ratio"]})
    np.testing.assert_array_equal(table.iloc[:, 0], [np.nan, np.nan, 0, np.nan, 2])


@pytest.mark.parametrize(("freq", "horizon", "back"), [("D", 28, 364), ("MS", 11, 12), ("MS", 12, 24), ("W", 4, 52)])
def test_the_window_a_year_before_is_centred_and_keeps_the_weekday(freq, horizon, back):
    series = dated(walk(400), freq)
    expected = series.rolling(3, center=True).mean().shift(back)
    np.testing.assert_allclose(table_of(series, "year_before", horizon=horizon).iloc[:, 0], expected)


@pytest.mark.parametrize("statistic", NAIVE)
def test_rolling_tiled_expanding_and_seasonal_windows(statistic):
    rule, chosen = NAIVE[statistic], {"statistics": [statistic]}
    check({"kind": "rolling", "widths": [5], **chosen}, naive(lambda x: rule(x[-5:]), 5))
    tiles = naive(lambda x: rule(x[-4:]), 4), naive(lambda x: rule(x[-8:-4]), 8)
    check({"kind": "tiled", "width": 4, "tiles": 2, **chosen}, *tiles)
    check({"kind": "expanding", **chosen}, naive(rule))
    # Nine days ahead, the latest value from the same weekday is the sixth last.
    per_step = 7 if statistic == "slope" else 1
    check({"kind": "seasonal_window", "cycles": 3, **chosen}, naive(lambda x: rule(x[[-20, -13, -6]]) / per_step, 20))


@pytest.mark.parametrize("offset", [0, 1e9])
def test_windows_keep_their_digits_on_a_long_series_far_from_zero(offset):
    values = walk(200_000) + offset
    feature = {"kind": "rolling", "widths": [10], "statistics": ["spread", "slope"]}
    last = table_of(dated(values, "min"), feature).iloc[-1]
    np.testing.assert_allclose(last, [NAIVE[name](values[-11:-1] - offset) for name in ("spread", "slope")], atol=1e-4)


def test_weighted_means():
    check(
        {"kind": "weighted", "half_lives": [3]},
        naive(lambda x: pd.Series(x).ewm(halflife=3, adjust=False).mean().iloc[-1]),
    )


def test_the_seasonal_profile():
    def effect(x, latest):
        ends = [end for end in range(latest, latest - 21, -7) if end >= 6]
        return np.median([x[end] - x[end - 6 : end + 1].mean() for end in ends]) if ends else np.nan

    expected = naive(lambda x: effect(x, len(x) - 6)), naive(lambda x: x[-1] - effect(x, len(x) - 8))
    check({"kind": "seasonal_profile", "cycles": 3}, *expected)


def test_the_history_of_a_series_with_zeros_and_gaps():
    table = table_of(dated([0, 4, 0, np.nan, 0, 2, 0], "D"), "history", horizon=2).iloc[2:]
    assert table["total to date"].tolist() == [0, 4, 4, 4, 4]
    assert table["age"].tolist() == [2, 3, 4, 5, 6]
    assert table["missing so far"].tolist() == [0, 0, 0, 1, 1]
    np.testing.assert_array_equal(table["steps since last sale"], [np.nan, 2, 3, 4, 5])
    np.testing.assert_array_equal(table["last sale"], [np.nan, 4, 4, 4, 4])


def test_a_late_series_has_its_own_age():
    assert table_of(DATA, {"kind": "history", "facts": ["age"]})["age"].tolist() == [*range(90), *range(40)]


def test_log_and_standardising_use_only_the_past():
    check({"kind": "lags", "lags": [1], "transform": "log"}, naive(lambda x: np.log1p(x[-1])))
    scores = naive(lambda x: (x[-1] - x.mean()) / x.std(ddof=1) if len(x) > 1 else 0)
    check({"kind": "lags", "lags": [1], "transform": "standardise"}, scores)


def test_past_only_columns_are_lagged_and_averaged_across_their_own_gaps():
    other = pd.Series([np.nan, 1, 2, np.nan, 8, 3])
    data = dataset(dated(range(6)), heat=other, sky=["sun", "rain", "sun", "snow", "rain", "sun"])
    table = table_of(data, {"kind": "past_columns", "widths": [2]})
    np.testing.assert_array_equal(table["heat: lag 1 from origin"], other.ffill().shift())
    np.testing.assert_array_equal(table["heat: mean of last 2 months"], other.ffill().rolling(2).mean().shift())
    np.testing.assert_array_equal(table["sky: lag 1 from origin"], [np.nan, 0, 1, 0, 2, 1])
    one_hot = table_of(data, "past_columns", style="linear")
    np.testing.assert_array_equal(one_hot["sky = rain: lag 1 from origin"], [np.nan, 0, 1, 0, 0, 1])


def test_known_and_static_columns_are_read_at_the_target():
    series = {"a": dated([1, 2, 3]), "b": dated([4, 5, 6])}
    roles = {"deal": "known", "size": "static"}
    data = dataset(series, roles, deal=["no", "half", "no", "no", "no", "free"], size=[7, 7, 7, 9, 9, 9])
    table = table_of(data, "known_columns", horizon=2, style="linear")
    assert table.to_dict("list") == {
        "deal = half": [0, 1, 0, 0, 0, 0],
        "deal = free": [0, 0, 0, 0, 0, 1],
        "size": [7, 7, 7, 9, 9, 9],
    }


def test_bends_are_hinges_at_the_quartiles():
    heat = np.arange(201.0)
    table = table_of(dataset(dated(walk(201)), {"heat": "known"}, heat=heat), "known_columns", style="linear")
    assert list(table) == ["heat", "heat above 50", "heat above 100", "heat above 150"]
    np.testing.assert_array_equal(table, np.maximum(heat[:, None] - [0, 50, 100, 150], 0))


def test_a_column_that_is_gone_or_a_window_that_is_too_long_does_no_harm():
    table = table_of(DATA, {"kind": "lags", "column": "gone"}, {"kind": "rolling", "widths": [5_000]}, horizon=500)
    assert table.shape == (130, 1)
    assert table.isna().all(axis=None)


def test_a_column_named_like_the_target_or_a_feature_keeps_its_own_place():
    roles = {"target": "known", "month": "known"}
    data = dataset(dated(walk(30)), roles, target=np.arange(30), month=-np.arange(30))
    table = core.build_features(data, 1)
    assert table.columns.is_unique
    assert table["target (2)"].tolist() == list(range(30))
    assert table["month (2)"].tolist() == list(range(0, -30, -1))


def test_every_feature_survives_the_recipe_as_json():
    recipe = Recipe(features=FeatureSet(features=tuple(kind() for kind in FEATURES), without=("lags",)))
    assert Recipe.parse(recipe.model_dump_json()) == recipe


def test_a_table_too_large_for_memory_is_refused():
    with pytest.raises(core.LagwiseError, match="would not fit in memory"):
        table_of(dated(np.ones(100_000), "min"), {"kind": "lags", "lags": list(range(1, 3_000))})


def test_statistics_of_the_finer_data_enter_lagged():
    hours = dated(walk(24 * 10), "h")
    table = table_of(hours, "past_columns", preparation={"step": "day", "within": ["maximum"]})
    np.testing.assert_array_equal(table.iloc[:, 0], hours.resample("D").max().shift())


def test_the_spread_of_a_flat_stretch_after_large_values_is_near_zero():
    values = np.concatenate([walk(500) * 1e4, np.zeros(50)])
    table = table_of(dated(values, "D"), {"kind": "rolling", "widths": [7], "statistics": ["spread"]})
    np.testing.assert_allclose(table.iloc[-40:, 0], 0, atol=0.1)
