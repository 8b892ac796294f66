import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.tsa.stattools import acovf

from core.evaluation.significance import diebold_mariano, holm


@pytest.mark.parametrize("count", [3, 5, 40])
def test_without_overlap_the_corrected_test_is_the_paired_t_test(count):
    gaps = np.random.default_rng(count).normal(0.5, 1, count)
    assert diebold_mariano(gaps) == pytest.approx(stats.ttest_1samp(gaps, 0).pvalue)


def test_with_overlap_it_follows_harvey_leybourne_and_newbold():
    gaps = np.convolve(np.random.default_rng(0).normal(0.3, 1, 42), np.ones(3), "valid")
    covariances = acovf(gaps, nlag=2)
    statistic = gaps.mean() / np.sqrt((covariances[0] + 2 * covariances[1:].sum()) / 40)
    corrected = statistic * np.sqrt((40 + 1 - 2 * 3 + 3 * 2 / 40) / 40)
    assert diebold_mariano(gaps, 3) == pytest.approx(2 * stats.t.sf(abs(corrected), 39))


@pytest.mark.parametrize(("count", "overlap", "most"), [(5, 1, 0.065), (20, 1, 0.065), (6, 2, 0.08), (50, 4, 0.1)])
def test_equally_good_models_are_told_apart_about_one_time_in_twenty(count, overlap, most):
    shocks = np.random.default_rng(1).normal(size=(2_000, count + overlap - 1))
    rejected = [diebold_mariano(np.convolve(row, np.ones(overlap), "valid"), overlap) < 0.05 for row in shocks]
    assert 0.025 < np.mean(rejected) < most


def test_too_few_folds_give_no_p_value():
    assert np.isnan(diebold_mariano(np.array([1.0, 2.0])))
    assert np.isnan(diebold_mariano(np.arange(5.0), overlap=2))


def test_identical_losses_do_not_differ():
    assert diebold_mariano(np.zeros(5)) == 1


@pytest.mark.parametrize("p_values", [[0.3], [0.04, 0.001, 0.6, 0.012, 0.012, 0.9, 0.011]])
def test_holm_agrees_with_statsmodels_and_passes_over_missing_tests(p_values):
    adjusted = holm(np.array([np.nan, *p_values]))
    assert np.isnan(adjusted[0])
    np.testing.assert_allclose(adjusted[1:], multipletests(p_values, method="holm")[1])
