"""The charts of the Prepare page."""

from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..arrays import Floats, Mask
from ..dataset import Dataset
from ..preparation.edits import within
from ..preparation.fitted import Prepared
from ..preparation.settings import Preparation
from .theme import ACCENT, ACTUAL, FORECAST, POINTS, chart_text, faded, figure, line, on_axis, span

MOST_MARKS = 500


def prepared_chart(data: Dataset, prepared: Prepared, outliers: Mask, preparation: Preparation) -> go.Figure:
    """One series as it is, with what training sees in its place, its outliers, its shocks and its stock-outs."""
    actual = data.series()
    times, values = actual.index, actual.to_numpy()
    # A value with a gap on both sides has no line to be drawn on.
    present = np.pad(~np.isnan(values), 1)
    alone = present[1:-1] & ~present[:-2] & ~present[2:]
    traces = [line(times, values, "Actual", legendgroup="actual", showlegend=True)]
    if alone.any():
        traces.append(_marks(times, values, alone, "Actual", ACTUAL, size=3) | {"showlegend": False})
    changed = prepared.clean != values
    if preparation.smoother:
        traces.append(line(times, prepared.clean, "Used for training", FORECAST, width=2))
    elif changed.any():
        joined = np.convolve(changed, np.ones(3))[1:-1] > 0
        name = "Used for training" if (changed & ~np.isnan(values)).any() else "Filled"
        stretches = np.where(joined, prepared.clean, np.nan)
        # Thinning would join stretches that are close together, across the actual values between them.
        if len(stretches) <= POINTS:
            traces.append(line(times, stretches, name, FORECAST, showlegend=False, hoverinfo="skip", legendgroup="new"))
        traces.append(_marks(times, prepared.clean, changed, name, FORECAST, size=5) | {"legendgroup": "new"})
    if outliers.any():
        traces.append(_marks(times, values, outliers, "Outlier", ACCENT, size=11, symbol="circle-open"))
    marked = [(shock, shock.name) for shock in preparation.shocks] + [
        (s, "Out of stock") for s in preparation.stockouts
    ]
    half = timedelta(seconds=data.timeline.seconds / 2)
    shapes = [
        span(inside[0] - half, inside[-1] + half, label, ACCENT)
        for stretch, label in marked
        if stretch.series in (None, actual.name) and len(inside := times[within(stretch, times, data.timeline)])
    ]
    return figure(
        traces,
        data.about.time_name,
        data.target,
        height=300,
        shapes=shapes,
        hovermode="closest",
        showlegend=len(traces) > 1,
    )


def _marks(times: pd.Index, values: Floats, mask: Mask, name: str, colour: str, **marker: Any) -> dict[str, Any]:
    rows = np.flatnonzero(mask)
    rows = rows[:: -(-len(rows) // MOST_MARKS)]
    return line(times[rows], values[rows], name, colour, mode="markers", marker={"color": colour, **marker})


def transformed_chart(data: Dataset, prepared: Prepared) -> go.Figure:
    """What a model is given."""
    trace = line(data.series().index, prepared.values, "Transformed", FORECAST)
    return figure([trace], data.about.time_name, f"{data.target}, transformed", height=260)


def gap_chart(shares: pd.DataFrame, time_name: str) -> go.Figure:
    """The map from `gap_map`."""
    trace = {
        "type": "heatmap",
        "name": "Missing",
        "x": on_axis(shares.columns),
        "y": [chart_text(name) for name in shares.index],
        "z": shares.to_numpy(float),
        "zmin": 0,
        "zmax": 1,
        # One gap among many values must still show.
        "colorscale": [[0, faded(ACTUAL, 0.15)], [1e-6, faded(ACCENT, 0.35)], [1, faded(ACCENT, 1)]],
        "colorbar": {"title": {"text": "Missing"}, "tickformat": ".0%", "thickness": 12},
        "ygap": 1,
        "hoverongaps": False,
        "hovertemplate": "%{y}, from %{x}: %{z:.0%} missing<extra></extra>",
    }
    rows = {"type": "category", "autorange": "reversed", "showgrid": False}
    return figure([trace], time_name, height=max(220, 110 + 14 * len(shares)), yaxis=rows, hovermode="closest")
