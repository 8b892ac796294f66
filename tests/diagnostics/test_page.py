import datetime
import json

import numpy as np
import pandas as pd
import pytest

from components.explore import state
from components.explore.guides import GUIDES
from core.recipe import Recipe
from tests.support import dated, open_page, recipe_of, seasonal

TABS = ["Findings", "Decomposition", "Pictures", "Autocorrelation", "Other columns", "Stationarity"]
RNG = np.random.default_rng(0)


def csv(series, **columns):
    return series.rename_axis("time").to_frame().assign(**columns).to_csv().encode()


AWKWARD = {
    "five points": csv(dated([3, 1, 4, 1, 5])),
    "constant": csv(dated(np.full(40, 7), "D")),
    "line": csv(dated(np.arange(60) - 20)),
    "zeros and gaps": csv(dated(RNG.choice([0, 0, 0, 3, 8, np.nan], 90), "D")),
    "clock change": csv(dated(seasonal(400, 24) - 120, "h", "2024-03-25").tz_localize("UTC").tz_convert("Europe/Rome")),
}


def traces(app):
    return json.loads(app.get("plotly_chart")[0].proto.spec)["data"]


def problems(app):
    return [element.value for element in (*app.exception, *app.error)]


def text(app):
    return " ".join(element.value for element in (*app.markdown, *app.warning, *app.caption)).replace("\\", "")


def view(app, tab, **choices):
    app.session_state["workspace"].view.update({state.TAB: tab, **choices})
    return app.run()


def test_it_opens_with_findings_whose_buttons_change_the_recipe_or_show_the_evidence():
    app = open_page("explore", "airline")
    assert "It peaks in July" in text(app)
    app.button(key="step:swings").click().run()
    assert recipe_of(app).preparation.log
    app.button(key="evidence:season:12.0").click().run()
    assert traces(app)[-1]["name"] == "1960"


def test_a_level_shift_offers_to_train_from_its_date():
    app = open_page("explore", content=csv(dated(RNG.normal(50, 1, 120) + 8 * (np.arange(120) >= 60))))
    app.button(key="step:shift").click().run()
    assert recipe_of(app).preparation.start == datetime.date(2005, 1, 1)
    assert "No pattern found" in text(app)


def test_the_user_can_overrule_the_periods():
    app = open_page("explore", "airline")
    app.multiselect(key="periods").set_value([]).run()
    assert recipe_of(app).periods == ()
    assert "yearly season" not in text(app)
    app.button(key="periods_found").click().run()
    assert "yearly season" in text(app)


def test_stale_choices_are_explained_and_crash_nothing():
    stale = Recipe(periods=(500,)).set("exploration.bench", ["difference", "log"]).set("exploration.lags", 900)
    app = open_page("explore", "airline", recipe=stale)
    assert "lack of two full cycles" in text(app)
    assert not problems(view(app, "Autocorrelation"))
    assert "Log needs values above zero" in view(app, "Stationarity").error[0].value


def test_the_decomposition_follows_its_controls():
    app = view(open_page("explore", "load"), "Decomposition")
    assert "Fast setting" in text(app)
    assert [trace["name"] for trace in traces(app)][2:4] == ["Daily season", "Weekly season"]
    app.button_group(key="method").set_value("classical").run()
    app.button_group(key="form").set_value("multiplicative").run()
    assert "Classical decomposition, multiplicative" in text(app)


def test_a_long_decomposition_runs_as_a_task_with_the_same_result(monkeypatch):
    app = view(open_page("explore", "airline"), "Decomposition")
    in_place = traces(app)
    monkeypatch.setattr(state, "LONGEST_IN_PLACE", 10)
    assert traces(app.run()) == in_place
    assert "decomposition" in app.session_state["jobs"]


def test_narrowing_the_dates_brings_the_detail_back():
    def drawn():
        return np.array(traces(app)[0]["y"])

    app = open_page("explore", "load")
    values = app.session_state["workspace"].shown.series()
    assert len(drawn()) < len(values) / 2
    assert (drawn().min(), drawn().max()) == (values.min(), values.max())
    app.slider(key="dates:series").set_value((datetime.datetime(2024, 2, 1), datetime.datetime(2024, 3, 1))).run()
    assert drawn().tolist() == values["2024-02-01" : pd.Timestamp("2024-03-01")].tolist()
    app.button(key="all_dates:series").click().run()
    assert drawn().max() == values.max()


def test_the_suggested_orders_go_to_compare(monkeypatch):
    went = []
    monkeypatch.setattr("components.explore.autocorrelation.go_to", went.append)
    app = view(open_page("explore", "airline"), "Autocorrelation")
    app.button(key="send_orders").click().run()
    orders = {"p": 0, "d": 1, "q": 1, "seasonal_p": 0, "seasonal_d": 1, "seasonal_q": 1}
    assert recipe_of(app).comparing.models[-1].changed() == orders
    assert went == ["compare"]


def test_other_columns_warn_of_a_giveaway():
    app = view(open_page("explore", "bikes"), "Other columns")
    assert "'casual' and 'registered' add up to 'cnt'" in text(app)
    app.selectbox(key="other_column").select("hum").run()
    assert "goes with a fall in 'cnt' in the same step" in text(app)


def test_the_bench_takes_its_suggestion_and_warns_of_a_difference_too_many():
    app = view(open_page("explore", "airline"), "Stationarity")
    app.button(key="use_chain").click().run()
    assert app.dataframe[1].value["Verdict"].iloc[[0, -1]].tolist() == ["Not stationary", "Stationary"]
    assert not app.warning
    app.button_group(key="bench_add").set_value("difference").run()
    assert "over-differenced" in app.warning[0].value
    app.button(key="bench_remove:3").click().run()
    assert len(recipe_of(app).exploration.bench) == 3


@pytest.mark.parametrize("name", [*AWKWARD, "retail"])
def test_every_tab_and_picture_copes_with_awkward_series(name):
    app = open_page("explore", content=AWKWARD[name]) if name in AWKWARD else open_page("explore", name)
    for tab in TABS:
        assert not view(app, tab).exception
    offered = view(app, "Pictures").button_group(key="picture").options
    for picture in offered:
        assert picture in GUIDES
        assert not problems(view(app, "Pictures", picture=picture))
        assert traces(app)
