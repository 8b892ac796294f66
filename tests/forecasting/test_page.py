import datetime

import numpy as np
import pandas as pd
import pytest

from core.forecasting.forecast import outlook
from core.forecasting.headline import headline
from core.forecasting.recommendation import without_stale
from core.forecasting.rolling import issue
from core.recipe import Recipe
from tests.support import csv, dated, open_page, seasonal

TABS = ("Totals", "Table", "Why this number", "Scenarios", "Holidays", "Adjust", "Ageing", "Roll forward")


def tab(app, name):
    app.session_state["forecast_tab"], app.session_state["scenario_values"] = name, True
    app.run()
    assert not app.exception
    return app


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def press(app, name, label):
    labelled(app.button, label).click()
    return tab(app, name)


def text(app):
    shown = " ".join(element.value for kind in (app.markdown, app.caption, app.warning, app.error) for element in kind)
    return shown.replace("\\", "").replace("\u2060", "")


def work(app):
    return app.session_state["workspace"]


def priced():
    price = np.random.default_rng(0).uniform(4, 8, 60).round(2)
    content = csv(dated(200 - 10 * price, name="sales"), price=price)
    return open_page("forecast", content=content, recipe=Recipe().set("reading.target", "sales"))


AWKWARD = {
    "five points": dated([3, 5, 4, 6, 7]),
    "constant": dated([0] * 30),
    "gaps and negatives": dated(np.where(np.arange(60) % 7 == 3, np.nan, seasonal(60) - 105), "D"),
    "clock change": pd.Series(
        seasonal(200, 24), pd.date_range("2024-03-22", periods=200, freq="h", tz="Europe/Paris"), name="y"
    ),
    "years before 1900": dated(seasonal(40), "YS", "1800-01-01"),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_every_tab_copes_with_awkward_data(name):
    app = open_page("forecast", content=csv(AWKWARD[name]))
    for title in TABS:
        assert "is expected to" in text(tab(app, title))
        assert not app.error or (name, title) == ("five points", "Ageing")


def test_the_page_opens_with_the_headline_the_model_and_its_record():
    app = open_page("forecast", "airline")
    assert headline(outlook(work(app).data)) in text(app)
    assert "The model is Auto, since no comparison has picked one." in text(app)
    assert "this model typically missed a single month by" in text(app)


def test_the_recommended_model_goes_into_the_recipe_and_holds_for_what_was_compared():
    app = open_page("compare", "airline", recipe=Recipe().set("comparing.models", ["naive", "theta"]))
    app.switch_page("pages/forecast.py").run()
    assert "The model is Theta, as recommended" in text(app)
    assert outlook(work(app).data, recipe=work(app).recipe).model.name == "theta"
    assert "The model is Auto" in text(app.button(key="use_auto").click().run())
    work(app).undo()
    assert "The model is Theta" in text(app.run())
    assert "The model is Auto" in text(app.number_input(key="forecast_steps").set_value(5).run())
    work(app).undo()
    assert "The model is Theta" in text(app.run())


@pytest.mark.parametrize(
    ("path", "value", "kept"),
    [
        ("preparation.log", True, False),
        ("reading.target", "other", False),
        ("shown_series", "other", False),
        ("events.country", "US", False),
        ("preparation.fiscal_start", 4, True),
        ("reading.attached", [{"how": "append"}], True),
        ("forecasting.levels", [50], True),
    ],
)
def test_a_recommendation_gives_way_when_the_problem_changes(path, value, kept):
    before = Recipe().set("forecasting.recommended", "theta")
    assert (without_stale(before.set(path, value), before).forecasting.recommended is not None) == kept


def test_holidays_are_chosen_without_leaving_the_page():
    app = tab(open_page("forecast", "airline", recipe=Recipe().set("forecasting.model", "theta")), "Holidays")
    app.selectbox(key="events.country").set_value("DE")
    assert "Theta does not use holidays" in tab(app, "Holidays").info[0].value
    assert work(app).recipe.events.country == "DE"


def test_an_end_date_and_any_levels_reach_the_recipe():
    app = open_page("forecast", "airline")
    app.date_input(key="forecast_end").set_value(datetime.date(1961, 6, 30)).run()
    app.multiselect(key="forecast_levels").set_value(["50%", "99%"]).run()
    app.multiselect(key="forecast_others").set_value(["theta"]).run()
    assert (work(app).recipe.horizon, work(app).recipe.forecasting.levels) == (6, (50, 99))
    assert '"name":"theta"' in app.get("plotly_chart")[0].proto.spec.replace(" ", "")


def test_the_floor_is_stated_and_one_click_removes_it():
    app = open_page(
        "forecast", content=csv(dated(np.linspace(60, 2, 30))), recipe=Recipe().set("forecasting.model", "drift")
    )
    assert "stop at zero" in text(app)
    assert "stop at zero" not in text(app.button(key="remove_floor").click().run())
    assert outlook(work(app).data, recipe=work(app).recipe).table["forecast"].min() < 0


def test_a_column_with_no_future_is_offered_each_remedy_and_scenarios_sit_side_by_side():
    app = tab(priced(), "Scenarios")
    app.multiselect(key="known_ahead").set_value(["price"])
    assert "type, upload, repeat or forecast" in text(tab(app, "Scenarios"))
    assert {"Repeat the last cycle", "Forecast them"} < set(app.selectbox(key="assume_source").options)
    app.text_input(key="scenario_name").set_value("Dear")
    press(app, "Scenarios", "Add scenario").number_input(key="assume_amount").set_value(5.0)
    table = tab(app, "Scenarios").dataframe[-1].value
    assert list(table["Scenario"]) == ["Base", "Dear"]
    assert float(table["Against the first"][1]) == pytest.approx(-10 * 5 * 12, rel=0.2)
    assert "In Dear, 'price' reaches" in text(app)
    app.file_uploader(key="future_upload").set_value(
        ("plan.csv", b"date,price\n2005-01-01,6\n2005-02-01,7\n", "text/csv")
    )
    [assumed] = work(tab(app, "Scenarios")).recipe.forecasting.chosen_scenario.assumptions
    assert assumed.typed == {"2005-01-01": 6, "2005-02-01": 7}


def test_an_adjustment_is_added_with_its_reason_and_removed():
    app = tab(open_page("forecast", "airline"), "Adjust")
    assert "no value" in text(press(app, "Adjust", "Add adjustment"))
    labelled(app.number_input, "Value").set_value(10.0)
    labelled(app.text_input, "Reason").set_value("New route")
    assert "+10% (New route)" in text(press(app, "Adjust", "Add adjustment"))
    assert "Before adjustments" in tab(app, "Table").dataframe[0].value
    assert not work(press(tab(app, "Adjust"), "Adjust", "Remove")).recipe.forecasting.adjustments


def test_a_shock_is_marked_measured_and_put_back():
    series = dated(np.full(60, 100.0), "D", "2024-01-01", "sales")
    series["2024-02-10"] = 150
    app = tab(open_page("forecast", content=csv(series)), "Adjust")
    labelled(app.date_input, "First day").set_value(datetime.date(2024, 2, 10))
    assert "50 a step (50%) above the usual" in text(press(app, "Adjust", "Mark shock"))
    app.selectbox(key="again_from").set_value("2024-03-02")
    assert "from the model's 2,800 to **2,850**" in text(press(app, "Adjust", "Put its effect back"))


def test_a_newer_file_issues_the_forecast_scores_it_and_raises_an_alert():
    series = dated(seasonal(66), name="sales")
    app = tab(open_page("forecast", content=csv(series[:60])), "Roll forward")
    before = issue(outlook(work(app).data)).table
    app.file_uploader(key="newer_upload").set_value(("newer.csv", csv(series[60:] * 2), "text/csv"))
    shown = text(tab(app, "Roll forward"))
    pd.testing.assert_frame_equal(work(app).issued[0].table, before)
    assert "Against 6 actual values" in shown and "gone off course" in shown and "to Jun 2006" in shown


def test_a_panel_shows_one_series_on_every_tab():
    app = open_page("forecast", "retail")
    name = work(app).panel.names[3]
    app.selectbox(key="shown_series").set_value(name)
    for title in TABS:
        assert f"Sales for {name} is expected to total" in text(tab(app, title))
        assert not app.error
