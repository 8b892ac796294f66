"""The pretrained models really run here, and are checked against their own library."""

from dataclasses import replace

import numpy as np
import pytest

import core
from core.models.contract import Request
from core.models.deep import chronos
from core.models.deep.weights import PUBLIC_DATA
from core.models.prediction import MEDIAN
from core.models.registry import MODELS
from tests.models.helpers import backtest, history, noise
from tests.support import dataset, dated, seasonal

from .helpers import TINY_BOLT, needs_extra, with_weights

pytestmark = needs_extra
CHRONOS2 = MODELS.parse("chronos2")
both = pytest.mark.parametrize("model", [TINY_BOLT, CHRONOS2], ids=lambda model: model.name)


def predict(model, *panel):
    return with_weights(model).predict(panel, Request())


@both
def test_it_gives_the_librarys_own_quantiles_and_beats_naive(model):
    import torch
    from chronos import BaseChronosPipeline

    values = seasonal(132)
    (made,) = predict(model, history(values[:120]))
    pipeline = BaseChronosPipeline.from_pretrained(model.weights.found(), use_kernels=False)
    quantiles, _ = pipeline.predict_quantiles([torch.tensor(values[:120]).float()], 12, [0.1, 0.5, 0.9])
    np.testing.assert_allclose(made.quantiles[:, MEDIAN - 2 : MEDIAN + 3 : 2], quantiles[0].reshape(12, 3), rtol=1e-4)
    assert np.abs(made.point - values[120:]).mean() < 0.5 * np.abs(values[119] - values[120:]).mean()


@both
def test_it_fetches_no_compiled_code(model):
    assert not chronos._pipeline(with_weights(model).weights.found(), *model.classes).model.use_kernels


@both
def test_folds_and_series_share_one_pass_and_get_what_they_would_alone(model, monkeypatch):
    series = {name: dated(seasonal(60, seed=seed)) for seed, name in enumerate("abc")}
    alone = backtest(with_weights(model), series["b"], 4, [8])
    passes, run, loads = [], type(model)._run, chronos._pipeline.cache_info().misses
    monkeypatch.setattr(type(model), "_run", lambda *given: passes.append(len(given[2])) or run(*given))
    together = backtest(model, dataset(series), 4, [8, 4]).forecasts.query("series == 'b' and fold == 0")
    assert passes == [6] and chronos._pipeline.cache_info().misses == loads
    np.testing.assert_allclose(together["forecast"], alone.forecasts["forecast"], rtol=1e-5)


def test_chronos2_follows_a_known_column_even_beside_a_series_without_one():
    price = noise(104, 5)
    values = 50 - 8 * price + 0.3 * noise(104)
    told, blind = predict(CHRONOS2, history(values[:96], 8, known={"price": price}), history(values[:96], 8))
    assert np.abs(told.point - values[96:]).mean() < 0.5 * np.abs(blind.point - values[96:]).mean()


def test_series_inform_each_other_only_when_asked_and_never_across_folds():
    one, others = history(seasonal(20), 4), [history(seasonal(40, seed=seed), 4) for seed in (1, 2)]
    pooled = with_weights(CHRONOS2.replace(pooled=True))
    first, second = (predict(pooled, one, other)[0].point for other in others)
    assert not np.allclose(first, second)
    (early, _), _ = pooled.predict_folds([[one, others[0]], others], [Request()] * 2)
    assert np.array_equal(early.point, first)


def test_a_filled_value_reaches_it_as_a_gap():
    past = history(seasonal(61), observed=np.arange(61) != 55)
    spoiled = replace(past, values=np.where(past.observed, past.values, 90))
    first, second = predict(TINY_BOLT, past, spoiled)
    np.testing.assert_allclose(first.point, second.point, rtol=1e-4)


@pytest.mark.parametrize(("shift", "scale"), [(1e12, 1), (0, 1e-9), (5, 0)])
def test_the_forecast_scales_with_the_data(shift, scale):
    plain, moved = predict(TINY_BOLT, history(seasonal()), history(shift + scale * seasonal()))
    np.testing.assert_allclose(moved.point - shift, scale * plain.point, rtol=1e-3)


def test_demand_that_is_mostly_zero_is_forecast_by_its_mean():
    random = np.random.default_rng(0)
    values = (random.random(300) < 0.3) * random.poisson(5.7, 300)
    (made,) = predict(CHRONOS2, history(values, freq="D"))
    assert made.is_mean and made.point.mean() == pytest.approx(values.mean(), rel=0.35)


def test_a_comparison_warns_of_training_data_only_with_a_pretrained_model():
    series = dated(seasonal(60))
    assert PUBLIC_DATA in core.compare(series, 3, ["naive", with_weights(TINY_BOLT)]).notes
    assert PUBLIC_DATA not in core.compare(series, 3, ["naive"]).notes
