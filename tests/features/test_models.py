"""The models on the features."""

import numpy as np
import pandas as pd
import pytest

import core
from core.features.settings import Events, FeatureSet
from core.models.contract import Request
from core.models.history import History
from core.models.prediction import bands
from core.models.registry import MODELS
from core.models.regression import MODELS as ON_FEATURES
from core.models.regression.learners import least_squares
from core.models.regression.scaling import best_shape
from core.recipe import Recipe
from core.timeline import infer_timeline
from tests.support import dataset, dated, seasonal

from .support import walk

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
NAMES = [kind.name for kind in ON_FEATURES]


def history_of(values, horizon=12, freq="MS", start="2000-01-01", name="y", **more):
    times = pd.date_range(start, periods=len(values) + horizon, freq=freq)
    values = np.asarray(values, float)
    past, future = times[: len(values)], times[len(values) :]
    return History(name, past, values, np.ones(len(values), bool), future, infer_timeline(times), **more)


def fit(model, history, *features, detail=False, **chosen):
    return MODELS.parse(model).fit(history, Request(FeatureSet(features=features or None, **chosen), detail=detail))


def autoregression(length, weights, seed=0):
    from scipy.signal import lfilter

    return lfilter([1], [1, *(-np.array(weights))], np.random.default_rng(seed).normal(size=length))


@pytest.mark.parametrize("strategy", ["direct", "recursive"])
@pytest.mark.parametrize("name", NAMES)
def test_a_strong_trend_leaves_the_training_range_and_keeps_its_season(name, strategy):
    truth = seasonal(132, slope=2, noise=0)
    forecast = fit({"kind": name, "strategy": strategy}, history_of(seasonal(120, slope=2))).point
    assert forecast.max() > truth[:120].max() + 10
    assert np.abs(forecast - truth[120:]).mean() < 2.5


@pytest.mark.parametrize("features", [(), ("calendar",)])
@pytest.mark.parametrize("name", ["forest", "boosting"])
def test_trees_alone_follow_a_trend_too(name, features):
    values = seasonal(120, slope=2)
    assert fit({"kind": name, "linear_start": False}, history_of(values), *features).point[-1] > values.max() + 10


@pytest.mark.parametrize("name", NAMES)
def test_a_constant_stays_constant_and_a_line_stays_straight(name):
    flat = fit(name, history_of(np.full(40, 7.0)))
    np.testing.assert_allclose(flat.quantiles, 7)
    np.testing.assert_allclose(fit(name, history_of(5 + 3 * np.arange(40))).point, 5 + 3 * np.arange(40, 52), 2e-3)


@pytest.mark.parametrize("name", ["linear", "boosting"])
@pytest.mark.parametrize("unit", [1e-9, 1e12])
def test_results_scale_with_the_data(name, unit):
    plain, scaled = (fit(name, history_of(seasonal(72) * each)) for each in (1, unit))
    np.testing.assert_allclose(scaled.quantiles / unit, plain.quantiles, 1e-3)


def test_a_recursive_linear_model_is_the_least_squares_autoregression():
    from statsmodels.tsa.ar_model import AutoReg

    values = autoregression(500, [0.6, 0.25]) + 3
    model = {"kind": "linear", "strategy": "recursive", "baseline": "none"}
    found, expected = (
        fit(model, history_of(values, freq="D"), {"kind": "lags", "lags": [1, 2]}),
        AutoReg(values, 2).fit(),
    )
    np.testing.assert_allclose(list(found.coefficients.values()), expected.params)
    np.testing.assert_allclose(found.point, expected.forecast(12))
    np.testing.assert_allclose(found.fitted[2:], expected.fittedvalues)


def test_a_direct_model_fits_the_second_step_on_its_own():
    values = autoregression(2_000, [0.8])
    found = fit({"kind": "linear", "baseline": "none"}, history_of(values, 2, "D"), {"kind": "lags", "lags": [1]})
    expected = [np.polyval(np.polyfit(values[:-step], values[step:], 1), values[-1]) for step in (1, 2)]
    np.testing.assert_allclose(found.point, expected)


def test_ridge_and_elastic_net_match_scikit_learn():
    from sklearn import linear_model

    rng = np.random.default_rng(0)
    table = rng.normal(5, [1, 10, 100, 1], (200, 4))
    target, scaled = table @ [2, 0.3, -0.01, 0] + rng.normal(size=200), (table - table.mean(0)) / table.std(0)
    expected = linear_model.Ridge(0.5 * 200).fit(scaled, target).predict(scaled)
    np.testing.assert_allclose(least_squares(table, target, 0.5)(table), expected)
    found = MODELS["elastic_net"](penalty=0.1).learn(table, target, 0)
    expected = linear_model.ElasticNet(0.1).fit(scaled, target / target.std()).predict(scaled) * target.std()
    np.testing.assert_allclose(found(table), expected, 1e-3)
    assert found.slopes[3] == 0


