"""The Features page, by its controls."""

import numpy as np
import pandas as pd
import pytest

from core.features.registry import FEATURES
from core.recipe import Recipe
from tests.support import open_page, recipe_of, seasonal

TABS = ["Table", "One feature", "What helps", "Backtests", "Edit the set", "Holidays and events", "Other columns"]


def visit(app, tab):
    app.session_state["features:tab"] = tab
    app.run()
    assert not app.exception
    return app


def csv(values, freq="D", tz=None, **columns):
    times = pd.date_range("2024-03-01", periods=len(values), freq=freq, tz=tz)
    return pd.DataFrame({"date": times, **columns, "sales": values}).to_csv(index=False).encode()


def test_ticking_a_family_changes_the_table_and_reset_restores_it():
    app = open_page("features", "airline")
    suggested = list(app.dataframe[0].value)
    assert {"month", "lag 1 from origin"} < set(suggested)
    app.pills(key="features:families").set_value(["calendar", "history"]).run()
    assert "total to date" in app.dataframe[0].value
    assert "lag 1 from origin" not in app.dataframe[0].value
    app.pills(key="features:families").set_value([]).run()
    assert "Tick a family" in app.info[0].value
    app.button(key="features:reset").click().run()
    assert list(app.dataframe[0].value) == suggested


def test_the_table_follows_the_horizon_and_the_model():
    app = open_page("features", "airline")
    app.number_input(key="features:horizon").set_value(3).run()
    table = app.dataframe[0].value
    assert table["lag 1 from origin"].iloc[0] == table["target"].iloc[3]
    app.selectbox(key="features:judge").select("ridge").run()
    assert "month = 2" in app.dataframe[0].value


def test_every_kind_can_be_added_edited_and_removed():
    app = open_page("features", content=csv(seasonal(60, 7)))
    for kind in FEATURES:
        visit(app, "Edit the set").selectbox(key="features:add").select(kind.name)
        visit(app, "Edit the set")
        if kind.missing_extra():
            assert "pip install" in app.error[0].value
        else:
            assert recipe_of(app).features.features[-1] == kind()
    count = len(recipe_of(app).features.features)
    app.selectbox(key=f"feature:{count - 1}:known_columns.transform").select("log")
    assert recipe_of(visit(app, "Edit the set")).features.features[-1].transform == "log"
    app.button(key="features:remove").click()
    assert len(recipe_of(visit(app, "Edit the set")).features.features) == count - 1


def test_a_country_brings_its_holidays_into_the_table():
    app = visit(open_page("features", "bikes"), "Holidays and events")
    app.selectbox(key="events.country").select("DE")
    visit(app, "Holidays and events").selectbox(key="events.region").select("BY")
    visit(app, "Holidays and events")
    assert visit(app, "Table").dataframe[0].value["Epiphany"].sum() == 1
    visit(app, "Holidays and events").selectbox(key="events.country").select("US")
    assert recipe_of(visit(app, "Holidays and events")).events.region is None


def test_uploaded_events_join_the_recipe():
    app = visit(open_page("features", "airline"), "Holidays and events")
    app.file_uploader[0].upload("events.csv", b"name,date\nStrike,1960-03-09\n", "text/csv")
    visit(app, "Holidays and events")
    assert visit(app, "Table").dataframe[0].value["Strike"].sum() == 1


def test_marking_a_part_of_the_target_as_known_raises_an_alarm_with_its_fix():
    app = visit(open_page("features", "bikes"), "Other columns")
    app.multiselect(key="features:known").set_value(["registered", "temp"])
    assert "read the answer" in visit(app, "Other columns").error[0].value
    app.button(key="features:fix:giveaway:0").click().run()
    assert not app.error
    assert app.session_state["workspace"].data.columns("known") == ["temp"]


@pytest.mark.parametrize(
    "content",
    [
        csv([1, 3, 2, 5, 4]),
        csv(np.full(30, 7.0)),
        csv(np.where(np.arange(80) % 9 == 4, np.nan, seasonal(80, 24) - 105), "h", "Europe/Berlin"),
        csv(np.arange(40) % 5 // 4, **{"<b>*x*": np.arange(40) % 3}),
    ],
    ids=["five points", "constant", "gaps and a zone", "zeros"],
)
def test_every_tab_copes_with_awkward_data(content):
    app = open_page("features", content=content, recipe=Recipe.parse({"validation": {"folds": 1}}))
    app.selectbox(key="features:judge").select("ridge")
    for tab in TABS:
        errors = [error.value for error in visit(app, tab).error]
        assert all("Add history" in error for error in errors)


def test_a_panel_is_tested_on_the_series_shown():
    app = open_page("features", "retail")
    app.selectbox(key="features:judge").select("ridge")
    assert any("leans most on" in text.value for text in visit(app, "What helps").markdown)
    visit(app, "Backtests").radio(key="features:trial").set_value("Window widths")
    assert visit(app, "Backtests").get("plotly_chart")
