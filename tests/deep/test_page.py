import io

import pandas as pd
import pytest

import core
from components import progress
from components.compare import weights
from core.export.export import MEDIA_TYPES, export_work
from core.models.deep.networks import LOSS_CURVE
from core.models.deep.weights import FOLDER_SETTING, PUBLIC_DATA
from core.models.registry import MODELS
from core.running.executor import InProcess
from core.samples.catalogue import SAMPLES
from core.saving.project import Project
from tests.support import eventually, open_page

from .helpers import TINY_BOLT, needs_extra, with_weights

pytestmark = needs_extra
QUICK_TCN = MODELS["tcn"](training_steps=2)


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    monkeypatch.setattr(progress, "executor", lambda priority: InProcess())
    monkeypatch.setattr(weights, "_downloads", {})


def comparing(*models):
    recipe = core.Recipe(horizon=3).set("validation.folds", 2).set("comparing.models", ("naive", *models))
    return open_page("compare", "airline", recipe=recipe)


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception


def words(app):
    return " ".join(element.value for element in (*app.caption, *app.markdown, *app.warning, *app.error)).replace(
        "\\", ""
    )


def downloaded(app):
    eventually(lambda: not weights._downloads[TINY_BOLT.weights].running)
    return app.run()


def test_weights_come_only_at_the_press_of_a_button_and_the_model_then_joins_the_leaderboard(hub):
    app = comparing(TINY_BOLT)
    assert not hub.asked and "Needs its weights" in app.table[0].value["Result"][1]
    hub.flowing.clear()
    press(app, "Download 35 MB")
    eventually(lambda: weights._downloads[TINY_BOLT.weights].megabytes > 1)
    (bar,) = app.run().get("progress")
    assert 0 < bar.proto.value < 50 and "of 35 MB" in bar.proto.text
    hub.flowing.set()
    assert (downloaded(app).table[0].value["Typical miss"] != "").all()
    assert PUBLIC_DATA in words(app)


def test_offline_the_forecast_page_says_what_to_do(no_weights):
    app = open_page("forecast", "airline", recipe=core.Recipe().set("forecasting.model", TINY_BOLT))
    assert not app.error
    press(app, "Download 35 MB")
    (error,) = downloaded(app).error
    assert FOLDER_SETTING in error.value.replace("\\", "")


def test_a_network_shows_its_loss_curve():
    app = comparing(QUICK_TCN)
    app.session_state["workspace"].view["compare:model"] = QUICK_TCN.label
    app.session_state["compare:tab"] = "Inside a model"
    assert f"**{LOSS_CURVE}**" in words(app.run())
    assert "Loss on the held-out span" in app.get("plotly_chart")[-1].proto.spec


def test_the_page_warns_of_too_little_data_before_a_network_is_added():
    app = comparing()
    app.session_state["workspace"].view["compare:new"] = MODELS.parse("lstm")
    app.session_state["compare:choosing"] = True
    assert "usually needs thousands" in words(app.run())


@pytest.mark.parametrize("model", [QUICK_TCN, TINY_BOLT], ids=lambda model: model.name)
def test_every_export_is_made_and_the_script_prints_the_csv(model, capsys):
    recipe = core.Recipe(horizon=3).set("validation.folds", 2).set("comparing.models", ("naive",))
    project = Project((SAMPLES["airline"].source,), recipe.set("forecasting.model", with_weights(model)))
    files = {suffix: InProcess().run(export_work(suffix, project)) for suffix in MEDIA_TYPES}
    assert model.title in files[".html"].decode()
    exec(files[".py"].decode().replace("from lagwise import core", "import core"), {})
    assert capsys.readouterr().out == files[".csv"].decode()
    assert len(pd.read_csv(io.BytesIO(files[".csv"]))) == 3
