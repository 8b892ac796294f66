"""What every registered model must do. A new model is tested here as soon as it is in the registry."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from core.errors import LagwiseError
from core.models.contract import Request
from core.models.prediction import MEDIAN, PROBABILITIES
from core.models.registry import MODELS
from tests.deep.helpers import with_weights
from tests.support import dataset, dated, seasonal

from .helpers import backtest, history, noise

LENGTH, HORIZON = 72, 4
BACKS = (2 * HORIZON, HORIZON)
EFFORT = {"trials": 2, "training_steps": 2, "edition": "tiny"}

every_model = pytest.mark.parametrize("name", [kind.name for kind in MODELS])
installed = pytest.mark.parametrize(
    "name",
    [
        pytest.param(kind.name, marks=pytest.mark.skipif(bool(kind.missing_extra()), reason="its extra is missing"))
        for kind in MODELS
    ],
)


def cheap(name):
    """The model at its defaults, but for the count of any trials or training steps, and the size of any weights."""
    model = MODELS.parse(name)
    return with_weights(model.replace(**{field: least for field, least in EFFORT.items() if hasattr(model, field)}))


def length_for(name):
    return max(LENGTH, MODELS[name].abilities.shortest + BACKS[0])


def panel(name, spoiled=0, price_spoiled=0):
    """Sales with a past-only and a known-ahead column, whose last values can be spoiled.

    A model that pools series gets a second one, which starts later.
    """
    length = length_for(name)
    lengths = {"north": length + 5, "south": length} if MODELS.parse(name).pools_series else {"north": length}
    series, visits, prices = {}, [], []
    for seed, (place, size) in enumerate(lengths.items()):
        price, visit = noise(size, 10 + seed), noise(size, 20 + seed)
        values = seasonal(size, seed=seed) - 2 * price + 2 * np.roll(visit, 1)
        for column, count in ((values, spoiled), (visit, spoiled), (price, price_spoiled)):
            column[size - count :] = 500 + 100 * noise(count, 30)
        series[place] = dated(values, start=pd.date_range(end="2020-12-01", periods=size, freq="MS")[0])
        visits, prices = [*visits, *visit], [*prices, *price]
    return dataset(series, {"price": "known"}, visits=visits, price=prices)


@cache
def usual(name):
    """Two folds, so that the second is fitted with the first's memo, and with detail on the last."""
    run = backtest(cheap(name), panel(name), HORIZON, BACKS, detail=True)
    assert run.failures.empty, run.failures["failure"].iloc[0]
    return run


def rows(run, fold):
    kept = (run.forecasts["fold"] == fold).to_numpy()
    return np.column_stack([run.forecasts["forecast"], run.quantiles])[kept]


@installed
def test_forecasts_are_dated_from_each_origin(name):
    expected = list(pd.date_range(end="2020-12-01", periods=2 * HORIZON, freq="MS"))
    for _, forecasts in usual(name).forecasts.groupby("series"):
        assert list(forecasts["time"]) == expected


@installed
def test_forecasts_are_in_the_datas_units(name):
    forecasts = usual(name).forecasts
    assert (forecasts["forecast"] / forecasts["actual"]).between(0.6, 1.4).all()
    assert usual(name).fits["description"].str.endswith(".").all()


@installed
def test_the_models_own_quantiles_are_finite_and_ordered(name):
    # Asked directly, since the backtest would sort them. The horizons differ, as they can within a panel.
    length, model = length_for(name), cheap(name)
    histories = [
        history(
            seasonal(length, seed=ahead),
            ahead,
            periods=None,
            known={"price": noise(length + ahead, 10)},
            past={"visits": noise(length, 20)},
        )
        for ahead in ((1, 3) if model.pools_series else (1,))
    ]
    before = [one.values.copy() for one in histories]
    for one, values, prediction in zip(histories, before, model.predict(histories, Request()), strict=True):
        assert not isinstance(prediction, str), prediction
        assert prediction.quantiles.shape == (one.horizon, len(PROBABILITIES))
        assert np.isfinite(prediction.quantiles).all()
        assert (np.diff(prediction.quantiles) >= 0).all()
        assert (prediction.quantiles[:, -1] > prediction.quantiles[:, 0]).all()
        assert prediction.is_mean or np.allclose(prediction.point, prediction.quantiles[:, MEDIAN])
        assert prediction.fitted is None or prediction.fitted.shape == values.shape
        assert np.array_equal(one.values, values)


@installed
def test_a_forecast_repeats_exactly_whatever_follows_its_origin_and_without_detail(name):
    # The later fold is fitted with the memo, after the earlier one, and its test span is spoiled.
    again = backtest(cheap(name), panel(name, spoiled=HORIZON), HORIZON, BACKS)
    assert not np.array_equal(again.forecasts["actual"], usual(name).forecasts["actual"])
    for fold in (0, 1):
        np.testing.assert_array_equal(rows(again, fold), rows(usual(name), fold))


@installed
def test_an_earlier_fold_learns_nothing_from_a_later_one(name):
    spoiled = backtest(cheap(name), panel(name, spoiled=2 * HORIZON, price_spoiled=HORIZON), HORIZON, BACKS)
    np.testing.assert_array_equal(rows(spoiled, 0), rows(usual(name), 0))


@installed
def test_detail_fits_the_forecast(name):
    run = usual(name)
    for series, detail in run.details.items():
        last = run.forecasts[(run.forecasts["series"] == series) & (run.forecasts["fold"] == 1)]
        if detail["parts"]:
            assert {len(part) for part in detail["parts"].values()} == {len(detail["times"]) + HORIZON}
            np.testing.assert_allclose(sum(detail["parts"].values())[-HORIZON:], last["forecast"], rtol=1e-6)
        if detail["paths"] is not None:
            assert detail["paths"].shape[1] == HORIZON
            assert np.isfinite(detail["paths"]).all()
        assert all(table.shape[1] >= 2 for table in detail["tables"].values())


@installed
def test_a_history_that_does_not_suit_gets_a_reason(name):
    model, can = cheap(name), MODELS[name].abilities
    unsuitable = [history(seasonal(can.shortest - 1))] if can.shortest > 1 else []
    unsuitable += [history(seasonal(length_for(name)) - 105)] if can.positive_only else []
    for one in unsuitable:
        with pytest.raises(LagwiseError) as raised:
            model.check(one)
        assert str(raised.value) in model.predict([one], Request())[0]
    # At its stated shortest, and with no other column, it forecasts or says why not: it never merely breaks.
    run = backtest(cheap(name), dated(seasonal(max(can.shortest, 2))), 2)
    assert all(failure.endswith(".") and "Error" not in failure for failure in run.failures["failure"])
    assert len(run.forecasts) == (2 if run.failures.empty else 0)


@every_model
def test_a_form_can_be_made_from_its_fields(name):
    kind = MODELS[name]
    assert kind.title and kind.about().endswith(".")
    assert MODELS.parse(kind().model_dump(mode="json")) == kind()
    for field in kind.model_fields.values():
        # A field with no title has an editor of its own, as a blend's members do.
        assert field.title or field.annotation not in (int, float, bool, str, int | None, float | None)


def test_a_model_whose_extra_is_missing_says_how_to_install_it():
    class Absent(MODELS["naive"]):
        abilities = replace(MODELS["naive"].abilities, extra="deep", modules=("no_such_module",))

    (reason,) = Absent().predict([history(seasonal())], Request())
    assert 'pip install ".[deep]"' in reason