@pytest.mark.parametrize("name", ["forest", "boosting", "mlp"])
def test_flexible_models_learn_a_bend_that_a_line_cannot(name):
    heat = np.random.default_rng(0).uniform(-2, 2, 620)
    values = 10 * np.abs(heat) + np.random.default_rng(1).normal(0, 0.5, 620)
    history = history_of(values[:600], 20, "D", known=pd.DataFrame({"heat": heat}))
    flexible, straight = (
        np.abs(fit(one, history, {"kind": "known_columns", "bends": False}).point - values[600:]).mean()
        for one in (name, "linear")
    )
    assert flexible < straight / 2


@pytest.mark.parametrize(("effect", "slopes"), [(np.abs, 4), (np.positive, 1)])
def test_a_linear_model_bends_a_known_column_only_if_its_effect_is_curved(effect, slopes):
    heat, noise = np.random.default_rng(0).normal(size=(2, 620))
    history = history_of((10 * effect(heat) + noise)[:600], 20, "D", known=pd.DataFrame({"heat": heat}))
    found = fit("linear", history, "known_columns")
    assert len(found.coefficients) == 1 + slopes
    np.testing.assert_allclose(found.point, 10 * effect(heat[600:]), atol=0.7)


@pytest.mark.parametrize("scale", ["none", "square_root", "log"])
@pytest.mark.parametrize("strategy", ["direct", "recursive"])
def test_parts_add_up_to_the_fit_and_the_forecast_and_change_neither(scale, strategy):
    model, history = {"kind": "ridge", "scale": scale, "strategy": strategy}, history_of(seasonal())
    found = fit(model, history, detail=True)
    assert list(found.parts) == ["Level", "Calendar", "Lags", "Windows"]
    np.testing.assert_allclose(sum(found.parts.values()), [*found.fitted, *found.point])
    np.testing.assert_array_equal(found.quantiles, fit(model, history).quantiles)


def test_the_effects_of_a_promotion_and_a_holiday_are_recovered_and_forecast():
    rng, times = np.random.default_rng(0), pd.date_range("2020-01-01", "2023-12-31")
    promotion, christmas = rng.random(len(times)) < 0.1, times.strftime("%m-%d") == "12-25"
    values = 100 + 20 * promotion - 60 * christmas + rng.normal(size=len(times))
    more = {"known": pd.DataFrame({"promotion": promotion}), "events": Events(country="US")}
    found = fit("linear", history_of(values[:-14], 14, "D", "2020-01-01", **more))
    assert found.coefficients["promotion"] == pytest.approx(20, abs=0.5)
    assert np.abs(found.point - values[-14:]).max() < 5


@pytest.mark.parametrize("strategy", ["direct", "recursive"])
def test_bands_cover_what_they_claim_and_widen_with_the_step(strategy):
    inside, widths = [], []
    for seed in range(40):
        values = walk(212, seed) - 50
        band = bands(fit({"kind": "ridge", "strategy": strategy}, history_of(values[:200])).quantiles, [80])
        inside.append((band["lo_80"] <= values[200:]) & (values[200:] <= band["hi_80"]))
        widths.append(band["hi_80"] - band["lo_80"])
    assert 0.72 <= np.mean(inside) <= 0.9
    np.testing.assert_allclose(np.median(widths, axis=0), 2 * 1.2816 * np.sqrt(np.arange(1, 13)), 0.3)


def test_bands_of_a_model_that_memorises_its_training_rows_are_still_wide():
    noise = np.random.default_rng(0).normal(size=300)
    found = fit(
        {"kind": "boosting", "trees": 60, "leaves": 64, "leaf_size": 1, "learning_rate": 1}, history_of(noise, 1)
    )
    assert np.std((noise - found.fitted)[-200:]) < 0.3
    assert np.ptp(list(bands(found.quantiles, [80]).values())) > 2 * 1.2816


def test_swings_that_grow_with_the_level_get_a_log_and_steady_ones_do_not():
    assert best_shape(np.exp(seasonal(slope=1) / 50), 12) == "log"
    assert best_shape(seasonal(slope=2), 12) == "none"


def test_intermittent_demand_is_forecast_near_its_mean():
    rng = np.random.default_rng(0)
    values = (rng.random(400) < 0.3) * rng.poisson(5.7, 400)
    found = fit("boosting", history_of(values, 28, "D"))
    assert found.is_mean
    assert found.point.mean() == pytest.approx(1.7, abs=0.5)


