"""Scenarios, adjustments and shocks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import LagwiseError
from core.forecasting.forecast import forecast, forecast_work, outlook
from core.forecasting.scenarios import assumed_in_words, future_times, future_values
from core.forecasting.settings import Adjustment, Scenario
from core.forecasting.uploads import uploaded
from core.inputs import resolve
from core.recipe import Recipe
from core.running.executor import InProcess
from core.source import Source
from tests.support import dataset, dated, seasonal

PRICE = np.random.default_rng(0).uniform(4, 8, 60).round(2)


def priced(names=("y",)):
    """Monthly to December 2004. Each unit of price costs 10 of sales."""
    series = dated(200 - 10 * PRICE + np.random.default_rng(1).normal(0, 0.3, 60))
    return resolve(dataset(dict.fromkeys(names, series), {"price": "known"}, price=np.tile(PRICE, len(names))))[0]


def scenario(**assumed):
    return Scenario.parse({"name": "Plan", "assumptions": [{"column": "price", **assumed}]})


def assuming(**assumed):
    return Recipe().set("forecasting.scenarios", [scenario(**assumed)])


def adjusting(*adjustments, recipe=None):
    return (recipe or Recipe()).set("forecasting.adjustments", adjustments)


def test_a_known_ahead_column_with_no_future_is_repeated_and_the_forecast_says_so():
    result = outlook(priced(), 3, "armax")
    np.testing.assert_array_equal(result.known_ahead["price"], PRICE[-12:-9])
    assert "Future values of price: repeated from 12 months earlier." in result.notes


def test_future_values_can_be_typed_held_changed_or_forecast():
    def values(**assumed):
        return list(future_values(priced(), scenario(**assumed), 2)["price"])

    assert values(typed={"2005-02-01": 9}) == [PRICE[-12], 9]
    assert values(source="constant") == [PRICE[-1]] * 2
    assert values(source="constant", constant=5, percent=10, amount=1) == pytest.approx([6.5, 6.5])
    assert values(source="forecast") == pytest.approx(list(forecast(dated(PRICE), 2)["forecast"]))


def test_the_files_own_future_values_come_first():
    data = replace(priced(), future=pd.DataFrame({"series": ["y"], "time": [pd.Timestamp("2005-01-01")], "price": 7.0}))
    assert list(future_values(data, scenario(), 2)["price"]) == [7, PRICE[-11]]
    assert list(future_values(data, scenario(source="repeat"), 2)["price"]) == list(PRICE[-12:-10])


@pytest.mark.parametrize("model", ["auto", "armax", "linear"])
def test_a_scenario_moves_the_forecast_by_the_true_effect(model):
    low, high = (forecast(priced(), 3, model, recipe=assuming(source="constant", constant=p)) for p in (5, 7))
    np.testing.assert_allclose(low["forecast"] - high["forecast"], 20, rtol=0.1)


def test_a_scenario_that_leaves_the_training_range_gets_a_note():
    def notes(price):
        return " ".join(outlook(priced(), 3, "armax", recipe=assuming(source="constant", constant=price)).notes)

    assert "'price' reaches 20, outside" in notes(20)
    assert "outside" not in notes(6)


def test_text_typed_into_a_column_of_numbers_is_refused():
    with pytest.raises(LagwiseError, match="'price' holds numbers"):
        forecast(priced(), 3, "armax", recipe=assuming(typed={"2005-01-01": "high"}))


def test_uploaded_values_match_by_step_and_by_series():
    upload = Source("plan.csv", b"month;series;Price\n31.01.2005;b;5,5\n28.02.2005;b;6,5\n31.03.2005;b;7,5\n")
    data = priced(("a", "b"))
    table = future_values(data, uploaded(Scenario(name="Plan"), upload, data, 2), 2)
    assert list(table["price"]) == [*PRICE[-12:-10], 5.5, 6.5]
    assert future_values(data, uploaded(Scenario(name="Plan"), upload, data, 2), 3)["price"].iloc[-1] == 7.5


def test_an_upload_in_another_zone_lands_on_the_same_instants():
    load = dated(np.arange(48), "h", "2024-03-29").tz_localize("Europe/Berlin")
    data = resolve(dataset(load, {"temp": "known"}, temp=np.zeros(48)))[0]
    rows = "".join(f"{time:%Y-%m-%dT%H:%M}Z,{n}\n" for n, time in enumerate(future_times(data, 6).tz_convert("UTC")))
    scenario = uploaded(Scenario(name="Plan"), Source("weather.csv", f"time,Temperature (C)\n{rows}".encode()), data, 6)
    assert list(future_values(data, scenario, 6)["temp"]) == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"date,cost\n2005-01-01,5\n2005-02-01,6\n", "no known-ahead column"),
        (b"date,price\n2009-01-01,5\n2009-02-01,6\n", "no date from Jan 2005 to Feb 2005"),
    ],
)
def test_an_upload_that_does_not_fit_says_why(content, message):
    with pytest.raises(LagwiseError, match=message):
        uploaded(Scenario(name="Plan"), Source("plan.csv", content), priced(), 2)


def test_adjustments_cover_their_span_and_keep_the_models_own_forecast():
    recipe = adjusting(
        {"how": "cap", "value": 118},
        {"how": "percent", "value": 10, "start": "2002-02", "end": "2002-03"},
        {"how": "amount", "value": 20, "start": "2002-03-01"},
    )
    table = forecast(dated([90, 100] * 12), 4, "naive", recipe=recipe)
    np.testing.assert_allclose(table["forecast"], [100, 110, 118, 118])
    assert list(table["unadjusted"]) == [100] * 4
    assert table["hi_95"].max() == 118


def test_an_end_day_includes_all_its_hours():
    recipe = adjusting({"how": "amount", "value": 1, "end": "2000-01-03"})
    assert forecast(dated(np.ones(48), "h"), 30, "naive", recipe=recipe)["forecast"].sum() == 30 + 24


@given(st.lists(st.tuples(st.sampled_from(["percent", "amount", "floor", "cap"]), st.floats(-100, 300)), max_size=4))
def test_adjusted_bands_stay_in_order_and_parts_add_up(steps):
    recipe = adjusting(*({"how": how, "value": value} for how, value in steps))
    result = outlook(dated(seasonal(48)), 6, "drift", recipe=recipe)
    assert (np.diff(result.table[["lo_95", "lo_80", "forecast", "hi_80", "hi_95"]]) >= -1e-9).all()
    np.testing.assert_allclose(result.parts().tail(6).sum(axis=1), result.table["forecast"], atol=1e-9)


def test_the_floor_at_zero_holds_after_an_adjustment_until_it_is_removed():
    recipe = adjusting({"how": "amount", "value": -500})
    series = dated([90, 100] * 12)
    assert forecast(series, 1, "naive", recipe=recipe)["forecast"][0] == 0
    assert forecast(series, 1, "naive", recipe=recipe.set("floor_at_zero", False))["forecast"][0] == -400


@pytest.mark.parametrize(
    "bad", [{"value": -101}, {"value": 1, "start": "soon"}, {"value": 1, "start": "2024-02", "end": "2024-01"}]
)
def test_an_impossible_adjustment_is_refused(bad):
    with pytest.raises(LagwiseError):
        Adjustment.parse({"how": "percent", **bad})


def test_a_shock_leaves_training_and_its_measured_effect_comes_back_on_its_future_dates():
    series = dated(np.full(60, 100.0), "D", "2024-01-01")
    series["2024-02-10":"2024-02-12"] = 150
    recipe = Recipe().set("preparation.shocks", [{"name": "Sale", "start": "2024-02-10", "end": "2024-02-12"}])
    again = {"how": "shock", "value": 100, "reason": "Sale", "start": "2024-03-02", "end": "2024-03-03"}
    result = outlook(series, 4, "mean", recipe=adjusting(again, recipe=recipe))
    np.testing.assert_allclose(result.table["forecast"], [100, 150, 150, 100])
    np.testing.assert_allclose(result.parts().tail(4).sum(axis=1), result.table["forecast"])
    unmarked = outlook(series, 4, "mean", recipe=adjusting(again))
    assert "No shock is marked as 'Sale'" in unmarked.notes[-1]


def test_the_users_model_beats_the_recommended_one_which_beats_auto():
    series, recommended = dated(seasonal(48)), Recipe().set("forecasting.recommended", "drift")
    names = [
        outlook(series, 2, model, recipe=r).model.name
        for model, r in ((None, None), (None, recommended), ("mean", recommended))
    ]
    assert names == ["auto", "drift", "mean"]


@pytest.mark.parametrize("model", ["auto", {"kind": "ridge", "pooled": True}])
def test_one_series_of_a_panel_has_the_same_numbers_alone(model):
    panel = dataset({"a": dated(seasonal(60)), "b": dated(seasonal(60, seed=1)).iloc[40:]})
    data, recipe = resolve(
        panel, adjusting({"how": "percent", "value": 5, "series": "b"}).set("forecasting.model", model)
    )
    whole = forecast(data, recipe=recipe)
    alone = InProcess().run(forecast_work(data, recipe, "b")).table
    pd.testing.assert_frame_equal(alone, whole[whole["series"] == "b"].reset_index(drop=True))
    assert (whole["forecast"] != whole["unadjusted"]).groupby(whole["series"]).all().to_dict() == {
        "a": False,
        "b": True,
    }


@pytest.mark.parametrize(
    ("freq", "typed", "expected"),
    [
        ("MS", {"2005-02": 9}, [7, 9, 7]),
        ("ME", {"2005-02-01": 9}, [7, 9, 7]),
        ("QE", {"2015-05": 9}, [7, 9, 7]),
        ("D", {pd.Timestamp("2000-03-02"): 9}, [7, 9, 7]),
        ("D", {"2000-03-03": 5, "2000-3-2": 9, "2000-03": 8}, [8, 9, 5]),
        ("h", {"2000-01-03 13:00": 9}, [7, 9, 7]),
        ("h", {"2000-01-03T13:30": 9}, [7, 9, 7]),
        ("h", {"2000-01-03": 9}, [9, 9, 9]),
        ("MS", {"2004-12-31": 9, "2005-04": 9, "9999": 9}, [7, 7, 7]),
    ],
)
def test_a_typed_date_sets_the_steps_that_it_names_in_any_form(freq, typed, expected):
    data = resolve(dataset(dated(seasonal(60), freq), {"price": "known"}, price=PRICE))[0]
    plan = scenario(source="constant", constant=7, typed=typed)
    assert list(future_values(data, plan, 3)["price"]) == expected
    assert ("typed" in assumed_in_words(data, plan, 3)[0]) == (9 in expected)
