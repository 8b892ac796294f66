"""Several small charts as one figure, which fits a projector and redraws in one go."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from ..charts.theme import ACCENT, ACTUAL, FORECAST, band, figure
from ..diagnostics.correlation import Correlogram

HEIGHT = 336
_TOP, _TICKS, _TITLE_LINE, _AXIS_TITLE = 28, 26, 20, 20
_GUTTER = 0.06

Trace = dict[str, Any]


@dataclass(frozen=True)
class Panel:
    title: str
    traces: Sequence[Trace]
    x: str = ""
    xaxis: Mapping[str, Any] = field(default_factory=dict)
    yaxis: Mapping[str, Any] = field(default_factory=dict)


def side_by_side(*columns: Sequence[Panel], widths: Sequence[float] | None = None) -> go.Figure:
    """Columns of stacked panels under one legend, which lists each name once."""
    shares = np.array(widths or [1] * len(columns), float)
    edges = np.append(0, np.cumsum(shares / shares.sum() * (1 + _GUTTER)))
    traces: list[Trace] = []
    axes: dict[str, Any] = {}
    titles: list[dict[str, Any]] = []
    listed, tall = set(), HEIGHT - _TOP
    for left, right, column in zip(edges.tolist(), edges[1:].tolist(), columns, strict=False):
        for row, panel in enumerate(column):
            number = str(len(titles) + 1) if titles else ""
            top = 1 - row / len(column) - _TITLE_LINE * (1.2 + panel.title.count("<br>")) / tall
            bottom = 1 - (row + 1) / len(column) + (_TICKS + _AXIS_TITLE * bool(panel.x)) / tall
            across = {"domain": [left, min(1, right - _GUTTER)], "title": {"text": panel.x, "standoff": 4}}
            fixed = {"automargin": False, "fixedrange": True, "nticks": 5}
            axes[f"xaxis{number}"] = {**across, "anchor": f"y{number}", **fixed, **panel.xaxis}
            axes[f"yaxis{number}"] = {"domain": [bottom, top], "anchor": f"x{number}", **fixed, **panel.yaxis}
            place = {"xref": "paper", "yref": "paper", "x": left, "y": top, "xanchor": "left", "yanchor": "bottom"}
            titles.append({**place, "text": panel.title, "showarrow": False, "align": "left", "font": {"size": 14}})
            for trace in panel.traces:
                shown = trace.get("showlegend", True) and trace["name"] not in listed
                listed |= {trace["name"]} if shown else set()
                own = {"xaxis": f"x{number}", "yaxis": f"y{number}", "legendgroup": trace["name"], "showlegend": shown}
                traces.append({**trace, **own})
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal", "font": {"size": 13}}
    margin = {"l": 40, "r": 6, "t": _TOP, "b": 0, "autoexpand": False}
    return figure(traces, height=HEIGHT, annotations=titles, legend=legend, margin=margin, hovermode="closest", **axes)


def dots(
    x: ArrayLike, y: ArrayLike, name: str, colour: str | Sequence[str] = ACTUAL, size: ArrayLike = 5, **more: Any
) -> Trace:
    marker = {"color": colour, "size": size}
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": name, "marker": marker, **more}


def bars(x: ArrayLike, y: ArrayLike, name: str, colour: str | Sequence[str] = FORECAST, **more: Any) -> Trace:
    look = {"marker": {"color": colour}, "yhoverformat": ".3~f", "textangle": 0}
    return {"type": "bar", "x": x, "y": y, "name": name, **look, **more}


def scores(title: str, errors: Mapping[str, float], colours: Sequence[str]) -> Panel:
    """A few errors as labelled bars."""
    labels = {"texttemplate": "%{y:.2f}", "textposition": "inside", "showlegend": False}
    trace = bars(list(errors), list(errors.values()), title, list(colours), **labels)
    return Panel(title, [trace], xaxis={"tickangle": 0}, yaxis={"visible": False})


def correlations(title: str, correlogram: Correlogram, marked: int = 0, x: str = "") -> Panel:
    """A correlogram from lag 1 over its 95% band, on a scale that holds still. The `marked` lag stands out."""
    lags, limit = np.arange(1, len(correlogram.values)), correlogram.band[1:]
    colours = [ACCENT if lag == marked else FORECAST for lag in lags]
    traces = [
        band(lags + np.linspace(-0.5, 0.5, len(lags)), -limit, limit, "95% band for chance", ACTUAL, 0.25),
        bars(lags, correlogram.values[1:], title, colours, showlegend=False),
    ]
    return Panel(title, traces, x, yaxis={"range": [-1, 1]})