@pytest.mark.parametrize("name", ["linear", "boosting"])
def test_one_wild_spike_does_not_come_back(name):
    values = seasonal(96)
    spiked = values + 400 * (np.arange(96) == 88)
    found = fit(name, history_of(spiked))
    assert np.abs(found.point - fit(name, history_of(values)).point).max() < 3
    assert "1 wild value" in found.notes[0]


def test_the_effect_of_a_long_promotion_ends_when_the_promotion_does():
    rng = np.random.default_rng(0)
    promotion = np.repeat([*rng.integers(2, size=39), 1, 0], 10)
    values = 100 + 20 * promotion + rng.normal(0, 0.3, 410).cumsum()
    found = fit("linear", history_of(values[:400], 10, "D", known=pd.DataFrame({"promotion": promotion})))
    assert found.coefficients["promotion"] == pytest.approx(20, abs=0.5)
    np.testing.assert_allclose(found.point, values[399] - 20, atol=1)


def test_a_leading_column_is_kept_and_a_useless_one_dropped():
    lead, noise = np.random.default_rng(0).normal(size=(2, 301))
    found = fit("linear", history_of(5 * lead[:-1], 1, "D", past=pd.DataFrame({"lead": lead[1:], "noise": noise[1:]})))
    assert found.point[0] == pytest.approx(5 * lead[-1])
    assert found.notes == ("Left out for not helping within the training span: 'noise'.",)


def test_choose_for_me_drops_a_useless_family_and_keeps_the_useful_one():
    values = np.tile([0, 9, 3, 7, 1, 8, 2], 30) + np.random.default_rng(0).normal(size=210)
    features = {"kind": "calendar", "parts": ["day_of_week"]}, {"kind": "tsfeatures"}
    found = fit("linear", history_of(values, 7, "D"), *features, choose=True)
    assert "(calendar)" in found.description
    assert "extracted" in found.notes[0]


@pytest.mark.parametrize(
    "model", ["boosting", {"kind": "ridge", "strategy": "recursive"}, {"kind": "linear", "pooled": True}]
)
def test_nothing_after_an_origin_changes_the_forecasts_made_there(model):
    recipe = Recipe.parse({"features": {"choose": True}, "validation": {"folds": 1}})
    found = []
    for shift in (0, 500):
        values = np.array([seasonal(72, seed=seed) for seed in range(2)]) + shift * (np.arange(72) >= 66)
        values[:, 64:66] = np.nan
        data = dataset({"a": dated(values[0]), "b": dated(values[1])}, part=values.ravel() / 2)
        (run,) = core.compare(data, 6, [model], recipe=recipe).runs.values()
        found.append(run.quantiles)
    assert found[0].shape == (12, 13)
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize("strategy", ["direct", "recursive"])
@pytest.mark.parametrize("name", ["ridge", "boosting"])
def test_a_pooled_model_lends_its_season_to_a_young_series_at_any_scale(name, strategy):
    truth = seasonal(84, noise=0, slope=0)
    panel = [
        history_of(seasonal(72, seed=seed, slope=0) * 10.0**seed, name=str(seed), static={"shop": "ab"[seed % 2]})
        for seed in range(8)
    ]
    panel += [history_of(truth[63:72], start="2005-04-01", name="young"), history_of(truth[:60], 24, name="stale")]
    panel.append(history_of([3], start="2005-12-01", name="new"))
    model = MODELS[name](pooled=True, strategy=strategy)
    *grown, young, stale, new = model.predict(panel, Request())
    assert model.pools_series
    for seed, found in enumerate(grown):
        np.testing.assert_allclose(found.point / 10.0**seed, truth[72:], atol=4)
    assert np.corrcoef(young.point, truth[72:])[0, 1] > 0.8
    np.testing.assert_allclose(stale.point, truth[60:], atol=4)
    assert np.isfinite(new.quantiles).all()
    assert "shared by 11 series" in new.description


def test_a_horizon_longer_than_the_history_can_teach_is_reached_in_blocks():
    found = fit("ridge", history_of(seasonal(48, noise=0.3), 60))
    assert "16 months at a time" in found.description
    assert np.abs(found.point - seasonal(108, noise=0)[48:]).mean() < 3


def test_what_cannot_apply_gives_a_reason():
    history = history_of(seasonal(40) - 100)
    assert "above zero" in MODELS["ridge"](scale="log").predict([history], Request())[0]
    assert "Tick a family" in MODELS["ridge"]().predict([history], Request(FeatureSet(features=())))[0]
    assert "Shorten the gap" in MODELS["ridge"]().predict([history], Request(FeatureSet(gap=40)))[0]
