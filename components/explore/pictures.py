"""The Pictures tab. Each picture comes with one sentence on what it shows for this data."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core.charts import seasons, shape
from core.diagnostics import readings
from core.diagnostics.places import by_calendar, by_place, calendar_units, year_over_year
from core.diagnostics.subject import Subject
from core.errors import LagwiseError
from core.timeline.clock import DAY
from core.timeline.timeline import YEAR

from ..chart import show_chart
from ..controls import view_choice
from ..date_range import ranged_chart
from ..page import section
from ..text import plain
from .guides import GUIDES
from .state import subject


@section
def pictures_tab() -> None:
    series = subject()
    pictures = _available(series)
    first = next(iter(pictures))
    name = view_choice(st.pills, "Picture", "picture", first, options=list(pictures), required=True)
    pictures[name](series)
    if missing := [title for title in GUIDES if title not in pictures]:
        st.caption(f"Not offered for this step or length of series: {', '.join(missing).lower()}.")


def _available(series: Subject) -> dict[str, Callable[[Subject], None]]:
    units, step = calendar_units(series), series.timeline.seconds
    span = (series.times[-1] - series.times[0]).total_seconds()
    cycles = bool(_periods(series))
    offered: dict[str, tuple[Callable[[Subject], None], bool]] = {
        "Seasonal plot": (partial(_by_period, "Seasonal plot", seasons.seasonal_chart), cycles),
        "Subseries": (partial(_by_period, "Subseries", seasons.subseries_chart), cycles),
        "Boxes": (_boxes, bool(units)),
        "Calendar": (_calendar, step < YEAR and span > (14 * DAY if step <= DAY else YEAR)),
        "Hour by weekday": (_week, "hour" in units and span >= 7 * DAY),
        "Year over year": (_year_over_year, span > YEAR and step <= YEAR),
        "Distribution": (_distribution, True),
        "Lag plots": (_lags, len(series) >= 5),
        "Rolling mean and spread": (_rolling, len(series) >= 8),
        "Periodogram": (_periodogram, len(series) >= 8 and series.varies),
    }
    return {name: draw for name, (draw, applies) in offered.items() if applies}


def _periods(series: Subject) -> list[float]:
    """The series' own periods, then the calendar's others: seeing no pattern is evidence too."""
    others = [period for period in series.timeline.cycles.values() if len(series) > 1.2 * period]
    return list(dict.fromkeys([*series.periods, *others]))


def _show(name: str, reading: str, draw: Callable[..., go.Figure], series: Subject, *arguments: object) -> None:
    st.markdown(plain(reading))
    show_chart(draw(series, *arguments), draw.__name__, GUIDES[name], _call(draw, *arguments))


def _call(draw: Callable[..., go.Figure], *arguments: object) -> str:
    module = draw.__module__.rsplit(".", 1)[-1]
    given = ", ".join(["core.explore(data).subject", *map(repr, arguments)])
    return f"from lagwise.core.charts.{module} import {draw.__name__}\n{draw.__name__}({given})"


def _by_period(name: str, draw: Callable[..., go.Figure], series: Subject) -> None:
    periods = _periods(series)
    options = {"options": periods, "format_func": series.season_title, "required": True}
    period = periods[0]
    if len(periods) > 1:
        period = view_choice(st.segmented_control, "Period", "picture_period", period, **options)
    _show(name, readings.of_groups(series, by_place(series, period)), draw, series, period)


def _boxes(series: Subject) -> None:
    units = calendar_units(series)
    options = {"options": units, "format_func": str.capitalize, "required": True}
    unit = view_choice(st.segmented_control, "By", "boxes_by", units[0], **options) if units[1:] else units[0]
    _show("Boxes", readings.of_groups(series, by_calendar(series.times, unit)), seasons.boxes_chart, series, unit)


def _calendar(series: Subject) -> None:
    _show("Calendar", readings.of_extremes(series), seasons.calendar_chart, series)


def _week(series: Subject) -> None:
    _show("Hour by weekday", readings.of_week(series), seasons.week_chart, series)


def _year_over_year(series: Subject) -> None:
    changes = year_over_year(series)
    if changes.empty:
        raise LagwiseError("No month has a whole month a year before it to compare with. Add more history.")
    _show("Year over year", readings.of_years(series, changes), seasons.year_over_year_chart, series)


def _distribution(series: Subject) -> None:
    _show("Distribution", readings.of_distribution(series), shape.distribution_chart, series)


def _periodogram(series: Subject) -> None:
    _show("Periodogram", readings.of_spectrum(series), shape.periodogram_chart, series)


def _lags(series: Subject) -> None:
    usual = list(dict.fromkeys([1, *(round(period) for period in series.periods), 2, 3]))[:3]
    for place, (column, default) in enumerate(zip(st.columns(3), usual, strict=True)):
        with column:
            key = f"lag_plot:{place}:{len(series)}"
            lag = view_choice(st.number_input, "Lag, in steps", key, default, min_value=1, max_value=len(series) - 2)
            values = pd.Series(series.actual)
            with np.errstate(all="ignore"):
                correlation = values.corr(values.shift(lag), min_periods=3)
            st.markdown(
                "No correlation can be worked out." if np.isnan(correlation) else f"Correlation {correlation:.2f}"
            )
            show_chart(shape.lag_chart(series, lag), f"lag_{place}", GUIDES["Lag plots"], _call(shape.lag_chart, lag))


def _rolling(series: Subject) -> None:
    longest = len(series) // 2
    fitting = [round(period) for period in series.periods if period <= len(series) / 4]
    default = max(fitting, default=max(3, len(series) // 15))
    limits = {"min_value": 2, "max_value": longest, "width": 200}
    window = view_choice(st.number_input, "Window, in steps", f"rolling:{longest}", default, **limits)
    st.markdown(plain(readings.of_rolling(series, window)))
    draw, guide = partial(shape.rolling_chart, series, window), GUIDES["Rolling mean and spread"]
    ranged_chart(draw, series.times, "rolling", guide, _call(shape.rolling_chart, window, slice(None)))
