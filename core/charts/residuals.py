"""The charts of a model's residuals."""

import numpy as np
import plotly.graph_objects as go

from ..evaluation.residuals import Residuals
from .theme import ACCENT, ACTUAL, FORECAST, POINTS, figure, line

HEIGHT = 280


def residual_chart(residuals: Residuals) -> go.Figure:
    """The residuals over time, with a LOESS line."""
    traces = [
        line(residuals.times, residuals.values, "Residual", width=1),
        line(residuals.times, residuals.smooth, "Smoothed", ACCENT, width=2.5),
    ]
    data = residuals.data
    return figure(traces, data.about.time_name, data.target, HEIGHT, yaxis={"zeroline": True, "zerolinecolor": ACTUAL})


def histogram_chart(residuals: Residuals) -> go.Figure:
    """A histogram, under the normal curve of the same mean and spread."""
    values = residuals.present
    counts, edges = np.histogram(values, int(np.clip(np.sqrt(len(values)) * 1.5, 6, 60)))
    along, width = np.linspace(edges[0], edges[-1], 100), edges[1] - edges[0]
    curve = np.exp(-0.5 * ((along - values.mean()) / values.std()) ** 2) / (values.std() * np.sqrt(2 * np.pi))
    bars = {"type": "bar", "x": edges[:-1] + width / 2, "y": counts, "name": "Residuals", "marker": {"color": FORECAST}}
    normal = line(along, curve * width * len(values), "Normal curve", ACCENT, hoverinfo="skip")
    return figure([bars, normal], f"Residual in {residuals.data.target}", "Count", HEIGHT, bargap=0.05)


def qq_chart(residuals: Residuals) -> go.Figure:
    """The sorted residuals against normal scores, with the line through the quartiles."""
    values, scores = np.sort(residuals.present), residuals.normal_scores
    # Even steps in the score thin the crowded middle and keep the tails.
    even = np.unique(np.searchsorted(scores, np.linspace(scores[0], scores[-1], POINTS)))
    keep = even if len(values) > POINTS else np.arange(len(values))
    low, high = np.quantile(values, [0.25, 0.75])
    ends = scores[[0, -1]]
    traces = [
        line(scores[keep], values[keep], "Residuals", FORECAST, mode="markers", marker={"size": 5}),
        line(ends, (low + high) / 2 + (high - low) / 1.349 * ends, "If normal", ACCENT),
    ]
    return figure(traces, "Normal score", residuals.data.target, HEIGHT, hovermode="closest")
