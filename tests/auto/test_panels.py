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


def cases(length=40):
    counts = np.random.default_rng(0).poisson(5, (6, length)).cumsum(axis=1)
    return {f"region {number}": dated(own, "D") for number, own in enumerate(counts)}


@pytest.mark.parametrize("latest", [[3], [1, 6], [2, 2, 2], [1, 1, 1, 1, 1, 1, 1, 2]])
def test_a_new_series_among_running_totals_does_not_fall(latest):
    new = dated(np.append(np.zeros(40 - len(latest)), latest), "D")
    table = core.forecast(dataset(cases() | {"new": new}), 7).query("series == 'new'")
    assert table["lo_95"].min() == pytest.approx(latest[-1])
    assert table["hi_80"].min() > latest[-1]


def test_a_first_sale_among_ordinary_sales_is_no_running_total():
    panel = {name: series.diff().fillna(5) for name, series in cases().items()}
    assert of_new(core.forecast(dataset(panel | {"new": dated(3 * (np.arange(40) == 39), "D")}), 7)).max() < 1


def test_falls_after_an_origin_do_not_unmake_the_running_totals_before_it():
    panel = cases(60) | {"new": dated(3 * (np.arange(60) >= 52), "D")}
    falling = {name: series.where(np.arange(60) < 53, 60.0 - np.arange(60)) for name, series in panel.items()}
    tested = core.compare(dataset(falling), 7, ["auto"]).runs["auto"].forecasts
    assert of_new(tested[tested["time"] >= panel["new"].index[53]]) == pytest.approx([3] * 7)
