import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.forecasting.forecast import outlook
from core.forecasting.totals import over_horizon
from core.models.paths import sample_paths
from core.models.prediction import Prediction, normal_quantiles
from tests.forecasting.processes import HORIZON, history_and_futures
from tests.support import dated


def normal(spread, **more):
    point = np.zeros(len(spread))
    return Prediction(point, normal_quantiles(point, np.asarray(spread, float)), **more)


@given(st.lists(st.floats(0.1, 50), min_size=1, max_size=12))
def test_each_step_has_the_quantiles_of_the_bands(spread):
    paths = sample_paths(normal(spread), 2_000)
    np.testing.assert_allclose(np.quantile(paths, 0.9, axis=0), 1.2816 * np.array(spread), rtol=0.005)


@pytest.mark.parametrize(
    ("spread", "variance"),
    [
        (np.ones(12), 12),
        (np.sqrt(np.arange(1, 13)), sum(k**2 for k in range(1, 13))),
        (np.sqrt(np.arange(12) // 4 + 1), 4 * (1 + 4 + 9)),
    ],
    ids=["noise", "random walk", "seasonal walk"],
)
def test_the_variance_of_a_total_is_the_textbook_one(spread, variance):
    assert sample_paths(normal(spread), 8_000).sum(axis=1).var() == pytest.approx(variance, rel=0.06)


def test_ties_in_a_models_own_paths_do_not_tie_the_steps_together():
    own = (np.random.default_rng(0).random((4_000, 2)) < 0.2).astype(float)
    assert abs(np.corrcoef(sample_paths(normal([1, 1], paths=own)).T)[0, 1]) < 0.05


def test_a_few_paths_are_mixed_into_many_with_the_same_correlation():
    few = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 40)
    paths = sample_paths(normal([1, 1], paths=few), 3_000)
    assert len(paths) == 3_000
    assert np.corrcoef(paths.T)[0, 1] == pytest.approx(np.corrcoef(few.T)[0, 1], abs=0.03)


@pytest.mark.parametrize(
    ("model", "process"),
    [
        ("mean", "noise"),
        ("mean", "autoregression"),
        ("naive", "walk"),
        ("ses", "walk"),
        ("seasonal_naive", "wandering season"),
        ("theta", "wandering season"),
        ("gam", "trend and season"),
        ("arima", "autoregression"),
        ("auto", "walk"),
        ("auto", "noise"),
    ],
)
def test_80_percent_bands_on_totals_cover_75_to_85_percent(model, process):
    held = []
    for seed in range(50):
        history, futures = history_and_futures(process, seed)
        _, low, high = over_horizon(outlook(dated(history), HORIZON, model).one(), "sum", 80)
        held.append(np.mean((low <= futures.sum(axis=1)) & (futures.sum(axis=1) <= high)))
    assert 0.75 <= np.mean(held) <= 0.85
