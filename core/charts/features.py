"""Charts of features: what they read, how they move with the target, and how much they help."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from ..features.stack import Reach
from ..timeline import Timeline
from .theme import ACCENT, ACTUAL, FORECAST, POINTS, chart_text, faded, figure, line

MOST_BARS = 15
LONGEST_LABEL = 52


def ranked_bars(
    names: Sequence[str], values: ArrayLike, x: str, share: bool = False, spread: ArrayLike | None = None
) -> go.Figure:
    """Horizontal bars in the order given, blue above zero and orange below. `spread` holds lows and highs."""
    sizes, names = np.asarray(values, float)[:MOST_BARS], list(names)[:MOST_BARS]
    labels = [name if len(name) <= LONGEST_LABEL else f"{name[: LONGEST_LABEL - 23]}…{name[-22:]}" for name in names]
    bars: dict[str, Any] = {
        "type": "bar",
        "orientation": "h",
        "name": chart_text(x),
        "x": sizes,
        "y": [chart_text(name) for name in names],
        "marker": {"color": [FORECAST if size >= 0 else ACCENT for size in sizes]},
        "hovertemplate": "%{y}: %{x:" + ("+.1%" if share else ".2f") + "}<extra></extra>",
    }
    if spread is not None:
        low, high = np.asarray(spread, float)[:MOST_BARS].T
        bars["error_x"] = {"array": high - sizes, "arrayminus": sizes - low, "color": ACTUAL, "thickness": 1}
    ticks = {"tickvals": bars["y"], "ticktext": [chart_text(label) for label in labels]}
    return figure(
        [bars],
        x,
        height=90 + 28 * max(2, len(names)),
        xaxis={"showgrid": True, "tickformat": "+.1~%" if share else ""},
        yaxis={"type": "category", "autorange": "reversed", "showgrid": False, **ticks},
        hovermode="closest",
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
    )


def reach_chart(reads: Sequence[Reach], step: int, timeline: Timeline, length: int) -> go.Figure:
    """The steps that a feature reads, with the origin and the target. With no `reads`, it reads the target's time."""
    lags = np.unique(
        np.concatenate([reach.lags(step, max(length, 3 * step)) for reach in reads] or [np.zeros(1, np.int64)])
    )
    endless = any(reach.count is None for reach in reads)
    farthest = int(max(3 * step + 6 if endless else lags.max(initial=0), step) * 1.1) + 2
    lags = lags[lags <= farthest]
    size = float(np.clip(700 / farthest, 3, 14))

    def marks(name: str, back: Any, colour: str, **marker: Any) -> dict[str, Any]:
        along = -np.asarray(back)[:: -(-max(1, len(back)) // 600)]
        style = {"color": colour, "size": size, "symbol": "square", **marker}
        trace = {"type": "scatter", "mode": "markers", "name": name, "x": along, "y": np.zeros(len(along))}
        return {**trace, "marker": style, "hovertemplate": "%{x}<extra>" + name + "</extra>"}

    traces = [
        marks("Known at the origin", np.arange(step, farthest + 1), faded(ACTUAL, 0.35)),
        marks("Not yet known", np.arange(1, step), faded(ACCENT, 0.25)),
        marks("Read by this feature", lags, FORECAST, size=max(size, 9)),
        marks("Target", [0], ACCENT, symbol="diamond-open", size=18, line={"width": 2}),
    ]
    origin = {"type": "line", "x0": 0.5 - step, "x1": 0.5 - step, "y0": -1, "y1": 1, "line": {"color": ACTUAL}}
    note = {"x": 0.5 - step, "y": 0.8, "text": "Origin ", "xanchor": "right", "showarrow": False}
    return figure(
        traces,
        f"Steps of {timeline.span(1)} from the target",
        height=170,
        yaxis={"visible": False, "range": [-1, 1]},
        hovermode="closest",
        shapes=[origin],
        annotations=[note],
        legend={"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "itemsizing": "constant"},
    )


def against_target(values: pd.Series, actual: pd.Series, name: str, target: str) -> go.Figure:
    """A scatter of a feature against the target, with the target's mean in bands of the feature."""
    pairs = pd.DataFrame({"x": values, "y": actual}).dropna()
    bands = pairs["x"] if pairs["x"].nunique() <= 31 else pd.qcut(pairs["x"], 12, duplicates="drop")
    means, shown = pairs.groupby(bands.to_numpy()).mean().sort_values("x"), pairs.iloc[:: len(pairs) // POINTS + 1]
    dots: dict[str, Any] = {"mode": "markers", "marker": {"color": faded(ACTUAL, 0.4), "size": 5}}
    traces = [
        line(shown["x"], shown["y"], "Rows", **dots),
        line(means["x"], means["y"], "Average", FORECAST, width=2.5, mode="lines+markers"),
    ]
    return figure(traces, name, target, hovermode="closest")


def over_time(times: pd.Series, values: pd.Series, actual: pd.Series, name: str, target: str) -> go.Figure:
    """A feature above the target, on one time axis."""
    traces = [line(times, values, name, FORECAST, yaxis="y2"), line(times, actual, target)]
    upper = {"domain": [0.54, 1], "gridcolor": faded(ACTUAL, 0.18), "zeroline": False, "automargin": True}
    return figure(traces, y=target, yaxis={"domain": [0, 0.46]}, yaxis2=upper)


def dependence_chart(curve: pd.DataFrame, target: str) -> go.Figure:
    """One feature's rows of `Importance.dependence`."""
    name = curve["name"].iloc[0] + (", less the recent level" if curve["relative"].iloc[0] else "")
    trace = line(curve["value"], curve["forecast"], "Average forecast", FORECAST, width=2.5, mode="lines+markers")
    return figure([trace], name, f"Average forecast of {target}", height=320)


def widths_chart(table: pd.DataFrame, timeline: Timeline, target: str) -> go.Figure:
    """Backtest error at each window width, beside that of the present set, which is the table's first row."""
    labels = [timeline.span(int(width)) for width in table["trial"].iloc[1:]]
    traces = [
        line(labels, table["mae"].iloc[1:], "One width", FORECAST, width=2.5, mode="lines+markers"),
        line(labels, np.full(len(labels), table["mae"].iloc[0]), "The present set", dash="dash"),
    ]
    return figure(traces, "Width of the rolling window", f"Typical miss of {target}", 320, xaxis={"type": "category"})
