"""Bands after differencing are the same whichever call asks for them."""

import numpy as np
import pandas as pd
import pytest

import core
from tests.support import dated


@pytest.mark.parametrize("model", ["auto", "ets", "arima"])
@pytest.mark.parametrize("preparation", [{"differences": 1}, {"seasonal_difference": True}])
def test_the_table_is_the_same_with_and_without_details(model, preparation):
    data, recipe = core.sample("airline"), core.Recipe.parse({"preparation": preparation})
    detailed = core.outlook(data, model=model, recipe=recipe).table
    pd.testing.assert_frame_equal(core.forecast(data, model=model, recipe=recipe), detailed)


def test_differenced_noise_keeps_bands_near_the_true_width():
    noise = dated(np.random.default_rng(0).normal(100, 5, 200))
    table = core.forecast(noise, 24, "arima", recipe=core.Recipe.parse({"preparation": {"differences": 1}}))
    assert 0.8 < (table["hi_80"] - table["lo_80"]).iloc[-1] / (2 * 1.2816 * 5) < 2
