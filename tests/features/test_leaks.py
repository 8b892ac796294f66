"""One property for every registered feature: it reads the past that it claims to, and nothing else."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import core
from core.features.contract import PastFeature
from core.features.registry import FEATURES
from core.features.settings import Events, FeatureSet
from core.features.stack import Rows, Stack
from core.features.table import tabulate
from core.models.regression.design import Design
from core.recipe import Recipe
from tests.support import dataset, dated, seasonal

LENGTH = 420
EVENTS = Events(country="US")
STATISTICS = ("mean", "spread", "minimum", "maximum", "median", "quantile", "sum", "slope")
BEYOND_DEFAULTS = {
    "interaction": {"part": "month"},
    "lag_pair": {"operations": ("difference", "ratio", "product"), "second": 5},
    "past_columns": {"widths": (3,), "lags": (1, 4)},
    "catch22": {"every": 50},
    "tsfresh": {"every": 50},
    **{name: {"statistics": STATISTICS} for name in ("rolling", "tiled", "expanding", "seasonal_window")},
}
CASES = [kind.parse(BEYOND_DEFAULTS.get(kind.name, {})) for kind in FEATURES]
CASES += [FEATURES["tsfeatures"](every=7), FEATURES["tsfeatures"](whole=True), FEATURES["rolling"](column="past")]


def panel(seed=0):
    rng = np.random.default_rng(seed)
    series = {name: dated(seasonal(LENGTH, 7, seed + place, 5), "D") for place, name in enumerate("ab")}
    columns = {
        "past": rng.normal(size=2 * LENGTH),
        "weather": rng.choice(["sun", "rain"], 2 * LENGTH),
        "price": rng.normal(size=2 * LENGTH),
    }
    return dataset(series, {"price": "known"}, **columns)


STACK = Stack.of_data(panel(), EVENTS)


def disturbed(places):
    """The stack with the target and the past-only columns changed at some positions."""
    rng = np.random.default_rng(1)
    values, observed = STACK.values.copy(), STACK.observed.copy()
    past, weather = (STACK.others[name].values.copy() for name in ("past", "weather"))
    values[places], past[places] = rng.normal(500, 100, (2, len(places))) * np.linspace(1, 2, len(places))
    weather[places] = 1 - weather[places]
    observed[places[-1:]] = False
    changes = {"past": past, "weather": weather}
    others = {name: replace(one, values=changes.get(name, one.values)) for name, one in STACK.others.items()}
    return replace(STACK, values=values, observed=observed, others=others)


def value(column, stack, target, step):
    return tabulate([column], Rows(stack, np.array([step]), np.array([target])))[0, 0]


def columns_of(feature):
    if feature.missing_extra():
        pytest.importorskip(feature.module)
    columns = list(feature.columns(STACK, "linear"))
    assert columns
    return columns


@pytest.mark.parametrize("feature", CASES, ids=lambda feature: feature.name)
@settings(max_examples=5)
@given(step=st.integers(1, 40), target=st.integers(0, 2 * LENGTH - 1), standardise=st.booleans())
def test_changing_values_after_the_origin_or_in_another_series_changes_nothing(feature, step, target, standardise):
    if standardise and isinstance(feature, PastFeature):
        feature = feature.replace(transform="standardise")
    columns, places = columns_of(feature), np.arange(2 * LENGTH)
    unseen = places[(places > target - step) | (STACK.series != STACK.series[target])]
    before, after = (tabulate(columns, Rows(one, step, np.array([target]))) for one in (STACK, disturbed(unseen)))
    np.testing.assert_array_equal(before, after)


@pytest.mark.parametrize("feature", CASES, ids=lambda feature: feature.name)
@pytest.mark.parametrize("step", [1, 10])
def test_a_feature_depends_on_the_values_that_it_claims_to_read_and_on_no_others(feature, step):
    target, places = 2 * LENGTH - 1, np.arange(2 * LENGTH)
    columns, moved = columns_of(feature), []
    for column in columns[:8] if feature.family == "extracted" else columns:
        lags = np.concatenate([np.empty(0, int), *(reach.lags(step, LENGTH - 1) for reach in column.reads)])
        read, usual = np.unique(target - lags), value(column, STACK, target, step)
        assert (lags >= step).all()
        assert value(column, disturbed(np.setdiff1d(places, read)), target, step) == pytest.approx(usual, rel=1e-7)
        if len(read):
            moved.append(value(column, disturbed(read), target, step) != pytest.approx(usual))
    # Counts, bins and flags can stay as they were.
    least = {"regime": 0.3, "anomaly": 0.3}.get(feature.name, 0.5 if feature.family == "extracted" else None)
    assert all(moved) if least is None else np.mean(moved) > least


@pytest.mark.parametrize("feature", CASES, ids=lambda feature: feature.name)
def test_a_replay_of_the_recent_past_gives_the_same_values_as_the_whole_series(feature):
    columns = columns_of(feature)
    design = Design(STACK, columns, [feature.family] * len(columns), "none", 1)
    origins = np.array([30, LENGTH - 6, 2 * LENGTH - 20])
    replay = STACK.replay(origins, design.memory, np.full(3, 5))
    whole, part = (
        tabulate(columns, Rows(STACK, 5, origins + 5)),
        tabulate(columns, Rows(replay, 5, replay.edges[1:] - 1)),
    )
    np.testing.assert_allclose(part, whole, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("preparation", [{}, {"fill": "linear", "outliers": "cap", "standardise": True, "log": True}])
@settings(max_examples=6)
@given(origin=st.integers(20, LENGTH - 20), horizon=st.integers(1, 14), gap=st.integers(0, 3))
def test_the_default_table_leaks_through_neither_gaps_nor_preparation_nor_its_choice_of_features(
    preparation, origin, horizon, gap
):
    values = seasonal(LENGTH, 7)
    values[origin - 2 : origin + 1] = np.nan
    later = values.copy()
    later[origin + 1 :] = np.random.default_rng(origin).uniform(1e3, 1e5, LENGTH - origin - 1)
    recipe = Recipe.parse({"preparation": preparation, "features": FeatureSet(gap=gap)})
    first, second = (
        core.build_features(core.prepare(dataset(dated(one, "D"), other=one * 2), recipe=recipe), horizon, recipe)
        for one in (values, later)
    )
    known = origin + horizon + gap + 1
    pd.testing.assert_frame_equal(first.iloc[:known, 3:], second.iloc[:known, 3:], check_exact=True)
    assert first["lag 1 from origin"].iloc[known] != second["lag 1 from origin"].iloc[known]
    assert first["target"].isna().sum() == 3


def test_other_columns_enter_lagged_until_they_are_marked_as_known_ahead():
    casual, registered = np.random.default_rng(0).uniform(10, 99, (2, 200))
    series = dated(casual + registered, "D")
    table = core.build_features(dataset(series, casual=casual, registered=registered), 7)
    assert "casual" not in table
    np.testing.assert_array_equal(table["casual: lag 1 from origin"][7:], casual[:-7])
    known = core.build_features(dataset(series, {"casual": "known"}, casual=casual, registered=registered), 7)
    np.testing.assert_array_equal(known["casual"], casual)


@pytest.mark.parametrize(
    "kind", [{"kind": "known_columns", "names": ["past"]}, {"kind": "interaction", "column": "past"}]
)
def test_a_past_only_column_cannot_be_asked_for_at_the_target_time(kind):
    assert not list(FEATURES.parse(kind).columns(STACK, "trees"))


def test_a_lag_of_zero_is_refused():
    with pytest.raises(core.LagwiseError, match="greater than or equal to 1"):
        FEATURES.parse({"kind": "lags", "lags": [0]})
