"""A seeded random walk over pages, controls and samples. LAGWISE_WALKS=1,2,3 and LAGWISE_WALK_STEPS walk further."""

import copy
import math
import os
import random

import pytest

from components.navigation import STOPS
from components.workspace import Workspace
from core.models.registry import MODELS
from core.recipe import Recipe
from core.running.cache import RESULTS
from core.samples.catalogue import SAMPLES
from tests.support import App, open_page

SEEDS = os.environ.get("LAGWISE_WALKS", "1").split(",")
STEPS = int(os.environ.get("LAGWISE_WALK_STEPS", "50"))
WALKED = os.environ.get("LAGWISE_WALK_SAMPLES", "airline,macro,sunspots,retail").split(",")
QUICK = Recipe().set("comparing.models", ["naive", "theta", "linear"]).set("validation.folds", 2)
# With no workers to cancel them, these would take minutes. Samples are swapped by the walk itself.
SLOW = [model.title for model in MODELS if model.abilities.extra or model.name == "tuned"]


def wanted(text):
    return not any(title.casefold() in str(text).casefold() for title in SLOW)


def offered(widget, rng):
    """One of a widget's options, as the label that the browser would send."""
    return rng.choice([option for option in widget.options if wanted(option)] or [None])


def moves(app, rng):
    """Everything that a user could do on this page: a description and the action."""
    main = app.main
    for widget in [*main.button, *app.sidebar.button]:
        if not widget.disabled and not (widget.key or "").startswith(("sample:", "weights")):
            yield f"press {widget.label}", widget.click
    for widget in [*main.toggle, *main.checkbox]:
        if not widget.disabled:
            yield f"flip {widget.label}", lambda w=widget: w.set_value(not w.value)
    for widget in [*main.selectbox, *main.radio, *main.multiselect, *main.button_group]:
        if not widget.disabled and (label := offered(widget, rng) if widget.type != "button_group" else "any"):
            yield f"pick {label} in {widget.label}", lambda w=widget, label=label: pick(app, w, label, rng)
    for widget in [*main.slider, *main.number_input]:
        if not widget.disabled and isinstance(widget.value, int | float | None):
            low = -3 if widget.min is None or widget.min < -1e9 else widget.min
            high = min(math.inf if widget.max is None else widget.max, max(low, 0) + 40)
            value = rng.choice([low, high, rng.uniform(low, high)])
            value = round(value) if float(widget.step).is_integer() and not isinstance(widget.value, float) else value
            yield f"set {widget.label} to {value}", lambda w=widget, value=value: w.set_value(value)
    for tabs in main.get("tab_container"):
        label = rng.choice([tab.label for tab in tabs.children.values()])
        yield f"open tab {label}", lambda id=tabs.proto.tab_container.id, label=label: send(app, id, label)


def send(app, widget_id, value):
    """Rerun as the browser does, with one widget's value as text."""
    states = app._tree.get_widget_states()
    state = next((state for state in states.widgets if state.id == widget_id), None) or states.widgets.add(id=widget_id)
    if isinstance(value, list):
        state.string_array_value.data[:] = value
    else:
        state.string_value = value
    return states


def pick(app, widget, label, rng):
    if widget.type in ("selectbox", "radio"):
        return send(app, widget.id, label)
    if widget.type == "button_group":
        return send(app, widget.id, [rng.choice(widget.options)])
    states = app._tree.get_widget_states()
    held = next(list(state.string_array_value.data) for state in states.widgets if state.id == widget.id)
    return send(app, widget.id, [one for one in held if one != label] if label in held else [*held, label])


def charts(app):
    return {chart.proto.id.split("chart:")[-1]: chart.proto.spec for chart in app.main.get("plotly_chart")}


def afresh(app, page):
    """The same files and choices in a new tab, with nothing cached."""
    RESULTS.clear()
    workspace = app.session_state["workspace"]
    other = App(Workspace(project=workspace.project, view=copy.copy(workspace.view)))
    return other.switch_page(f"pages/{page}.py").run()


@pytest.mark.parametrize("seed", SEEDS)
def test_no_step_raises_and_no_chart_is_from_other_data_or_settings(seed):
    rng, trail, compared = random.Random(seed), [], 0
    pages = rng.sample(list(STOPS), len(STOPS))
    app = open_page(pages[0], rng.choice(WALKED), recipe=QUICK)
    for step in range(STEPS):
        page = pages[step // 5 % len(pages)]
        if step % 15 == 12:
            sample = SAMPLES[rng.choice(WALKED)]
            trail.append(f"open {sample.name}")
            app.session_state["workspace"].open((sample.source,), QUICK.replace(reading=sample.reading))
            app.run()
        elif step % 5 == 0 or app.title[0].value != STOPS[page].title:
            trail.append(f"go to {page}")
            app.switch_page(f"pages/{page}.py").run()
        else:
            what, move = rng.choice(list(moves(app, rng)))
            trail.append(what)
            made = move()
            app._run(made) if hasattr(made, "widgets") else app.run()
        for raised in app.exception:
            pytest.fail("\n".join([" > ".join(trail), *raised.stack_trace[-4:], raised.message]))
        if step % 5 == 4 and page != "learn" and app.title[0].value == STOPS[page].title:
            # A new browser tab may open on another of the page's tabs, so only the charts that both show are compared.
            shown, fresh = charts(app), charts(afresh(app, page))
            both = shown.keys() & fresh.keys()
            assert [key for key in both if shown[key] != fresh[key]] == [], trail
            compared += len(both)
    assert compared
