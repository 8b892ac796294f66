import ast
import re
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from components.tooltips import tooltip
from core.evaluation.scores import METRICS
from core.glossary.search import entries, entry, search
from core.glossary.terms import TERMS, named
from core.lessons.registry import LESSONS
from core.models.registry import MODELS
from core.recipe import Recipe
from tests.support import ROOT, open_page

each_lesson = pytest.mark.parametrize("kind", list(LESSONS), ids=lambda kind: kind.name)


def positions(field):
    """Every value that a field's control can take."""
    if options := get_args(field.annotation):
        return st.sampled_from(options)
    low, high, step = field.metadata[0].ge, field.metadata[1].le, (field.json_schema_extra or {"step": 1})["step"]
    return st.integers(0, round((high - low) / step)).map(lambda at: field.annotation(round(low + at * step, 6)))


def opened(kind, sample=None):
    app = open_page("learn", sample)
    return app.selectbox(key="learn:lesson").select(kind.name).run()


@each_lesson
@settings(max_examples=12)
@given(data=st.data())
def test_any_setting_of_the_controls_gives_a_chart_and_a_reading(kind, data):
    lesson = kind(**data.draw(st.fixed_dictionaries({name: positions(one) for name, one in kind.model_fields.items()})))
    scene, quiz = lesson.scene(), lesson.quiz()
    assert scene.chart.data and not {"nan", "nan.", "inf", "nan%"} & set(scene.reading.split())
    assert not re.search(r"-0(\.0+)?(?![.]?\d)", scene.reading), "a negative zero"
    assert quiz.right in quiz.options


@each_lesson
def test_a_lesson_needs_no_data_and_hides_its_answer_until_one_is_chosen(kind):
    app, quiz = opened(kind), kind().quiz()
    assert not app.exception and not app.error
    assert 2 <= len(app.slider) + len(app.select_slider) <= 3
    assert not [text for text in app.markdown if "**Right.**" in text.value or "The answer is" in text.value]
    app.get("button_group")[0].set_value(quiz.right).run()
    assert [text for text in app.markdown if "**Right.**" in text.value]


@pytest.mark.parametrize("kind", [kind for kind in LESSONS if kind.opens[0] != "compare"], ids=lambda kind: kind.name)
def test_a_lesson_opens_the_same_thing_on_the_users_data(kind):
    app = opened(kind, "airline").button(key="learn:own").click().run()
    page, tab = kind.opens
    assert not app.exception and app.title[0].value.lower() == page
    assert not tab or [one for one in app.tabs if one.label == tab and one.children]
    assert [tab in toast.value for toast in app.toast] == [True] * (page == "forecast")


@pytest.mark.parametrize(("name", "added"), [("arma", {"arma", "mean"}), ("fancy", {"linear", "mlp"})])
def test_a_lesson_adds_its_models_to_the_comparison(name, added):
    assert {*added, "auto"} <= {model.name for model in LESSONS[name]().applied(Recipe()).comparing.models}


def test_the_shop_lesson_explains_estimates_that_stray():
    explained = ["nearly cancel" in LESSONS["arma"](carried=share).scene().reading for share in (85, 70)]
    assert explained == [False, True]


def test_the_glossary_defines_each_name_once_and_every_lessons_terms_and_every_model():
    names = [name.lower() for term in TERMS for name in term.names]
    assert sorted(names) == sorted(set(names))
    assert all(entry(name).meaning for kind in LESSONS for name in kind.terms)
    known = {name.lower() + ending for term in entries() for name in term.names for ending in ("", "s")}
    assert {model.title.lower() for model in MODELS} <= known


def test_the_glossary_defines_every_abbreviation_and_metric_that_a_page_shows():
    shown = {title for title, _ in METRICS.values()}
    for path in (*(ROOT / "components").rglob("*.py"), *(ROOT / "core" / "lessons").glob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and " " in node.value:
                shown |= set(re.findall(r"(?<![\w`-])[A-Z]{2,}(?![\w`-])", node.value))
    plumbing = {"CSV", "HTML", "JSON", "ODS", "MB", "UTC", "MMM", "YYYY", "HH", "LESSONS"}
    assert {term for term in shown - plumbing if not any(term in " ".join(one.names) for one in search(term))} == set()


def test_the_glossary_is_searched_by_name_first_and_then_by_meaning():
    assert search("mase")[0].name == "MASE"
    found = [term.name for term in search("unit root")]
    assert found[0] == "Unit root" and "ADF" in found
    assert search("no such words anywhere") == []


def test_a_tooltip_is_the_glossarys_own_text():
    assert named("Horizon").meaning.split(".")[0] in tooltip("Horizon, in days")
    assert tooltip("Your file") is None
