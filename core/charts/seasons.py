"""Pictures of a season."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..diagnostics.periods import calendar_cycle
from ..diagnostics.places import MONTHS, WEEKDAYS, Places, by_calendar, by_cycle, by_place, year_over_year
from ..diagnostics.subject import Subject
from ..timeline.clock import DAY
from .theme import ACCENT, ACTUAL, FORECAST, chart_text, faded, figure, line, on_axis

MOST_CYCLES = 30
MOST_YEARS = 40


def seasonal_chart(subject: Subject, period: float) -> go.Figure:
    """The latest cycles laid over each other, older ones paler."""
    cycles, along = by_cycle(subject, period)
    numbers, starts = (part[-MOST_CYCLES:] for part in np.unique(cycles, return_index=True))
    yearly, traces = calendar_cycle(period, subject.timeline) == "year", []
    for age, (start, stop) in enumerate(zip(starts, [*starts[1:], len(subject)], strict=True), 1):
        name = str(subject.times[start].year) if yearly else f"From {subject.label(start)}"
        colour = ACCENT if age == len(numbers) else faded(FORECAST, round(0.3 + 0.65 * age / len(numbers), 2))
        named = len(numbers) <= 8 or age in (1, len(numbers) - 1, len(numbers))
        width = 2.5 if age == len(numbers) else 1.3
        traces.append(line(along[start:stop], subject.actual[start:stop], name, colour, width=width, showlegend=named))
    places = by_place(subject, period)
    return figure(traces, places.unit.capitalize(), subject.name, xaxis=_ticks(places), hovermode="closest")


def subseries_chart(subject: Subject, period: float) -> go.Figure:
    """For each part of the cycle, its values from the first cycle to the last, and their mean."""
    places, cycles = by_place(subject, period), by_cycle(subject, period)[0]
    # Many cycles are averaged in runs, to about sixty points for each part.
    runs = cycles // (cycles[-1] // 60 + 1)
    table = pd.Series(subject.actual).groupby([places.codes, runs]).mean().unstack()
    centres = table.index.to_numpy(float)[:, None]
    x = centres + np.append(np.linspace(-0.4, 0.4, table.shape[1]), np.nan)
    y = np.pad(table.to_numpy(), ((0, 0), (0, 1)), constant_values=np.nan)
    means = table.mean(axis=1).to_numpy()[:, None] + [0, 0, np.nan]
    traces = [
        {**line([], [], "Cycle by cycle"), "mode": "lines", "x": x.ravel(), "y": y.ravel()},
        line((centres + np.array([-0.4, 0.4, np.nan])).ravel(), means.ravel(), "Mean", FORECAST, width=3),
    ]
    return figure(traces, places.unit.capitalize(), subject.name, xaxis=_ticks(places), hovermode="closest")


def boxes_chart(subject: Subject, unit: str) -> go.Figure:
    """The quartiles of the values in each hour, weekday, month or quarter; whiskers at 5% and 95%."""
    places = by_calendar(subject.times, unit)
    shares = {"lowerfence": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "upperfence": 0.95}
    table = pd.Series(subject.actual).groupby(places.codes).quantile(np.array(list(shares.values()))).unstack().dropna()
    box: dict[str, Any] = {
        "type": "box",
        "x": [places.names[code] for code in table.index],
        "name": chart_text(subject.name),
    }
    box |= {name: table[share].tolist() for name, share in shares.items()} | {"marker": {"color": FORECAST}}
    return figure([box], unit.capitalize(), subject.name, xaxis={"type": "category"}, hovermode="closest")


def calendar_chart(subject: Subject) -> go.Figure:
    """A row for each year and a cell for each day, month or quarter, coloured by its mean."""
    times, values, seconds = subject.times, pd.Series(subject.actual), subject.timeline.seconds
    if seconds <= DAY:
        days = values.groupby(times.normalize()).mean().iloc[-3 * 365 :]
        mondays = days.index - pd.to_timedelta(days.index.dayofweek, "D")
        table = days.groupby([days.index.dayofweek, mondays]).mean().unstack()
        return _heatmap(table, on_axis(table.columns), [WEEKDAYS[day] for day in table.index], "Week of", subject.name)
    quarterly = seconds > 45 * DAY
    table = (
        values.groupby([times.year, times.quarter if quarterly else times.month]).mean().unstack().iloc[-MOST_YEARS:]
    )
    across = [f"Q{part}" if quarterly else MONTHS[part - 1][:3] for part in table.columns]
    return _heatmap(table, across, list(map(str, table.index)), "Quarter" if quarterly else "Month", subject.name)


def week_chart(subject: Subject) -> go.Figure:
    """The mean of each hour of each weekday."""
    table = pd.Series(subject.actual).groupby([subject.times.dayofweek, subject.times.hour]).mean().unstack()
    hours = [f"{hour:02}:00" for hour in table.columns]
    return _heatmap(table, hours, [WEEKDAYS[day] for day in table.index], "Hour", subject.name)


def year_over_year_chart(subject: Subject) -> go.Figure:
    changes = year_over_year(subject)
    colours, form = np.where(changes >= 0, FORECAST, ACCENT).tolist(), ".1%" if subject.positive else ",.4~r"
    bars = {"type": "bar", "x": on_axis(changes.index), "y": changes.to_numpy(), "marker": {"color": colours}}
    axis = {"hoverformat": form, "tickformat": form.replace(".1%", "~%"), "zeroline": True, "zerolinecolor": ACTUAL}
    return figure([{**bars, "name": "Change"}], subject.time_name, "Change on a year before", yaxis=axis)


def _ticks(places: Places) -> dict[str, Any]:
    every = 1 + len(places.names) // 13
    names = [name[:3] if places.unit in ("month", "weekday") else name.split()[-1] for name in places.names]
    return {"tickvals": list(range(len(names)))[::every], "ticktext": names[::every]}


def _heatmap(table: pd.DataFrame, x: Any, y: list[str], across: str, name: str) -> go.Figure:
    cells = {"type": "heatmap", "z": table.to_numpy(), "x": x, "y": y, "name": chart_text(name), "hoverongaps": False}
    scale = [[0, "#440154"], [0.25, "#3B528B"], [0.5, "#21918C"], [0.75, "#5EC962"], [1, "#FDE725"]]
    style = {"colorscale": scale, "xgap": 1, "ygap": 1, "colorbar": {"title": {"text": chart_text(name)}}}
    rows = {"type": "category", "autorange": "reversed", "showgrid": False}
    trace = {**cells, **style, "hovertemplate": "%{y}, %{x}: %{z:,.5~r}<extra></extra>"}
    return figure([trace], across, "", max(300, 90 + 14 * len(y)), yaxis=rows, hovermode="closest")
