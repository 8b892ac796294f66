"""Reconciled forecasts add up, wherever they are asked for."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

import core
from core.command.main import run
from core.export.export import export_work
from core.forecasting.forecast import forecast_work
from core.models.prediction import SCORES
from core.panels.coherent import METHODS, accuracy_work
from core.panels.hierarchy import structure_of, totals_of
from core.panels.reconciling import means_of, mint, top_down
from core.running.executor import InProcess
from core.saving.project import Project, write_project
from core.source import Source
from tests.panels.support import SHOP_KEYS, adding_up, csv, panel, sales, shops, wide

SHOPS = panel(shops(), SHOP_KEYS)


def assert_adds_up(table):
    series = table.filter(regex="^(North|South)")
    np.testing.assert_allclose(table["Total"], series.sum(axis=1))
    np.testing.assert_allclose(table["Total (Region: North)"], series.filter(like="North").sum(axis=1))
    np.testing.assert_allclose(table["Total (Product: Tea)"], series.filter(like="Tea").sum(axis=1))


@given(seed=st.integers(0, 1_000), members=st.integers(3, 30))
@settings(max_examples=15)
def test_mint_equals_the_textbook_formula(seed, members):
    rng, length = np.random.default_rng(seed), 20
    above = np.vstack([np.ones(members), np.arange(members) % 2, 1 - np.arange(members) % 2])
    full = np.vstack([above, np.eye(members)])
    errors = full @ (rng.normal(size=(members, length)) + rng.normal(size=length)) + rng.normal(
        size=(len(full), length)
    )
    base, covariance = rng.normal(50, 9, (len(full), 4)), errors @ errors.T / length
    spreads = np.sqrt(np.diag(covariance))
    scaled, off = errors / spreads[:, None], ~np.eye(len(full), dtype=bool)
    products = scaled[:, None] * scaled[None]
    share = np.clip(products.var(axis=2, ddof=1)[off].sum() / length / (products.mean(axis=2)[off] ** 2).sum(), 0.01, 1)
    inverse = np.linalg.inv(share * np.diag(spreads**2) + (1 - share) * covariance)
    expected = np.linalg.solve(full.T @ inverse @ full, full.T @ inverse @ base)
    np.testing.assert_allclose(mint(base[3:], base[:3], csr_array(above), errors, spreads), expected, atol=1e-4)


def test_top_down_shares_the_total_in_proportion_to_the_forecasts():
    shared = top_down(np.array([[1.0, 2], [3, 2], [5, 0]]), np.array([[8.0, 6], [10, 0]]), np.array([0, 0, 1]))
    np.testing.assert_allclose(shared, [[2, 3], [6, 3], [10, 0]])


def test_the_median_of_a_lognormal_is_moved_to_its_mean():
    assert means_of(np.ones(1), np.exp(0.5 * SCORES)[None])[0] == pytest.approx(np.exp(0.125), rel=0.01)


def test_nested_and_crossed_keys_give_each_level_once():
    levels = structure_of(SHOPS, adding_up(crossed=True).many.hierarchy).levels
    found = {level.title: len(level.names) for level in levels}
    assert found == {"Total": 1, "Region": 2, "Product": 2, "Store": 4, "Region × Product": 4}


@pytest.mark.parametrize("method", METHODS)
def test_forecasts_add_up_at_every_level_and_are_called_means(method):
    result = core.outlook(SHOPS, recipe=adding_up(method=method))
    assert_adds_up(wide(result.table))
    assert result.is_mean
    assert result.table["forecast"].between(result.table["lo_80"], result.table["hi_80"]).all()
    np.testing.assert_allclose(result.parts("Total").tail(6).sum(axis=1), result.one("Total").point)
    pd.testing.assert_frame_equal(result.table, core.forecast(SHOPS, recipe=adding_up(method=method)))


def test_bottom_up_keeps_the_series_and_top_down_keeps_the_total():
    own = wide(core.forecast(SHOPS, 6, "drift"))
    up, down = (wide(core.forecast(SHOPS, recipe=adding_up("drift", method=m))) for m in ("bottom_up", "top_down"))
    np.testing.assert_allclose(up[own.columns], own)
    total = pd.Series(sum(shops().values()), SHOPS.series().index)
    np.testing.assert_allclose(down["Total"], core.forecast(total, 6, "drift")["forecast"])


def test_a_total_follows_adjustments_to_its_series():
    adjustments = [{"how": "amount", "value": 50}, {"how": "cap", "value": 9, "series": "North / A / Tea"}]
    table = wide(core.forecast(SHOPS, recipe=adding_up().set("forecasting.adjustments", adjustments)))
    assert (table["North / A / Tea"] == 9).all()
    assert_adds_up(table)


def total_with(*adjustments):
    table = core.forecast(SHOPS, recipe=adding_up("drift").set("forecasting.adjustments", adjustments))
    return table[table["series"] == "Total"][["forecast", "lo_80", "hi_80", "lo_95", "hi_95"]].to_numpy()


@pytest.mark.parametrize(
    ("how", "value", "times", "plus"), [("percent", 50, 1.5, 0), ("percent", -100, 0, 0), ("amount", 7, 1, 7)]
)
def test_a_change_to_every_series_is_the_same_change_to_the_total_s_bands(how, value, times, plus):
    expected = total_with() * times + plus * len(SHOPS.names)
    np.testing.assert_allclose(total_with({"how": how, "value": value}), expected, atol=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_a_total_s_bands_keep_within_its_series_limits_and_around_its_forecast(seed):
    own = core.forecast(SHOPS, 6, "drift")["forecast"]
    floor, cap = np.quantile(own, np.sort(np.random.default_rng(seed).uniform(size=2)))
    total, count = total_with({"how": "floor", "value": floor}, {"how": "cap", "value": cap}), len(SHOPS.names)
    assert count * floor - 1e-9 <= total.min() and total.max() <= count * cap + 1e-9
    assert (total[:, 1::2] <= total[:, :1]).all() and (total[:, :1] <= total[:, 2::2]).all()


def test_a_total_alone_has_its_numbers_and_a_part_for_the_adjustments():
    recipe = adding_up().set("forecasting.adjustments", [{"how": "percent", "value": 10}])
    among, alone = core.forecast(SHOPS, recipe=recipe), InProcess().run(forecast_work(SHOPS, recipe, "Total"))
    pd.testing.assert_frame_equal(alone.table, among[among["series"] == "Total"].drop(columns="unadjusted"))
    parts = alone.parts().iloc[-alone.horizon :]
    assert "Other" not in parts
    np.testing.assert_allclose(parts["Adjustments to its series"], alone.table["forecast"] / 11)


def level_shops():
    noise = 1 + 0.05 * np.random.default_rng(0).normal(size=(4, 48))
    return dict(zip("ABCD", noise * [[100], [200], [300], [400]], strict=True))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("count", "differences"), [(2, 0), (3, 0), (3, 1), (6, 1)])
def test_a_new_series_with_vague_bands_on_a_log_scale_does_not_swamp_the_others(method, count, differences):
    values = level_shops()
    values["D"] = values["D"][-count:]
    recipe = adding_up("auto", method=method).set("preparation", {"log": True, "differences": differences})
    table = wide(core.forecast(panel(values), recipe=recipe))
    np.testing.assert_allclose(table[["A", "B", "C", "Total"]].iloc[0], [100, 200, 300, 1_000], rtol=0.3)


@pytest.mark.parametrize("method", METHODS)
def test_a_shock_on_one_series_is_taken_out_of_its_totals(method):
    values = level_shops()
    values["D"][-3:] *= 0.1
    data = panel(values)
    start, end = data.series("D").index[[-3, -1]].date
    recipe = adding_up("ets", method=method).set("preparation.shocks", [{"start": start, "end": end, "series": "D"}])
    table = wide(core.forecast(data, recipe=recipe))
    np.testing.assert_allclose(table[["A", "D", "Total"]].iloc[0], [100, 400, 1_000], rtol=0.1)


def test_one_series_has_the_same_numbers_alone_as_among_the_others():
    alone = InProcess().run(forecast_work(SHOPS, adding_up(), "South / C / Jam")).table
    np.testing.assert_array_equal(alone["forecast"], wide(core.forecast(SHOPS, recipe=adding_up()))["South / C / Jam"])


def test_late_ended_and_gappy_series_add_up_with_no_negative_and_no_revival():
    ended, gappy, falling = sales(2), sales(0) / 50, np.linspace(60, 1, 48) + np.arange(48) % 2
    ended[30:], gappy[20] = 0, np.nan
    data = panel({"Old": sales(1), "New": sales(3, 3), "Ended": ended, "Gappy": gappy, "Falling": falling})
    table = wide(core.forecast(data, recipe=adding_up()))
    np.testing.assert_allclose(table["Total"], table.drop(columns="Total").sum(axis=1))
    assert table.min(axis=None) == 0 == table["Ended"].max()
    history = totals_of(data, adding_up().many.hierarchy).series()
    assert history.iloc[20] == pytest.approx(sales(1)[20] + ended[20] + gappy[19] + falling[20])
    assert len(InProcess().run(accuracy_work(data, adding_up().set("validation.folds", 2))).dropna()) == 8


def test_a_total_is_missing_where_a_large_series_is():
    gappy = sales(4)
    gappy[20] = np.nan
    history = totals_of(panel({"A": sales(0), "B": gappy}), adding_up().many.hierarchy).series()
    assert list(np.flatnonzero(history.isna())) == [20]


def test_a_backtest_scores_the_forecast_that_the_history_before_its_origin_gives():
    recipe = adding_up().set("validation.folds", 1)
    scores = InProcess().run(accuracy_work(SHOPS, recipe)).set_index(["level", "method"])["mae"]
    early = panel({labels: values[:-6] for labels, values in shops().items()}, SHOP_KEYS)
    for method, title in METHODS.items():
        total = wide(core.forecast(early, recipe=adding_up(method=method)))["Total"]
        assert scores["Total", title] == pytest.approx(np.abs(total - sum(shops().values())[-6:]).mean())


def test_known_ahead_columns_reach_the_totals():
    result = core.outlook(core.sample("retail"), recipe=adding_up("auto", by=[]))
    planned = result.known_ahead.pivot(index="time", columns="series", values="Promotion")
    np.testing.assert_allclose(planned["Total"], planned.drop(columns="Total").mean(axis=1))
    assert not any("had no future value" in note for note in result.notes)


def test_the_command_and_every_export_hold_the_same_totals(tmp_path, capsys):
    recipe = adding_up().set("reading.keys", SHOP_KEYS).set("validation.folds", 1)
    project = Project((Source("shops.csv", csv(shops(), SHOP_KEYS)),), recipe)
    expected = core.forecast(project.data, recipe=recipe)
    files = {suffix: InProcess().run(export_work(suffix, project)) for suffix in (".csv", ".xlsx", ".html", ".lagwise")}
    (tmp_path / "shops.lagwise").write_bytes(write_project(project))
    assert run(["forecast", str(tmp_path / "shops.lagwise")]) == 0
    assert capsys.readouterr().out == files[".csv"].decode()
    sheet = pd.read_excel(io.BytesIO(files[".xlsx"]), engine="calamine")
    issued = core.read_project(Source("again.lagwise", files[".lagwise"])).issued[0].table
    for table in (pd.read_csv(io.BytesIO(files[".csv"])), sheet, issued):
        np.testing.assert_allclose(table["forecast"], expected["forecast"])
        assert_adds_up(wide(table))
    across = pd.read_excel(io.BytesIO(files[".xlsx"]), "By series", index_col=0, engine="calamine")
    np.testing.assert_allclose(across.iloc[:, 1:].T, wide(expected)[across.index])
    np.testing.assert_allclose(across["Total, 6 months"], across.iloc[:, 1:].sum(axis=1))
    assert b"Total (Region: North)" in files[".html"]
    assert '"add_up": True' in InProcess().run(export_work(".py", project)).decode()
