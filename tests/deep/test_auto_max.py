import numpy as np
import pandas as pd
import pytest

import core
from core.models.auto import Auto
from core.models.contract import Request
from core.models.deep.auto_max import CORRECTION, SLOW_SEASONS
from core.models.registry import MODELS
from tests.models.helpers import history, noise
from tests.support import dated, seasonal

from .helpers import needs_extra, with_weights

pytestmark = needs_extra


def predict(name, past, detail=False):
    return with_weights(MODELS.parse(name)).predict([past], Request(detail=detail))[0]


def test_with_nothing_to_take_out_it_is_the_weighted_mean_of_its_members():
    past = history(seasonal(200, 24), 6, "h", (24,))
    own, other, blend = (predict(name, past, detail=True) for name in ("auto", "chronos2", "auto-max"))
    widened = 1.05 * other.quantiles - 0.05 * other.point[:, None]
    np.testing.assert_allclose(blend.quantiles, 0.4 * own.quantiles + 0.6 * widened, rtol=1e-6)
    np.testing.assert_allclose(blend.parts[CORRECTION][-6:], blend.point - own.point)


def test_it_keeps_the_whole_of_a_holiday_that_chronos_cannot_see():
    days = pd.date_range("2019-01-01", "2021-12-31")
    wave = 20 * np.sin(2 * np.pi * days.dayofyear / 365.25)
    truth = np.asarray(200 + wave - 80 * ((days.month == 12) & (days.day == 25)))
    past = history(truth[:-14] + noise(len(days) - 14), 14, "D", None, "2019-01-01")
    assert SLOW_SEASONS[0] in Auto().fit(past, Request(detail=True)).parts
    np.testing.assert_allclose(predict("auto-max", past).point, truth[-14:], atol=8)


def test_a_wild_spike_does_not_come_back_as_a_season():
    values = seasonal(132)
    spiked = values[:120] + 400 * (np.arange(120) == 113)
    made = core.forecast(dated(spiked), 12, with_weights(MODELS.parse("auto-max")))
    np.testing.assert_allclose(made["forecast"], values[120:], atol=8)


@pytest.mark.parametrize(
    "values",
    [seasonal(40), [3.0, 4.0], np.arange(100.0), (noise(200) > 0.6) * 5.0],
    ids=["short", "two values", "straight line", "often zero"],
)
def test_where_chronos_has_nothing_to_add_it_is_auto_and_says_so(values):
    own, blend = (predict(name, history(values, 4)) for name in ("auto", "auto-max"))
    assert np.array_equal(blend.point, own.point) and np.array_equal(blend.quantiles, own.quantiles)
    assert blend.description.startswith("Chronos-2 is left out: ")
