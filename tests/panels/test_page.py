"""The Many series page."""

import numpy as np
import pytest

import core
from components.many_series import running
from tests.panels.support import SHOP_KEYS, csv, sales, shops
from tests.support import open_page

TABS = ("Overview", "Forecast all, with totals", "Local or global", "Clusters", "Classify")
QUICK = {
    "forecasting": {"model": "drift"},
    "validation": {"folds": 2},
    "many": {"contest": {"local": ["naive"], "shared": ["linear"]}, "classifying": {"kernels": 100}},
}


def opened(content=None, **hierarchy):
    recipe = core.Recipe.parse(QUICK).set("many.hierarchy", hierarchy)
    return open_page("many_series", content=content or csv(shops(), SHOP_KEYS), recipe=recipe)


def on_tab(app, title):
    app.session_state["workspace"].view["many_tab"] = title
    assert not app.run().exception
    return app


def words(app):
    return " ".join(each.value for kind in (app.markdown, app.caption, app.info) for each in kind)


def test_the_overview_is_searched_and_sorted():
    app = opened()
    assert len(app.dataframe[0].value) == 8
    app.text_input(key="many:search").set_value("north tea").run()
    assert app.dataframe[0].value["size"].round(-2).tolist() == [300, 100]
    app.selectbox(key="many:order").set_value("Smallest").run()
    assert app.dataframe[0].value["size"].round(-2).tolist() == [100, 300]
    assert "No series matches" in words(app.text_input(key="many:search").set_value("(").run())


def test_totals_are_asked_for_then_add_up_and_can_be_tested():
    app = on_tab(opened(csv({"A": sales(0), "B": sales(1), "World": sales(0) + sales(1)})), TABS[1])
    assert "Does Sales add up" in words(app)
    assert "'World' names a total" in words(app)
    app.button(key="many:add_up").click().run()
    table = app.dataframe[0].value.set_index("Series")
    np.testing.assert_allclose(table.loc["Total"], table.loc["A"] + table.loc["B"])
    assert "is the mean outcome" in words(app)
    app.button(key="start:many:accuracy").click().run()
    assert list(app.table[0].value["Level"]) == ["Total", "Each series"]
    app.button(key="many:no_totals").click().run()
    assert "Total" not in set(app.dataframe[0].value["Series"])


def test_the_forecast_page_shows_a_total():
    recipe = core.Recipe.parse(QUICK).set("many.hierarchy.add_up", True)
    app = open_page("forecast", content=csv(shops(), SHOP_KEYS), recipe=recipe)
    app.session_state["forecast_tab"] = "Adjust"
    app.selectbox(key="shown_series").set_value("Total").run()
    assert [tab.label for tab in app.tabs] == ["Totals", "Table", "Why this number"]
    for tab in ("Totals", "Why this number", "Table"):
        app.session_state["forecast_tab"] = tab
        assert not app.run().exception and not app.error
    table = core.forecast(app.session_state["workspace"].data, recipe=recipe).set_index("series")
    shown = app.dataframe[0].value["Forecast"].str.replace(",", "").astype(float)
    np.testing.assert_allclose(shown, table.loc["Total", "forecast"], rtol=1e-3)
    assert not app.switch_page("pages/smooth.py").run().exception


def test_nothing_long_starts_unasked_on_a_large_panel(monkeypatch):
    monkeypatch.setattr(running, "FEW_SERIES", 3)
    app = on_tab(opened(), TABS[1])
    assert not app.dataframe
    assert len(app.button(key="start:many:forecast").click().run().dataframe[0].value) == 8


def test_the_winner_and_the_clusters_go_into_the_recipe():
    app = on_tab(opened(), TABS[2])
    workspace = app.session_state["workspace"]
    app.button(key="many:use").click().run()
    assert workspace.recipe.forecasting.model.pools_series
    on_tab(app, TABS[3]).button(key="many:feature").click().run()
    assert workspace.recipe.features.features[-1].name == "cluster"
    assert "fallback" not in core.forecast(workspace.data, recipe=workspace.recipe)
    app.button(key="many:no_feature").click().run()
    assert "cluster" not in [feature.name for feature in workspace.recipe.features.features]


AWKWARD = {
    "five points": {"A": [1, 2, 3, 4, 6], "B": [0, 0, 0, 0, 0], "C": [7, 7, 7, 7, 7]},
    "gaps and negatives": {"*A*": [-3, np.nan, 2, 5] * 6, "<b>": sales(1, 24) - 200, "=C": [0, 0, 4] * 4},
}


@pytest.mark.parametrize("name", AWKWARD)
def test_every_tab_copes_with_awkward_data_and_stale_choices(name):
    app = opened(csv(AWKWARD[name]), add_up=True, by=["gone"], left_out=["gone"])
    for title in TABS:
        assert not on_tab(app, title).error, title


def test_keys_may_have_the_names_of_our_own_columns():
    app = opened(csv({name: sales(seed) for seed, name in enumerate("ABCD")}, ["series"], cluster="xxyy"), add_up=True)
    for title in TABS:
        assert not on_tab(app, title).error, title
    table = core.forecast(app.session_state["workspace"].data, recipe=app.session_state["workspace"].recipe)
    assert {"Total", "Total (cluster: x)", "A"} <= set(table["series"])


def test_a_lone_series_is_offered_the_retail_sample_and_its_windows_are_classified():
    app = open_page("many_series", "bikes", recipe=core.Recipe.parse(QUICK))
    assert "holds one series" in words(app)
    assert "judged from earlier windows" in words(app)
    assert len(app.button(key="many:sample").click().run().dataframe[0].value) == 12
