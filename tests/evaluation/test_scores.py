import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from utilsforecast import losses

from core.evaluation.scores import score
from core.evaluation.settings import Validation
from core.models.classical.baselines import Naive
from core.models.prediction import PROBABILITIES
from core.recipe import Recipe
from tests.support import dataset, dated, seasonal

from .builders import run_of

SERIES = {name: dated(size * seasonal(72, seed=size, noise=4)) for name, size in (("a", 1), ("b", 7), ("c", 40))}


@pytest.fixture(scope="module")
def run():
    return run_of(dataset(SERIES), Naive(), horizon=6)


def test_each_fold_agrees_with_utilsforecast(run):
    ours = score(run, ["series", "fold"]).set_index(["series", "fold"])
    table = run.with_bands([80, 95]).rename(columns={"series": "unique_id", "time": "ds", "actual": "y"})
    table = table.rename(columns={f"{s}_{n}": f"forecast-{s}-{n}" for s in ("lo", "hi") for n in (80, 95)})
    whole = pd.concat(pd.DataFrame({"unique_id": n, "ds": s.index, "y": s.to_numpy()}) for n, s in SERIES.items())
    for fold, test in table.groupby("fold"):
        train, model = whole[whole["ds"] < test["ds"].min()].reset_index(drop=True), ["forecast"]
        theirs = {
            "me": -losses.bias(test, model)["forecast"],
            "mae": losses.mae(test, model)["forecast"],
            "rmse": losses.rmse(test, model)["forecast"],
            "mape": 100 * losses.mape(test, model)["forecast"],
            "smape": 200 * losses.smape(test, model)["forecast"],
            "mase": losses.mase(test, model, 12, train)["forecast"],
            "rmsse": losses.rmsse(test, model, 12, train)["forecast"],
            **{f"coverage_{n}": losses.coverage(test, model, n)["forecast"] for n in (80, 95)},
        }
        for name, values in theirs.items():
            np.testing.assert_allclose(ours.xs(fold, level="fold")[name], values, rtol=1e-10, err_msg=name)


def test_each_series_agrees_with_scikit_learn(run):
    for ours in score(run, "series").itertuples():
        rows = (run.forecasts["series"] == ours.series).to_numpy()
        actual, forecast = run.forecasts["actual"][rows], run.forecasts["forecast"][rows]
        pinball = {
            p: metrics.mean_pinball_loss(actual, run.quantiles[rows, place], alpha=p)
            for place, p in enumerate(PROBABILITIES)
            if 0.025 <= p <= 0.975
        }
        assert ours.mae == pytest.approx(metrics.mean_absolute_error(actual, forecast))
        assert ours.rmse == pytest.approx(metrics.root_mean_squared_error(actual, forecast))
        assert ours.mape == pytest.approx(100 * metrics.mean_absolute_percentage_error(actual, forecast))
        assert ours.mpe == pytest.approx(100 * (1 - forecast / actual).mean())
        assert ours.pinball == pytest.approx(np.mean(list(pinball.values())))
        # The interval score is the two bounds' pinball losses, times 2 / α.
        assert ours.interval_80 == pytest.approx(10 * (pinball[0.1] + pinball[0.9]))
        assert ours.interval_95 == pytest.approx(40 * (pinball[0.025] + pinball[0.975]))


def test_scores_by_step_and_weights_match_a_plain_group_by(run):
    miss = run.forecasts.assign(miss=(run.forecasts["actual"] - run.forecasts["forecast"]).abs())
    by_step = score(run, "step")
    assert list(by_step["step"]) == [1, 2, 3, 4, 5, 6]
    np.testing.assert_allclose(by_step["mae"], miss.groupby("step")["miss"].mean())
    each = miss.groupby("series")["miss"].mean()
    assert score(run, weights={"a": 3, "c": 1})["mae"].item() == pytest.approx((3 * each["a"] + each["c"]) / 4)


def test_training_error_is_that_of_the_fitted_values():
    series = SERIES["a"]
    scores = score(run_of(series, Naive(), Recipe(validation=Validation(folds=1)), 6))
    changes = series[:-6].diff()
    assert scores["train_mae"].item() == pytest.approx(changes.abs().mean())
    assert scores["train_rmse"].item() == pytest.approx((changes**2).mean() ** 0.5)


@pytest.mark.parametrize("odd", [0, -3])
def test_mape_is_undefined_with_a_zero_or_a_negative(odd):
    spoilt = SERIES["a"].copy()
    spoilt.iloc[-2] = odd
    run = run_of(dataset({**SERIES, "a": spoilt}), Naive(), horizon=6)
    assert score(run)[["mape", "mpe"]].isna().all(axis=None)
    assert score(run).drop(columns=["mape", "mpe"]).notna().all(axis=None)
    assert list(score(run, "series")["mape"].isna()) == [True, False, False]


def test_a_filled_gap_is_never_scored():
    series = dated(np.arange(40.0))
    series.iloc[[-3, -2]] = np.nan
    scores = score(run_of(series, Naive(), Recipe(validation=Validation(folds=1)), 4))
    assert scores["count"].item() == 2
    assert scores["mae"].item() == (1 + 4) / 2


@given(st.sampled_from([1e-9, 1e-3, 7.0, 1e12]), st.integers(0, 5))
def test_scores_scale_with_the_data_or_not_at_all(factor, seed):
    series = dated(seasonal(60, seed=seed))
    plain, scaled = (score(run_of(series * by, Naive(), horizon=5)).iloc[0] for by in (1, factor))
    free, in_units = ["mase", "rmsse", "mape", "smape", "coverage_80"], ["me", "mae", "rmse", "pinball", "interval_95"]
    np.testing.assert_allclose(scaled[free], plain[free], rtol=1e-8)
    np.testing.assert_allclose(scaled[in_units], factor * plain[in_units], rtol=1e-8)
