"""A series with what was found in it, and its decomposition."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..arrays import Floats
from ..diagnostics.decompose import Decomposition
from ..diagnostics.findings import Finding
from ..diagnostics.subject import Subject
from .theme import ACCENT, ACTUAL, FORECAST, PALETTE, POINTS, chart_text, figure, line, on_axis

EVERYTHING = slice(None)


def dots(x: Any, y: Floats, name: str, colour: str = ACTUAL, **marker: Any) -> dict[str, Any]:
    """Markers for an even sample of the points, if there are too many to draw."""
    every = -(-len(y) // POINTS) or 1
    points = {"x": on_axis(x[::every]), "y": y[::every], "yhoverformat": ",.6~r"}
    return {
        "type": "scatter",
        "mode": "markers",
        "name": chart_text(name),
        "marker": {"color": colour, **marker},
        **points,
    }


def rule(x: object, label: str, colour: str = ACCENT) -> dict[str, Any]:
    """A labelled vertical line, for a layout's `shapes`."""
    text = {"text": chart_text(label), "textposition": "end", "textangle": 0, "xanchor": "left", "yanchor": "top"}
    place = {"type": "line", "xref": "x", "yref": "paper", "x0": x, "x1": x, "y0": 0, "y1": 1}
    return {**place, "line": {"color": colour, "width": 1, "dash": "dot"}, "label": {**text, "font": {"color": colour}}}


def series_traces(subject: Subject, rows: slice) -> list[dict[str, Any]]:
    """The series, with its filled values marked."""
    times, values, filled = subject.times[rows], subject.values[rows], subject.filled[rows]
    marks = [dots(times[filled], values[filled], "Filled in", PALETTE[1], symbol="circle-open", size=5)]
    return [line(times, values, "Actual", width=1.2), *(marks if filled.any() else [])]


def findings_chart(split: Decomposition, found: Sequence[Finding], rows: slice = EVERYTHING) -> go.Figure:
    """The series with its trend, outliers and level shifts."""
    subject, shapes = split.subject, []
    traces, visible = series_traces(subject, rows), range(len(subject))[rows]
    for finding in found:
        marks = [step for step in finding.marks if step in visible]
        if finding.topic in ("trend", "course"):
            traces.append(
                line(subject.times[rows], split.in_units(split.parts.trend[rows]), "Trend", FORECAST, width=2)
            )
        elif finding.topic == "outliers" and marks:
            traces.append(dots(subject.times[marks], subject.values[marks], "Outlier", ACCENT, size=7))
        elif finding.topic == "shift":
            shapes += [rule(str(subject.times[step]), "Shift") for step in marks]
    return figure(traces, subject.time_name, subject.name, 300, shapes=shapes, showlegend=True)


def decomposition_chart(split: Decomposition, rows: slice = EVERYTHING) -> go.Figure:
    """The series and its parts, one above the other on one time axis."""
    subject, parts = split.subject, split.parts
    times = subject.times[rows]
    seasons = {subject.season_title(period): season for period, season in parts.seasons.items()}
    named = {"Trend": parts.trend, **seasons, "Remainder": parts.remainder}
    colours = [FORECAST, *[PALETTE[2]] * len(seasons), ACTUAL]
    stack = [(subject.name, series_traces(subject, rows))] + [
        (name, [line(times, split.in_units(part[rows]), name, colour, width=1.2, showlegend=False)])
        for (name, part), colour in zip(named.items(), colours, strict=True)
    ]
    traces, axes, titles = [], {}, []
    for place, (title, panel) in enumerate(stack):
        top, number = 1 - place / len(stack), place + 1 if place else ""
        traces += [{**trace, "yaxis": f"y{number}"} for trace in panel]
        axes[f"yaxis{number}"] = {"domain": [max(0, top - 0.96 / len(stack)), top - 0.16 / len(stack)], "nticks": 5}
        text = {"text": f"<b>{chart_text(title)}</b>", "showarrow": False, "xanchor": "left", "yanchor": "top"}
        titles.append({**text, "xref": "paper", "yref": "paper", "x": 0, "y": top})
    shared = {"anchor": f"y{len(stack)}"}
    height = 60 + 135 * len(stack)
    return figure(traces, subject.time_name, "", height, xaxis=shared, annotations=titles, hoversubplots="axis", **axes)


def values_chart(times: pd.DatetimeIndex, values: Floats, name: str, x: str, height: int = 280) -> go.Figure:
    """One plain line."""
    return figure([line(times, np.asarray(values), name, FORECAST, width=1.2)], x, name, height)
