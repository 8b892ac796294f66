"""Each network is really trained here, for fewer steps than by default."""

from functools import cache

import numpy as np
import pytest

import core
from core.errors import LagwiseError
from core.evaluation.checks import caution, why_not
from core.features.settings import FeatureSet
from core.inputs import resolve
from core.models.contract import Request
from core.models.deep.networks import LOSS_CURVE
from core.models.prediction import MEDIAN
from core.models.registry import MODELS
from tests.models.helpers import history, noise
from tests.support import dated, seasonal

from .helpers import needs_extra

pytestmark = needs_extra
every_network = pytest.mark.parametrize("name", ["lstm", "tcn", "autoformer", "nhits"])
LENGTH, HORIZON = 400, 12
PROMOTION = (noise(LENGTH + HORIZON, 1) > 0.5).astype(float)
TRUTH = seasonal(LENGTH + HORIZON, noise=0, slope=0.02) + 12 * PROMOTION
VALUES = TRUTH[:LENGTH] + noise(LENGTH)


def promoted(promotion=PROMOTION):
    return history(VALUES, HORIZON, periods=(12,), known={"promotion": promotion})


def fit(name, past, request=None, **settings):
    return MODELS[name](**{"training_steps": 3} | settings).fit(past, request or Request(detail=True))


@cache
def trained(name):
    return fit(name, promoted(), training_steps=120, learning_rate=0.01)


@every_network
def test_it_learns_a_season_and_a_promotion(name):
    def miss(forecast):
        return np.abs(forecast - TRUTH[LENGTH:]).mean()

    naive, seasonal_naive = miss(VALUES[-1]), miss(VALUES[-HORIZON:])
    assert miss(trained(name).point) < min(0.3 * naive, 0.8 * seasonal_naive)


@every_network
def test_its_band_is_wider_than_the_noise_and_narrower_than_the_series(name):
    quantiles = trained(name).quantiles
    width = np.mean(quantiles[:, MEDIAN + 2] - quantiles[:, MEDIAN - 2])
    assert 0.7 < width / (2 * 1.2816) < 0.5 * VALUES.std()


@every_network
def test_its_loss_curve_falls(name):
    curve = trained(name).tables[LOSS_CURVE]
    assert list(curve.iloc[:, 0]) == list(range(20, 121, 20))
    assert (curve.iloc[-1, 1:] < curve.iloc[0, 1:]).all()


def test_on_noise_it_stops_early_and_goes_back_to_its_best_step():
    made = fit("nhits", history(noise(100), 3), training_steps=2_000)
    curve = made.tables[LOSS_CURVE].set_index("Training step")["Loss on the held-out span"]
    assert curve.index[-1] == curve.idxmin() + 100 < 2_000
    assert f"after {curve.idxmin()} steps" in made.description


def test_it_keeps_to_its_time_budget_and_says_so():
    made = fit("tcn", promoted(), training_steps=10**9, seconds=1e-6)
    assert list(made.tables[LOSS_CURVE].iloc[:, 0]) == [1]
    assert any("ran out" in note for note in made.notes)


def test_the_seed_decides_the_numbers_and_the_callers_own_is_left_alone():
    import torch

    before = torch.get_rng_state()
    first, again, other = (fit("tcn", promoted(), seed=seed).point for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.allclose(first, other)
    assert torch.equal(torch.get_rng_state(), before)


@every_network
def test_a_feature_that_is_switched_off_is_not_read(name):
    changed = np.append(PROMOTION[:LENGTH], 1 - PROMOTION[LENGTH:])
    without = Request(FeatureSet(without=("known_columns",)))
    assert np.array_equal(fit(name, promoted(changed), without).point, fit(name, promoted(), without).point)
    assert not np.allclose(fit(name, promoted(changed)).point, fit(name, promoted()).point)


def test_with_no_feature_at_all_it_still_reads_the_series():
    made = fit("tcn", promoted(), Request(FeatureSet(features=())))
    assert "reading the last 24 months. " in made.description and np.isfinite(made.quantiles).all()


def test_a_chosen_lag_lets_it_follow_a_leading_column():
    lead = noise(LENGTH + 2, 3)
    past = history(10 * lead[:LENGTH], 2, past={"lead": lead[2:]})
    chosen = FeatureSet(features=({"kind": "past_columns", "only_if_helpful": False},))
    made = fit("tcn", past, Request(chosen), training_steps=120, learning_rate=0.01)
    assert np.abs(made.point - 10 * lead[LENGTH:]).max() < 3


def test_one_network_for_all_series_teaches_a_short_one_its_season():
    values = seasonal(300 + HORIZON, noise=0.3, slope=0)
    start = dated(values, start="1950").index[-HORIZON - 9]
    panel = [history(values[:300], periods=(12,)), history(50 * values[291:300], periods=(12,), start=start)]
    assert "needs 48 values" in MODELS["tcn"]().predict(panel[1:], Request())[0]
    _, short = MODELS["tcn"](pooled=True, training_steps=100).predict(panel, Request())
    assert np.corrcoef(short.point, values[300:])[0, 1] > 0.9
    assert short.point.mean() == pytest.approx(5_000, rel=0.05)


@pytest.mark.parametrize(("shift", "scale"), [(1e12, 1), (0, 1e-9)])
def test_the_forecast_scales_with_the_data(shift, scale):
    plain, moved = (fit("nhits", history(values, periods=(12,))).point for values in (VALUES, shift + scale * VALUES))
    np.testing.assert_allclose((moved - shift) / scale, plain, atol=0.05)


def test_a_constant_is_continued():
    assert np.unique(fit("lstm", history(np.full(100, 7.0))).quantiles) == [7]


def test_too_little_data_is_said_before_any_training():
    model = MODELS["lstm"]()
    assert "too little data" in why_not(model, *resolve(dated(seasonal(50)), None, horizon=24))
    assert "usually needs thousands" in caution(model, *resolve(dated(seasonal(144)), None))
    assert not caution(model, *resolve(dated(seasonal(2_000), "D"), None))
    with pytest.raises(LagwiseError, match="needs 48 values"):
        core.forecast(dated(seasonal(30)), model=model)


def test_the_verdict_says_when_exponential_smoothing_wins():
    comparison = core.compare(dated(seasonal(120)), 6, ["ets", MODELS["tcn"](training_steps=1)])
    errors = comparison.leaderboard["mase"]
    assert "Exponential smoothing beat Convolutional network" in comparison.verdict
    assert comparison.verdict.endswith(f"with {1 - errors[0] / errors[1]:.0%} less error.")
