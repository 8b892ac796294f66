import numpy as np
import pytest
from statsmodels.stats.diagnostic import acorr_ljungbox

import core
from core.evaluation.residuals import ljung_box
from tests.support import dated, seasonal

from .builders import Level

NOISE = np.random.default_rng(3).normal(size=400)


def left_by(model, values):
    result = core.compare(dated(values), 6, [model])
    return result.residuals(result.recommended)


@pytest.mark.parametrize(("lags", "terms"), [(10, 0), (24, 3)])
def test_ljung_box_agrees_with_statsmodels(lags, terms):
    ours, theirs = ljung_box(NOISE, lags, terms), acorr_ljungbox(NOISE, [lags], model_df=terms).iloc[0]
    assert (ours.statistic, ours.p_value) == pytest.approx((theirs["lb_stat"], theirs["lb_pvalue"]))


def test_ljung_box_keeps_its_size_across_gaps():
    random = np.random.default_rng(0)
    gappy = np.where(random.random((500, 200)) < 0.3, np.nan, random.normal(size=(500, 200)))
    assert 0.02 < np.mean([ljung_box(values, 10).p_value < 0.05 for values in gappy]) < 0.09


def test_the_right_model_leaves_noise():
    left = left_by("naive", 100 + NOISE.cumsum())
    np.testing.assert_allclose(left.values, NOISE[1:-6], atol=1e-9)
    assert "could be noise" in left.memory
    assert "centre on zero" in left.over_time
    assert "no clear change" in left.over_time
    assert "evenly" in left.shape
    assert "about as common" in left.tails


def test_a_missed_season_trend_and_growing_spread_are_read_out():
    values = seasonal(200, noise=0.1) + 30 * (np.arange(200) % 12 == 0)
    assert "12 months apart" in left_by("naive", values).memory
    growing = left_by("naive", np.exp((0.01 + 0.01 * NOISE).cumsum()))
    assert "too low" in growing.over_time
    assert "times as large in the second half" in growing.over_time
    assert "above the fit" in growing.shape
    assert "more common" in growing.tails


def test_arma_terms_cost_degrees_of_freedom():
    test = left_by({"kind": "arima", "p": 2, "d": 0, "q": 1}, 50 + NOISE).test
    assert test.lags - test.freedom == 3


def test_a_filled_value_has_no_residual():
    values = 100 + NOISE[:60].cumsum()
    values[20] = np.nan
    left = left_by("naive", values)
    assert list(left.times[np.isnan(left.values)]) == [dated(values).index[20]]


def test_test_errors_stand_in_where_a_model_has_no_fitted_values(register):
    register(Level)
    left = left_by(Level(), NOISE)
    assert not left.in_training
    np.testing.assert_allclose(left.values, NOISE[-30:])


def test_a_perfect_fit_says_that_nothing_is_left():
    with pytest.raises(core.LagwiseError, match="nothing left"):
        left_by("naive", np.full(60, 3.0))
