import numpy as np
import pandas as pd
import pytest

import core
from core.recipe import Recipe
from tests.support import dated, seasonal

RECIPE = Recipe.parse({"features": {"features": ["regime", "anomaly"]}})
VALUES = seasonal(200, slope=0) + 10 * (np.arange(200) >= 100) + 20 * (np.arange(200) == 160)


@pytest.fixture(scope="module")
def table():
    return core.build_features(dated(VALUES), 1, RECIPE)


def test_a_regime_is_recognised_after_it_begins_and_dated_from_its_beginning(table):
    assert set(table["regime number"][1:101]) == {1}
    assert set(table["regime number"][115:]) == {2}
    assert table["steps in regime"][150] == 50
    assert table["level of regime"][150] == pytest.approx(VALUES[100:150].mean())


def test_a_spike_is_flagged_in_the_row_after_it(table):
    assert list(table.index[120:][table["anomaly flag"][120:] == 1]) == [161]


def test_later_values_change_no_earlier_row(table):
    other = core.build_features(dated(np.where(np.arange(200) < 104, VALUES, VALUES - 10)), 1, RECIPE)
    pd.testing.assert_frame_equal(table.iloc[:105, 3:], other.iloc[:105, 3:], check_exact=True)


def test_a_model_forecasts_with_them():
    recipe = RECIPE.set("features.features", ("regime", "anomaly", "lags", "calendar"))
    forecast = core.forecast(dated(VALUES), 12, "ridge", recipe=recipe)
    assert forecast["forecast"].mean() == pytest.approx(110, abs=3)
