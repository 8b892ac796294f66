"""The Prepare page, with its controls pressed."""

import datetime

import numpy as np
import pytest

from core.preparation.gaps import describe_gaps, gap_map
from tests.preparation.support import arranged, panel
from tests.support import csv, dated, open_page, seasonal

TABS = ["Gaps", "Outliers", "Shocks and fixes", "Rows and step", "Transform", "Columns", "Calendar"]


def on(app, tab):
    app.session_state["prepare_tab"] = tab
    app.run()
    assert not app.exception
    return app


def steps(app):
    return app.session_state["workspace"].recipe.preparation


def text(app):
    return " ".join(part.value for part in app.markdown)


AWKWARD = {
    "five points": dated([3, 1, 4, 1, 5]),
    "constant with gaps": dated([2, 2, np.nan] * 10 + [2], "W"),
    "zeros and negatives": dated([0, -3, 0, 5] * 10, "YS"),
    "three centuries": dated(seasonal(320), "YS", "1700"),
    "uneven centuries": dated(seasonal(3_900), "MS", "1690").sample(300, random_state=0).sort_index(),
    "zoned": dated(seasonal(200, 24), "h", "2024-03-27").tz_localize("UTC").tz_convert("Europe/Paris"),
}


@pytest.mark.parametrize("case", [*AWKWARD, "retail"])
def test_every_tab_draws(case):
    app = open_page("prepare", content=csv(AWKWARD[case])) if case in AWKWARD else open_page("prepare", case)
    for tab in TABS:
        assert not on(app, tab).error


def test_a_fill_is_counted_and_can_be_undone():
    app = open_page("prepare", "co2")
    assert "59 values are missing" in text(app)
    app.selectbox(key="preparation.fill").select("forward").run()
    assert "Filled 59 missing values with the value before" in text(app)
    app.button(key="undo:fill").click().run()
    assert not steps(app).changed()


def test_only_valid_transforms_are_offered():
    app = on(open_page("prepare", content=csv(dated([0, 3, 1, 5] * 3))), "Transform")
    assert app.radio(key="scale").options == ["As read"]
    assert app.toggle(key="preparation.seasonal_difference").disabled
    app = on(open_page("prepare", "airline"), "Transform")
    app.radio(key="scale").set_value("Log").run()
    assert steps(app).log


def test_a_running_total_is_offered_its_changes():
    app = open_page("prepare", content=csv(dated(np.arange(40.0).cumsum(), "D")))
    app.button(key="offer:cumulative").click().run()
    assert list(app.session_state["workspace"].shown.series()[:3]) == [1, 2, 3]


def test_a_shock_and_a_correction_are_marked_and_removed():
    app = on(open_page("prepare", "airline"), "Shocks and fixes")
    app.button(key="add:shocks").click()
    assert "Enter the first date" in on(app, "Shocks and fixes").error[0].value
    app.date_input(key="mark:start").set_value(datetime.date(1955, 3, 1))
    app.button(key="add:shocks").click()
    assert "what was expected" in text(on(app, "Shocks and fixes"))
    app.button(key="remove:shocks:0").click()
    app.radio(key="mark_kind").set_value("A wrong value")
    on(app, "Shocks and fixes").date_input(key="fix:date").set_value(datetime.date(1950, 2, 20))
    app.number_input(key="fix:value").set_value(7.0)
    app.button(key="add:corrections").click()
    assert on(app, "Shocks and fixes").session_state["workspace"].shown.series()["1950-02-01"] == 7
    assert not steps(app).shocks


def test_a_panel_is_filtered_regrouped_and_resampled():
    app = on(open_page("prepare", "retail"), "Rows and step")
    workspace = app.session_state["workspace"]
    first, second = workspace.data.keys.columns
    app.multiselect(key=f"filter:values:{first}").set_value([workspace.data.keys[first].iloc[0]])
    app.button(key="add:filters").click()
    on(app, "Rows and step").multiselect(key="keys").set_value([first])
    on(app, "Rows and step").selectbox(key="preparation.step").select("month")
    assert not on(app, "Rows and step").error
    assert (len(workspace.panel.names), workspace.panel.timeline.name) == (1, "month")
    assert second not in workspace.panel.keys
    app.button(key="undo:all").click().run()
    assert len(workspace.panel.names) == 12


def test_a_derived_column_can_become_the_target():
    app = on(open_page("prepare", "airline"), "Columns")
    app.checkbox(key="derive:target").check()
    app.button(key="add:derived").click()
    assert on(app, "Columns").session_state["workspace"].shown.series().iloc[0] == pytest.approx(112 / 31)


def test_a_panels_map_shows_the_series_with_gaps():
    whole = dated(np.ones(30))
    assert list(gap_map(arranged(panel({"whole": whole, "gappy": whole.drop(whole.index[9])}))).index) == ["gappy"]


def test_the_map_and_its_sentence_show_where_gaps_gather():
    hours = dated(np.ones(24 * 20), "h")
    data = arranged(hours.mask((hours.index.hour == 3) & (hours.index.day % 2 == 0)))
    assert gap_map(data).mean(axis=1).to_dict() == {f"{hour:02}:00": 0.5 * (hour == 3) for hour in range(24)}
    assert "03:00 has 100% of the missing values" in describe_gaps(data)
