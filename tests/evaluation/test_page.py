from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from components import progress
from core.evaluation.settings import Validation
from core.models.classical.baselines import Naive
from core.models.registry import MODELS
from core.recipe import Recipe
from core.running.cache import RESULTS
from core.running.executor import InProcess
from core.running.tasks import execute
from tests.support import csv, dated, open_page, recipe_of, seasonal

from .builders import Picky

TABS = ("Forecasts", "Folds", "Errors in detail", "Inside a model", "Residuals")
QUICK = Recipe().set("comparing.models", ("naive", "seasonal_naive", "ses"))


class Held(InProcess):
    """Keeps each task waiting until the test lets it run."""

    def __init__(self):
        super().__init__()
        self.begun = []

    def _begin(self, call):
        self.begun.append(call)

    def let(self, count=None):
        for call in [call for call in self.begun if not call.outcome.done()][:count]:
            self.finish(call, execute(*call.task.pack()))


@pytest.fixture
def held(monkeypatch):
    RESULTS.clear()
    executor = Held()
    monkeypatch.setattr(progress, "executor", lambda priority: executor)
    return executor


def clean(app):
    assert not app.exception
    return app


def rows(app):
    return clean(app).table[0].value


def show(app, tab=None, choosing=False):
    """AppTest forgets which tab and expander are open, so each run says it again."""
    app.session_state["compare:tab"] = tab or TABS[0]
    app.session_state["compare:choosing"] = choosing
    return clean(app.run())


def test_rows_appear_as_models_finish_and_cancel_keeps_them(held):
    app = open_page("compare", "airline", recipe=QUICK)
    assert list(rows(app)["Result"]) == [":gray[Running]"] * 3
    held.let(2)
    assert list(rows(app.run())["Model"][:2]) == ["Seasonal naive", "Naive"]
    assert not app.subheader
    app.button(key="cancel:compare").click().run()
    assert list(rows(app)["Result"]) == ["Best", "Clearly worse", ":gray[Cancelled]"]
    app.button(key="again:compare").click().run()
    held.let()
    assert rows(app.run())["Typical miss"].ne("").all()
    assert [call.task.settings.model.name for call in held.begun] == ["naive", "seasonal_naive", "ses", "ses"]


def test_adding_a_model_runs_only_that_model(held):
    app = open_page("compare", "airline", recipe=QUICK)
    held.let()
    show(app, choosing=True).selectbox(key="compare:new").set_value("theta")
    show(app, choosing=True).button(key="compare:add").click()
    show(app, choosing=True)
    assert [call.task.settings.model.name for call in held.begun[3:]] == ["theta"]
    app.multiselect(key="compare:models").unselect("theta")
    assert len(rows(show(app, choosing=True))) == 3
    assert held.begun[3].outcome.result() == {"error": "Cancelled."}


def test_a_changed_setting_runs_nothing_until_it_is_kept_as_a_variant():
    app = show(open_page("compare", "airline", recipe=Recipe().set("comparing.models", ("ar",))), "Inside a model")
    assert app.button(key="compare:variant").disabled
    app.number_input(key="compare:draft:ar:ar.p").set_value(3)
    assert len(rows(show(app, "Inside a model"))) == 1
    app.button(key="compare:variant").click()
    show(app, "Inside a model")
    assert list(recipe_of(app).comparing.chosen) == ["ar", "ar(p=3)"]
    assert "AR 3" in list(app.dataframe[0].value["Coefficient"])


def test_a_blend_and_a_tuned_model_are_built_in_their_editors():
    app = show(open_page("compare", "airline", recipe=QUICK), choosing=True)
    steps = (
        lambda: app.multiselect(key="compare:new:blend.members").set_value(["naive", "ses"]),
        lambda: app.number_input(key="compare:new:blend.weight1").set_value(3.0),
        lambda: app.button(key="compare:add").click(),
        lambda: app.selectbox(key="compare:new").set_value("tuned"),
        lambda: app.selectbox(key="compare:new:tuned.model").set_value("ses"),
        lambda: app.slider(key="compare:new:tuned.trials").set_value(2),
        lambda: app.button(key="compare:add").click(),
    )
    for step in steps:
        step()
        show(app, choosing=True)
    added = list(recipe_of(app).comparing.chosen)[3:]
    assert added == ["blend(members=[naive, ses], weights=[1.0, 3.0])", "tuned(model=ses, trials=2)"]
    assert rows(app)["Typical miss"].ne("").all()


def test_a_model_that_cannot_apply_says_why_and_cannot_be_added():
    app = show(open_page("compare", content=csv(dated([3, 1, 4, 1, 5])), recipe=QUICK), choosing=True)
    app.selectbox(key="compare:new").set_value("boosting")
    assert "has 3" in show(app, choosing=True).warning[0].value
    assert app.button(key="compare:add").disabled


