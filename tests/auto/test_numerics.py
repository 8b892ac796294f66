"""The fast routines against slow, plain ones."""

import numpy as np
import pytest
from scipy.linalg import block_diag
from statsmodels.tsa.statespace.kalman_filter import KalmanFilter

from core.models.auto.kriging import krige, part, whitened
from core.models.auto.spectrum import even_start, fit_sizes, shapes_for
from core.models.auto.structural import FAMILIES, SEASON, _system, run_bank
from tests.support import seasonal


def toeplitz(covariance):
    steps = np.arange(len(covariance))
    return covariance[np.abs(steps[:, None] - steps)]


def test_kriging_equals_the_normal_equations():
    lags, values = np.arange(50), np.random.default_rng(0).normal(size=40)
    wave = np.cos(2 * np.pi * lags / 7) * 0.99**lags
    covariance = wave + 0.8**lags + (lags == 0)
    matrix = toeplitz(covariance)
    result = krige(values, covariance, np.array([19]), 5, loadings=True)
    solved = np.linalg.solve(matrix[:40, :40], values)
    assert result.path[40:] == pytest.approx(matrix[40:, :40] @ solved)
    assert result.past[0] == pytest.approx(matrix[20:25, :20] @ np.linalg.solve(matrix[:20, :20], values[:20]))
    assert result.response == pytest.approx(np.linalg.cholesky(matrix)[40:, 40])
    assert part(wave, result.loadings) == pytest.approx(toeplitz(wave)[:, :40] @ solved)


@pytest.mark.parametrize("length", [1, 32, 75])
def test_whitening_equals_a_solve_with_the_cholesky_factor(length):
    covariance, table = 0.9 ** np.arange(80) + (np.arange(80) == 0), np.random.default_rng(0).normal(size=(3, length))
    factor = np.linalg.cholesky(toeplitz(covariance[:length]))
    assert whitened(table, covariance) == pytest.approx(np.linalg.solve(factor, table.T).T)


@pytest.mark.parametrize("seasons", [{"week": 7}, {"year": 52.18}, {"day": 24, "week": 168}])
def test_every_shape_is_a_covariance(seasons):
    for covariance in shapes_for(340, 340, seasons).covariances:
        assert np.linalg.eigvalsh(toeplitz(covariance)).min() > -1e-7


def test_the_spectrum_recovers_an_autoregression():
    shocks = np.random.default_rng(0).normal(size=4_000)
    values = np.convolve(shocks, 0.7 ** np.arange(60))[:4_000]
    shapes = shapes_for(4_000, 4_010, {})
    covariance = fit_sizes(values, shapes, even_start(shapes), 200)[0] @ shapes.covariances
    response = krige(values, covariance, np.arange(0), 0).response
    assert response[:4] == pytest.approx(0.7 ** np.arange(4), abs=0.06)


def test_the_bank_s_forecasts_use_no_later_value():
    values = seasonal(70)
    early, late = run_bank(values[:40], 12, 6), run_bank(values, 12, 6)
    assert late.trend[:, :40] + late.season[:, :40] == pytest.approx(early.trend + early.season)


@pytest.mark.parametrize(("period", "length"), [(1, 40), (4, 70), (12, 150), (24, 192)])
def test_the_bank_s_evidence_is_that_of_statsmodels_kalman_filter(period, length):
    values, family = seasonal(length), period % len(FAMILIES)
    moves, noise, shocks, prior = (each[family] for each in _system(period))
    size, likelihoods = SEASON + period, []
    design = np.zeros((1, size, length))
    design[0, [0, 3]] = design[0, SEASON + np.arange(length) % period, np.arange(length)] = 1
    transition = block_diag(moves, np.eye(period))
    for model in range(len(noise)):
        reference = KalmanFilter(1, size, tolerance=0)
        reference.bind(values.copy())
        reference["design"], reference["obs_cov"] = design, noise[[[model]]]
        reference["transition"], reference["selection"] = transition, np.eye(size)
        reference["state_cov"] = shocks[..., model]
        reference.initialize_known(values[0] * np.eye(size)[0], prior[..., model])
        done = reference.filter()
        errors, variances = done.forecasts_error[0, 1:], done.forecasts_error_cov[0, 0, 1:]
        likelihoods.append(-0.5 * ((length - 1) * np.log(np.sum(errors**2 / variances)) + np.log(variances).sum()))
    assert run_bank(values, period, 1).evidence[family] == pytest.approx(np.logaddexp.reduce(likelihoods), abs=1e-3)


def test_the_bank_agrees_with_a_regression_on_a_line_and_a_fixed_season():
    steps = np.arange(132)
    design, values = np.column_stack([steps, np.eye(12)[steps % 12]]), seasonal(120)
    bank, family = run_bank(values, 12, 12), list(FAMILIES).index("a steady trend")
    expected = design[120:] @ np.linalg.lstsq(design[:120], values)[0]
    assert bank.trend[family, -1] + bank.season[family, -1] == pytest.approx(expected, abs=0.5)
    assert bank.seasonal_odds > 20
