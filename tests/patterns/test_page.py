import datetime

import numpy as np
import pandas as pd
import pytest

from tests.support import csv, dated, open_page, recipe_of, seasonal

TABS = (
    *("Changes", "Chance of change", "Anomalies", "Motifs and discords"),
    *("Similar intervals", "Symbols", "Topology"),
)


SHIFTED = csv(dated(seasonal(150) + 12 * (np.arange(150) >= 96) + 25 * (np.arange(150) == 40)))


def words(app):
    return " ".join(text.value for text in app.markdown)


def visit(app, tab):
    app.session_state["workspace"].view["patterns_tab"] = tab
    app.run()
    assert not app.exception, tab
    return app


def test_it_opens_on_the_change_and_one_click_trains_from_it():
    app = open_page("patterns", content=SHIFTED)
    assert "After Dec 2007 the level rose" in words(app)
    app.button(key="train_from_change").click().run()
    assert recipe_of(app).preparation.start == datetime.date(2008, 1, 1)
    assert "no lasting change" in words(app)
    app.button(key="whole_history").click().run()
    assert "After Dec 2007 the level rose" in words(app)


def test_one_click_adds_a_feature_to_the_suggested_ones():
    app = open_page("patterns", content=SHIFTED)
    app.button(key="add:regime").click().run()
    assert app.button(key="add:regime").disabled
    visit(app, "Anomalies").button(key="add:anomaly").click().run()
    assert {"lags", "regime", "anomaly"} <= {feature.name for feature in recipe_of(app).features.features}


def test_controls_reach_the_recipe_and_the_result():
    app = visit(open_page("patterns", content=SHIFTED), "Symbols")
    app.number_input(key="patterns.symbols.tolerance").set_value(1.0).run()
    coarse = app.code[-1].value
    app.number_input(key="patterns.symbols.tolerance").set_value(0.1).run()
    assert len(app.code[-1].value) > 2 * len(coarse)
    visit(app, "Similar intervals").number_input(key="patterns.repeats.groups").set_value(4).run()
    assert "fall into 4 groups" in words(app)
    app.number_input(key="patterns.repeats.window").set_value(10_000).run()
    assert "intervals of 37 months" in words(app)
    assert "Of 150 values" in words(visit(app, "Anomalies"))
    app.segmented_control(key="patterns.anomalies.from_forecasts").set_value(True).run()
    assert "Of 60 values" in words(app)


def test_the_oscillators_open_in_one_click_and_the_thresholds_class_their_windows():
    app = visit(open_page("patterns", "airline"), "Topology")
    assert "needs 3 or more" in words(app)
    app.button(key="oscillators").click().run()
    assert "The 12 signals first fall into step" in words(app)
    app.slider(key="patterns.topology.synchronised").set_value(0.9).run()
    assert "cannot be above" in app.error[0].value
    app.slider(key="patterns.topology.synchronised").set_value(0.0).run()
    assert "never fall fully into step" in words(app)


GAPPY = dated(seasonal(24 * 20, 24) - 100, "h", "2024-03-20").tz_localize("UTC").tz_convert("Europe/Paris")
AWKWARD = {
    "five points": csv(dated([1, 3, 2, 5, 4])),
    "twenty points": csv(dated(seasonal(20))),
    "constant": csv(dated(np.full(60, 7))),
    "line": csv(dated(np.arange(60))),
    "one sale": csv(dated(np.arange(60) == 30)),
    "gaps, negatives and a clock change": csv(GAPPY.mask(abs(np.arange(len(GAPPY)) - 100) < 40)),
    "ragged panel": csv(
        pd.DataFrame({name: dated(seasonal(60))[late:] for name, late in zip("abc", (0, 9, 57), strict=True)})
        .stack()
        .rename_axis(["date", "shop"])
        .rename("sales")
        .reset_index("shop")
    ),
}


@pytest.mark.parametrize("content", AWKWARD.values(), ids=AWKWARD)
def test_every_tab_answers_or_says_why_not(content):
    app = open_page("patterns", content=content)
    for tab in TABS:
        shown = visit(app, tab).tabs[TABS.index(tab)]
        assert shown.markdown or shown.error, tab
        assert "nan" not in " ".join(text.value for text in shown.markdown).split()


def test_a_long_string_opens_on_a_close_up_that_shows_its_letters():
    app = visit(open_page("patterns", content=csv(dated(seasonal(4_000, 8, slope=0), "h"))), "Symbols")
    assert '"Letters"' in app.get("plotly_chart")[0].proto.spec
    assert (
        '"Letters"' not in app.toggle(key="patterns:close_up").set_value(False).run().get("plotly_chart")[0].proto.spec
    )
