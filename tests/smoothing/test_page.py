import numpy as np
import pytest

from core.smoothing.registry import SMOOTHERS
from tests.diagnostics.test_page import AWKWARD, problems, traces
from tests.support import open_page, recipe_of


def test_it_opens_on_a_suggested_loess_and_the_slider_changes_it():
    app = open_page("smooth", "airline")
    assert traces(app)[1]["name"].startswith("LOESS, span")
    app.select_slider(key="smoother:0:loess:amount").set_value(0.75).run()
    assert traces(app)[1]["name"] == "LOESS, span 0.75"
    app.toggle(key="smoother:0:loess.band").set_value(True).run()
    assert traces(app)[2]["name"] == "95% band"
    app.button(key="smoother:0:loess:suggest").click().run()
    assert recipe_of(app).smoothing.smoothers[0].span < 0.75


def test_smoothers_are_overlaid_removed_and_sent_on_to_the_models():
    app = open_page("smooth", "airline")
    app.selectbox(key="add_smoother").select("holt").run()
    assert [smoother.name for smoother in recipe_of(app).smoothing.smoothers] == ["loess", "holt"]
    assert any("Uses no later value" in caption.value for caption in app.caption)
    app.button(key="smoother:0:loess:remove").click().run()
    app.button(key="send").click().run()
    assert recipe_of(app).preparation.smoother.name == "holt"
    app.button(key="unsend").click().run()
    assert recipe_of(app).preparation.smoother is None


def test_every_method_can_be_chosen():
    app = open_page("smooth", "airline")
    for kind in SMOOTHERS:
        app.selectbox(key="method:0").select(kind.name).run()
        assert not problems(app)
        assert traces(app)[1]["name"].startswith(kind.title)


@pytest.mark.parametrize("name", AWKWARD)
def test_it_copes_with_awkward_series(name):
    app = open_page("smooth", content=AWKWARD[name])
    assert not problems(app)
    assert np.size(traces(app)) == 2
    app.session_state["smooth_tab"] = "What it leaves behind"
    assert not problems(app.run())


def test_what_is_left_behind_is_drawn_with_its_acf():
    app = open_page("smooth", "airline")
    app.session_state["smooth_tab"] = "What it leaves behind"
    assert traces(app.run())[0]["name"] == "Left behind"
    assert len(app.get("plotly_chart")) == 2
