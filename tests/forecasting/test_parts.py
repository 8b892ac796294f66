import numpy as np
import pytest

from core.charts.outlook import waterfall_chart
from core.forecasting.forecast import outlook
from core.forecasting.parts import explain
from core.models.registry import MODELS
from core.recipe import Recipe
from tests.support import dataset, dated, seasonal

BASE = [kind.name for kind in MODELS if not kind.abilities.extra]
JUDGED = Recipe().set("forecasting.adjustments", [{"how": "percent", "value": 7}, {"how": "cap", "value": 125}])


def promoted():
    promotion = (np.random.default_rng(0).random(72) < 0.3).astype(float)
    other = seasonal(72, seed=3)
    return dataset(dated(seasonal(72) + 8 * promotion), {"promotion": "known"}, promotion=promotion, other=other)


def assert_adds_up(result):
    ahead = result.parts().tail(result.horizon)
    assert list(ahead.index) == list(result.table["time"])
    np.testing.assert_allclose(ahead.to_numpy().sum(axis=1), result.table["forecast"], rtol=1e-11, atol=1e-11)


@pytest.mark.parametrize("model", BASE)
def test_parts_add_up_to_the_forecast_for_every_model(model):
    assert_adds_up(outlook(promoted(), 6, model, recipe=JUDGED))


@pytest.mark.parametrize("model", ["auto", "holt_winters", "seasonal_naive"])
@pytest.mark.parametrize("steps", [{"log": True}, {"box_cox": True, "standardise": True}, {"differences": 1}])
def test_parts_add_up_under_transforms(model, steps):
    assert_adds_up(outlook(promoted(), 6, model, recipe=JUDGED.replace(preparation=steps)))


@pytest.mark.parametrize("model", ["drift", "holt", "auto"])
def test_parts_add_up_at_the_floor_and_after_missing_last_values(model):
    falling = dated(np.linspace(60, 2, 30) + np.random.default_rng(0).random(30))
    assert_adds_up(outlook(falling, 8, model))
    result = outlook(dataset({"late": falling.iloc[:-2], "whole": falling}), 8, model)
    np.testing.assert_allclose(result.parts("late").tail(8).to_numpy().sum(axis=1), result.one("late").point, atol=1e-9)


def test_estimated_parts_find_the_season_that_the_forecast_follows():
    explanation = explain(outlook(dated(seasonal(120, noise=0.2, slope=0)), 12, "seasonal_naive"))
    assert explanation.estimated
    np.testing.assert_allclose(
        explanation.ahead["Yearly season"], 10 * np.sin(2 * np.pi * np.arange(12) / 12), atol=0.5
    )


def test_a_model_that_ignores_the_season_is_not_credited_with_it():
    ahead = explain(outlook(dated(seasonal(120)), 12, "naive")).ahead
    assert not any("season" in name and ahead[name].any() for name in ahead)


def test_the_waterfall_ends_at_the_forecast():
    result = outlook(promoted(), 6, "auto", recipe=JUDGED)
    *parts, total = waterfall_chart(explain(result), 3, "y").data[0].x
    assert sum(parts) == pytest.approx(total) == result.table["forecast"][3]
