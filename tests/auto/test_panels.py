"""What a short series gains from the others in its panel, and what it must not."""

import numpy as np
import pandas as pd
import pytest

import core
from core.forecasting.forecast import forecast_work, outlook
from core.inputs import resolve
from core.running.executor import InProcess
from tests.support import dataset, dated

STEPS = {"QS": 4, "MS": 12, "W": 52.18, "D": 365.25}


def shops(freq="MS", years=0.7, own=1.0, count=5):
    """Shops with four years of sales, a new one with `own` times their season, and its next half year."""
    year, random = STEPS[freq], np.random.default_rng(0)
    length, horizon = round(4 * year), round(year / 2)
    wave = 0.4 * np.sin(2 * np.pi * np.arange(length + horizon) / year)

    def sales(size, share):
        return dated(size * np.exp(share * wave[:length] + random.normal(0, 0.02, length)), freq)

    panel = {f"shop {number}": sales(100 * (number + 1), 1) for number in range(count)}
    return panel | {"new": sales(50, own).iloc[-round(years * year) :]}, 50 * np.exp(own * wave[length:])


def of_new(table):
    return table.loc[table["series"] == "new", "forecast"].to_numpy()


@pytest.mark.parametrize("freq", STEPS)
def test_a_late_series_borrows_the_yearly_season(freq):
    panel, truth = shops(freq, count=3)
    result = outlook(dataset(panel), len(truth))
    assert of_new(result.table) == pytest.approx(truth, rel=0.12)
    assert result.run.fits["description"].str.contains("borrows").tolist() == [False] * 3 + [True]
    assert result.parts("new")["Season of the other series"].abs().max() > 10


@pytest.mark.parametrize("own", [0, 0.5])
def test_it_borrows_only_as_much_as_its_own_history_bears_out(own):
    panel, truth = shops(years=1.5, own=own)
    assert of_new(core.forecast(dataset(panel), len(truth))) == pytest.approx(truth, rel=0.06)


def test_a_series_has_the_same_forecast_when_it_is_asked_for_alone():
    data, recipe = resolve(dataset(shops(count=14)[0]), horizon=6)
    whole, one = (InProcess().run(forecast_work(data, recipe, name)).table for name in (None, "new"))
    assert of_new(one) == pytest.approx(of_new(whole))


def test_a_series_with_two_years_of_its_own_is_forecast_as_if_alone():
    panel = shops(years=2)[0]
    assert of_new(core.forecast(dataset(panel), 6)) == pytest.approx(core.forecast(panel["new"], 6)["forecast"])


def test_the_other_series_values_after_an_origin_change_nothing_before_it():
    panel = shops(years=1.5)[0]
    noise = pd.Series(np.random.default_rng(1).uniform(0.2, 5, 6), panel["new"].index[-6:])
    changed = {name: series.mul(noise, fill_value=1) for name, series in panel.items()}
    first, second = (core.compare(dataset(each), 6, ["auto"]).runs["auto"] for each in (panel, changed))
    assert first.fits["description"].str.contains("borrows").any()
    assert first.forecasts["forecast"].to_numpy() == pytest.approx(second.forecasts["forecast"].to_numpy())
