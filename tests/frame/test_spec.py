import subprocess
import sys

import pytest

import core
from core.models.registry import MODELS
from core.wording import listed, number, percent
from tests.support import ROOT


def test_a_recipe_survives_json_and_cannot_be_changed_in_place():
    recipe = core.Recipe(horizon=6).set("comparing.models", [model.name for model in MODELS if model.name != "tuned"])
    assert core.Recipe.parse(recipe.model_dump_json()) == recipe
    assert core.Recipe.parse(recipe.model_dump_json(exclude_defaults=True)) == recipe
    with pytest.raises(ValueError, match="frozen"):
        recipe.horizon = 7


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("horizon", 0, "'horizon'.*greater than or equal to 1"),
        ("horizont", 3, "'horizont': there is no such setting"),
        ("forecasting.model", "oracle", "no model named 'oracle'. Choose auto"),
    ],
)
def test_a_bad_choice_is_named(path, value, message):
    with pytest.raises(core.LagwiseError, match=message):
        core.Recipe().set(path, value)


@pytest.mark.parametrize(
    ("value", "text"),
    [(12345.6, "12,346"), (1.2345, "1.23"), (0.012345, "0.0123"), (-100, "-100"), (0, "0"), (1.5e-9, "1.5e-09")],
)
def test_numbers_get_sensible_digits(value, text):
    assert number(value) == text


def test_shares_and_lists_read_as_prose():
    assert (percent(0.123), percent(0.012), percent(float("nan"))) == ("12%", "1.2%", "undefined")
    assert (listed("a"), listed("abc"), listed("abcde", most=3)) == ("a", "a, b and c", "a, b and 3 more")


def test_a_forecast_by_auto_imports_no_other_model_and_no_feature():
    script = "import sys, core, core.command.main; core.forecast(core.sample('airline')); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    others = {f"core.models.{family}" for family in ("classical", "regression", "combined", "deep")}
    assert "core.models.auto" in loaded and not {*others, "core.features.kinds"} & set(loaded)


def test_the_recipe_imports_no_heavy_library():
    script = "import sys, core.recipe, core.command.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True)
    heavy = {"streamlit", "scipy", "sklearn", "statsmodels", "statsforecast", "prophet", "torch", "holidays"}
    assert not heavy & set(loaded.stdout.split())