def test_a_model_that_cannot_run_on_some_folds_says_how_many_and_what_to_do(register):
    class Hungry(Naive):
        name, title, abilities = "hungry", "Hungry", replace(Naive.abilities, shortest=48)

    register(Hungry)
    app = show(open_page("compare", content=csv(dated(seasonal(72))), recipe=QUICK.set("horizon", 12)), choosing=True)
    app.selectbox(key="compare:new").set_value("hungry")
    warning = show(app, choosing=True).warning[0].value
    assert "2 of 4 folds" in warning and "Set Folds to 2" in warning and "has 24" in warning
    assert not app.button(key="compare:add").disabled
    app.get_by_key("validation.folds").set_value(2)
    assert not show(app, choosing=True).warning


def test_a_failed_model_is_a_row_with_its_reason(register):
    register(Picky)
    recipe = Recipe().set("comparing.models", (Picky(series=("Passengers",)), "naive"))
    app = open_page("compare", "airline", recipe=recipe)
    assert "too hard" in rows(app)["Result"].iloc[-1]
    assert app.subheader[0].value == "Recommended: Naive"


@pytest.mark.parametrize("scheme", ["sliding", "blocked", "holdout"])
def test_the_kind_of_test_is_kept_in_the_recipe(scheme):
    app = open_page("compare", "airline", recipe=Recipe().set("comparing.models", ("mean",)))
    before = list(rows(app)["Typical miss"])
    app.selectbox(key="validation.scheme").set_value(scheme).run()
    assert recipe_of(app).validation == Validation(scheme=scheme)
    assert list(rows(app)["Typical miss"]) != before


def test_too_few_folds_offers_as_many_as_fit():
    app = open_page("compare", "airline", recipe=QUICK.set("validation.folds", 2))
    assert rows(app)["Result"].iloc[-1] == "Too few folds to tell"
    app.button(key="compare:more").click().run()
    assert recipe_of(app).validation.folds == 6
    assert rows(app)["Result"].iloc[-1] == "Clearly worse"


def test_a_horizon_that_is_too_long_leaves_the_controls_to_shorten_it():
    app = clean(open_page("compare", "airline", recipe=QUICK.set("horizon", 500)))
    assert "Shorten the horizon" in app.error[0].value
    assert len(rows(app.number_input(key="compare:horizon").set_value(6).run())) == 3


AWKWARD = {
    "five points": dated([3, 1, 4, 1, 5]),
    "constant": dated(np.full(30, 2.0)),
    "gaps, zeros and negatives": dated(np.where(np.arange(60) % 9 == 4, np.nan, np.round(seasonal(60) - 105))),
    "time zone": dated(seasonal(300, 24), "h", "2024-03-22").tz_localize("UTC").tz_convert("Europe/Paris"),
    "ended early": pd.concat({"a": dated(seasonal(20)), "b": dated(seasonal(99))}, names=["shop", "date"]),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_every_tab_copes_with_awkward_data(name):
    series = AWKWARD[name]
    app = open_page(
        "compare", content=series.to_csv().encode() if series.index.nlevels > 1 else csv(series), recipe=QUICK
    )
    assert len(rows(app)) == 3
    app.toggle(key="compare:full").set_value(True)
    for tab in TABS:
        assert len(show(app, tab, choosing=True).dataframe[0].value) == 3


def ask_for_recommendation():
    import streamlit as st

    from components.compare.state import recommended_model
    from components.workspace import current

    st.text(getattr(recommended_model(current()), "label", "none"))


def test_other_pages_get_a_recommendation_only_from_a_finished_comparison_of_these_settings(held):
    page = open_page("compare", "airline", recipe=QUICK)
    other = AppTest.from_function(ask_for_recommendation)
    workspace = other.session_state["workspace"] = page.session_state["workspace"]
    held.let(2)
    assert clean(other.run()).text[0].value == "none"
    held.let()
    assert other.run().text[0].value == "seasonal_naive"
    workspace.change("horizon", 3)
    assert other.run().text[0].value == "none"
    assert len(held.begun) == 3


def test_a_failure_goes_from_the_page_once_the_model_has_run_again(monkeypatch):
    RESULTS.clear()
    with monkeypatch.context() as broken:
        broken.setattr(MODELS["mean"], "fit", lambda *given: 1 / 0)
        app = open_page("compare", "airline", recipe=Recipe().set("comparing.models", ("naive", "mean")))
    assert "Failed" in rows(app)["Result"][1]
    app.session_state["jobs"].clear()  # As when the connection drops.
    assert "Failed" not in "".join(rows(app.run())["Result"])
