"""Importance, trials and warnings find what was planted."""

import numpy as np
import pytest

import core
from core.features.concerns import concerns
from core.features.importance import importance_work
from core.features.overview import overview
from core.features.trials import AS_IT_IS, at_each_width, trials_work, without_each_family
from core.inputs import resolve
from core.models.registry import MODELS
from core.recipe import Recipe
from core.running.executor import InProcess
from tests.support import dataset, dated, seasonal

RNG = np.random.default_rng(0)
PRICE, NOISE = RNG.uniform(0, 1, (2, 280))
WEEK = np.tile([0, 1, 2, 3, 4, 0, 0], 40)
SHOP = dataset(
    dated(100 - 30 * PRICE + WEEK + RNG.normal(0, 0.3, 280), "D", "2024-01-01"),
    {"price": "known", "noise": "known"},
    price=PRICE,
    noise=NOISE,
)
RECIPE = Recipe(horizon=7)
RIDGE = MODELS["ridge"]()


def view_of(data, recipe=RECIPE):
    data, recipe = resolve(data, recipe)
    return data, overview(data, recipe.horizon, recipe.features, recipe.events, recipe.periods, "trees")


def test_the_page_shows_the_rows_of_the_table():
    np.testing.assert_array_equal(view_of(SHOP)[1].latest.iloc[:, 1:], core.build_features(SHOP, 7).iloc[:, 2:])


def test_importance_and_partial_dependence_recover_planted_effects():
    recipe = RECIPE.set("features.features", ["known_columns", {"kind": "calendar", "parts": ["day_of_week"]}])
    found = InProcess().start(importance_work(view_of(SHOP)[0], recipe, RIDGE)).result()
    assert found.by_feature["name"].tolist() == ["price", "day of week", "noise"]
    assert abs(found.by_feature["rise"].iloc[-1]) < 0.03
    assert found.by_family["name"].tolist() == ["Known columns", "Calendar"]
    price, week = (found.dependence[found.dependence["name"] == name] for name in ("price", "day of week"))
    assert np.polyfit(price["value"], price["forecast"], 1)[0] == pytest.approx(-30, abs=0.5)
    np.testing.assert_allclose(week["forecast"] - week["forecast"].iloc[0], WEEK[:7], atol=0.3)


def test_importance_is_measured_on_rows_that_the_model_has_not_seen():
    noise = dataset(dated(RNG.normal(size=280), "D"), {"noise": "known"}, noise=NOISE)
    memoriser = MODELS["forest"](leaf_size=1, trees=10)
    work = importance_work(view_of(noise)[0], RECIPE.set("features.features", ["known_columns"]), memoriser)
    assert abs(InProcess().start(work).result().by_feature["rise"].iloc[0]) < 0.15


def test_a_trial_is_the_backtest_that_compare_would_run():
    data, view = view_of(SHOP)
    trials = without_each_family(RECIPE.features, view)
    table = InProcess().start(trials_work(data, RECIPE, RIDGE, trials)).result().set_index("trial")
    assert table["change"].idxmax() == "known_columns"
    for name in (AS_IT_IS, "known_columns"):
        leaderboard = core.compare(SHOP, models=["ridge"], recipe=RECIPE.replace(features=trials[name])).leaderboard
        assert table.at[name, "mae"] == pytest.approx(leaderboard["mae"].iloc[0])


def test_each_trial_of_a_width_has_just_that_rolling_window():
    data, view = view_of(SHOP)
    trials = at_each_width(RECIPE.features, view, data.length)
    assert list(trials) == [AS_IT_IS, "2", "4", "7", "14", "28", "56"]
    table = core.build_features(SHOP, 7, RECIPE.replace(features=trials["14"]))
    assert [name for name in table if name.startswith("mean of last")] == ["mean of last 14 days"]


def test_a_plain_trending_series_raises_no_concern():
    assert concerns(*view_of(dated(seasonal(200, slope=3)))) == []


@pytest.mark.parametrize(
    ("columns", "kind", "names"),
    [
        ({"celsius": NOISE, "fahrenheit": 32 + 1.8 * NOISE}, "redundant", ("fahrenheit: lag 1 from origin",)),
        ({"meter": NOISE.cumsum()}, "drift", ("meter: lag 1 from origin",)),
    ],
)
def test_a_concern_is_found_and_its_fix_removes_it(columns, kind, names):
    data = dataset(SHOP.series(), **columns)
    (concern,) = concerns(*view_of(data))
    assert (concern.kind, concern.names) == (kind, names)
    assert concerns(*view_of(data, concern.fixed(RECIPE))) == []
