"""The charts of a comparison."""

from datetime import timedelta
from typing import Any, Literal

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..evaluation.comparison import Comparison
from ..evaluation.folds import Design
from ..evaluation.scores import METRICS
from ..evaluation.verdict import model_title
from .theme import ACTUAL, PALETTE, SPANS, band, chart_text, faded, figure, line, model_colour, on_axis, span

SHOWN = 3
"""The models drawn at first. A click on the legend adds another."""


def folds_chart(design: Design, time_name: str) -> go.Figure:
    """A bar for each fold: its training span, then its test span."""
    spans = design.spans
    step = timedelta(seconds=design.timeline.seconds)
    traces = []
    for name, first, last in (("Training", "train_from", "origin"), ("Test", "test_from", "test_to")):
        start, stop = on_axis(spans[first]), on_axis(spans[last] + step)
        label = design.timeline.label
        traces.append(
            {
                "type": "bar",
                "orientation": "h",
                "name": name,
                "base": start.astype(str),
                "x": (stop - start) / np.timedelta64(1, "ms"),
                "y": [f"Fold {number + 1}" for number in spans["fold"]],
                "marker": {"color": faded(SPANS[name], 0.55 if name == "Training" else 0.95)},
                "hovertext": [
                    f"{name}: {label(a)} to {label(b)}" for a, b in zip(spans[first], spans[last], strict=True)
                ],
                "hoverinfo": "text",
            }
        )
    return figure(
        traces,
        time_name,
        height=min(520, 120 + 26 * len(spans)),
        xaxis={"type": "date"},
        yaxis={"autorange": "reversed", "showgrid": False},
        barmode="overlay",
        hovermode="closest",
    )


def backtest_chart(comparison: Comparison, name: str | None = None, shown: int = SHOWN) -> go.Figure:
    """Each model's forecasts over one series' actual values, with the recommended model's 80% band."""
    data, design = comparison.data, comparison.design
    actual, spans = data.series(name), design.spans
    tested = design.folds[0].back
    actual = actual.iloc[-(tested + max(tested // 3, 2 * design.horizon, 12)) :]
    traces = [line(actual.index, actual, "Actual", width=2.5)]
    for label, style in _styles(comparison, shown).items():
        run = comparison.runs[label]
        own = np.flatnonzero(run.forecasts["series"] == actual.name)
        if not len(own):
            continue
        fold, time, point = (on_axis(run.forecasts[column]) for column in ("fold", "time", "forecast"))
        folds = [own[fold[own] == number] for number in np.unique(fold[own])]
        # An empty point after each fold breaks the line there.
        times = np.concatenate([time[[*rows, rows[-1]]] for rows in folds])
        values = np.concatenate([np.append(point[rows], np.nan) for rows in folds])
        traces.append(line(times, values, **style, **({"mode": "lines+markers"} if design.horizon <= 3 else {})))
        if label == comparison.recommended:
            low, high = run.with_bands([80])[["lo_80", "hi_80"]].to_numpy().T
            shades = [band(time[rows], low[rows], high[rows], "80% band", style["colour"], 0.13) for rows in folds]
            x = np.concatenate([np.append(shade["x"], shade["x"][-1]) for shade in shades])
            y = np.concatenate([np.append(shade["y"], np.nan) for shade in shades])
            traces.append({**shades[0], "x": x, "y": y, "legendrank": 2000})
    shapes = [span(spans["test_from"].iloc[0], spans["test_to"].iloc[-1], "Test")]
    if actual.index[0] < spans["origin"].iloc[0]:
        shapes.append(span(actual.index[0], spans["origin"].iloc[0], "Training"))
    stroke = {"color": faded(ACTUAL, 0.6), "width": 1, "dash": "dot"}
    for origin in map(str, on_axis(spans["origin"]) if len(spans) <= 20 else ()):
        shapes.append({"type": "line", "yref": "paper", "x0": origin, "x1": origin, "y0": 0, "y1": 1, "line": stroke})
    chart = figure(traces, data.about.time_name, data.target, height=420, shapes=shapes)
    chart.layout.margin.t = 66  # Two rows of legend.
    return chart


def scores_chart(comparison: Comparison, metric: str, by: Literal["fold", "step"], shown: int = SHOWN) -> go.Figure:
    """One metric of each model, by fold or by step ahead."""
    table, traces = comparison.scores(by), []
    for label, style in _styles(comparison, shown).items():
        rows = table[table["model"] == label]
        dots = {"mode": "lines+markers"} if len(rows) <= 30 else {}
        traces.append(line(rows[by] + (by == "fold"), rows[metric], **style, **dots))
    xaxis = {"dtick": 1} if table[by].nunique() <= 15 else {}
    yaxis = {"tickformat": ".0%"} if metric.startswith("coverage") else {"rangemode": "tozero"}
    return figure(traces, "Fold" if by == "fold" else "Steps ahead", METRICS[metric][0], xaxis=xaxis, yaxis=yaxis)


def training_chart(comparison: Comparison) -> go.Figure:
    """Each model's typical miss in training beside that in the test."""
    board = comparison.leaderboard.dropna(subset="mae")
    titles = [chart_text(model_title(comparison.models[label])) for label in board["model"]]
    traces = [
        {"type": "bar", "name": name, "x": titles, "y": board[column].to_numpy(), "marker": {"color": SPANS[name]}}
        for name, column in (("Training", "train_mae"), ("Test", "mae"))
    ]
    return figure(traces, "", f"Typical miss in {comparison.data.target}", height=320, yaxis={"hoverformat": ",.4~r"})


def table_chart(table: pd.DataFrame) -> go.Figure:
    """One of a model's own tables: each numeric column against the first column, as bars if that one is text."""
    x, columns = table.iloc[:, 0], table.iloc[:, 1:].select_dtypes("number")
    traces = []
    for place, (name, values) in enumerate(columns.items()):
        colour = PALETTE[place % len(PALETTE)]
        if x.dtype.kind in "Mfiu":
            traces.append(line(x, values, str(name), colour))
        else:
            bars = {"x": [chart_text(each) for each in x], "y": values.to_numpy(), "marker": {"color": colour}}
            traces.append({"type": "bar", "name": chart_text(name), **bars})
    return figure(traces, str(x.name), str(columns.columns[0]) if len(traces) == 1 else "", height=300)


def _styles(comparison: Comparison, shown: int) -> dict[str, dict[str, Any]]:
    """How to draw each model that has a forecast, best first. One that shares a colour is dashed."""
    styles: dict[str, dict[str, Any]] = {}
    for place, label in enumerate(comparison.leaderboard["model"]):
        if len(comparison.runs[label].forecasts):
            colour, chosen = model_colour(label), label == comparison.recommended
            styles[label] = {
                "name": model_title(comparison.models[label]),
                "colour": colour,
                "width": 2.5 if chosen else 1.5,
                "dash": "dash" if any(style["colour"] == colour for style in styles.values()) else "solid",
                "visible": True if chosen or place < shown else "legendonly",
            }
    return styles
