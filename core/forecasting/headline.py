"""A forecast in words."""

import numpy as np

from ..evaluation.verdict import model_title
from ..timeline import Timeline
from ..wording import number, percent
from .forecast import Forecast
from .measures import is_proportional, measure_for
from .series import SeriesForecast
from .totals import gathered, over_horizon

_VERBS = {"sum": "total", "mean": "average", "last": "end at"}


def headline(result: Forecast, name: str | None = None) -> str:
    """The total or level expected over the horizon, its range, and the change on a year earlier."""
    one, settings = result.one(name), result.recipe.forecasting
    timeline, level, target = one.timeline, settings.range_level, result.data.target
    measure = measure_for(result.data, settings.totals)
    expected, low, high = over_horizon(one, measure, level)
    subject = target if one.name == target else f"{target} for {one.name}"
    first, last = timeline.label(one.times[0]), timeline.label(one.times[-1])
    if len(one.times) == 1:
        opening = f"For {first}, {subject} is expected to be"
    else:
        opening = f"Over the {timeline.span(len(one.times))} to {last}, {subject} is expected to {_VERBS[measure]}"
    digits = digits_for(expected, high - low)
    sentence = (
        f"{opening} {number(expected, digits)}, with {'an' if f'{level:g}'[0] == '8' else 'a'} {level:g}% range of "
        f"{number(low, digits)} to {number(high, digits)}."
    )
    return f"{sentence} {_on_last_year(one, result)}".strip()


def digits_for(value: float, width: float) -> int:
    """Enough significant digits to tell the ends of a range of this width apart."""
    return int(np.clip(np.ceil(np.log10(abs(value) / width)) + 2, 3, 9)) if value and width > 0 else 3


def _on_last_year(one: SeriesForecast, result: Forecast) -> str:
    """Only steps that have an actual value a year earlier are compared, and only if most of them have one."""
    known = np.flatnonzero(~np.isnan(one.last_year))
    reach = min(len(one.times), max(1, int(one.timeline.cycles.get("year", 1))))
    if len(known) < 0.8 * reach:
        return ""
    measure = measure_for(result.data, result.recipe.forecasting.totals)
    now, then = (float(gathered(values[known], measure)) for values in (one.point, one.last_year))
    subject = "That" if reach == len(one.times) else "The first year"
    earlier = "the year before" if subject != "That" else "the same span last year"
    if subject == "That" and (measure == "last" or reach == 1):
        earlier = "its value a year earlier"
    if np.isclose(now, then, rtol=5e-4, atol=0):
        return f"{subject} is level with {earlier}."
    relative = then > 0 and is_proportional(result.data.target, one.actual)
    size = percent(abs(now / then - 1)) if relative else number(abs(now - then))
    return f"{subject} is {size} {'above' if now > then else 'below'} {earlier}."


def step_name(timeline: Timeline) -> str:
    """One step, as a noun: `day`, `15-minute step`."""
    return timeline.unit if timeline.count == 1 else f"{timeline.count}-{timeline.unit} step"


def model_choice(result: Forecast) -> str:
    """Which model made the forecast, why that one, and which point of its distribution is drawn."""
    settings = result.recipe.forecasting
    if settings.model is not None:
        why = "as chosen"
    else:
        why = "as recommended by the last comparison" if settings.recommended else "since no comparison has picked one"
    point = "mean" if result.is_mean else "median"
    return f"The model is {model_title(result.model)}, {why}. The forecast is the {point} outcome."
