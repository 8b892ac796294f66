"""Pictures of how the values are spread, and of how they relate to earlier ones and to other columns."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..arrays import Floats
from ..diagnostics.periods import period_name
from ..diagnostics.spectrum import periodogram
from ..diagnostics.subject import Subject
from ..smoothing.loess import Loess
from .series import dots, rule
from .theme import ACTUAL, FORECAST, PALETTE, band, faded, figure, line


def scatter_chart(x: Floats, y: Floats, x_name: str, y_name: str, height: int = 340) -> go.Figure:
    """The pairs with both values, and a LOESS curve through them."""
    both = np.flatnonzero(~np.isnan(x) & ~np.isnan(y))
    # Shuffled, so that a sample of the points doesn't fall in step with a season.
    both = np.random.default_rng(0).permutation(both)[:20_000]
    traces = [dots(x[both], y[both], "Values", faded(ACTUAL, 0.5), size=5)]
    ordered = both[np.argsort(x[both])]
    if len(np.unique(x[both])) >= 12:
        curve = Loess(degree=1, span=0.5).apply(x[ordered], y[ordered])
        traces.append(line(x[ordered], curve, "Typical value", FORECAST, width=2.5))
    return figure(traces, x_name, y_name, height, hovermode="closest", showlegend=False)


def lag_chart(subject: Subject, lag: int) -> go.Figure:
    """Each value against the one `lag` steps before it."""
    earlier = f"{subject.timeline.span(lag)} earlier"
    return scatter_chart(subject.actual[:-lag], subject.actual[lag:], earlier, subject.name, 300)


def distribution_chart(subject: Subject) -> go.Figure:
    """A histogram of the values that were observed."""
    values = subject.values[~subject.filled]
    low, bins = values.min(), int(np.clip(2 * len(values) ** (1 / 3), 5, 60))
    width = np.ptp(values) / bins or 1
    # Whole numbers get whole-numbered bins, or some bins would hold more possible values than others.
    if np.all(values % 1 == 0):
        low, width = low - 0.5, np.ceil(width)
    counts = np.bincount(np.floor((values - low) / width * (1 - 1e-12)).astype(int))
    bars = {"type": "bar", "x": low + width * (np.arange(len(counts)) + 0.5), "y": counts, "name": "Count"}
    median = rule(float(np.median(values)), "Median")
    return figure([{**bars, "marker": {"color": FORECAST}}], subject.name, "Count", bargap=0.05, shapes=[median])


def rolling_chart(subject: Subject, window: int, rows: slice) -> go.Figure:
    """The mean of a centred window, with a band of one standard deviation, and that deviation on its own axis."""
    centre = subject.values.mean()
    windows = pd.Series(subject.actual - centre).rolling(window, min_periods=max(2, window // 2 + 1), center=True)
    mean, spread, times = windows.mean().to_numpy()[rows] + centre, windows.std().to_numpy()[rows], subject.times[rows]
    known = ~np.isnan(spread)
    traces = [
        line(times, mean, "Rolling mean", FORECAST, width=2),
        band(times[known], (mean - spread)[known], (mean + spread)[known], "± 1 standard deviation", FORECAST, 0.15),
        line(times, spread, "Rolling standard deviation", PALETTE[1], yaxis="y2"),
    ]
    lower = {"domain": [0, 0.3], "title": {"text": "Spread"}, "rangemode": "tozero"}
    axes = {"xaxis": {"anchor": "y2"}, "yaxis": {"domain": [0.38, 1]}, "yaxis2": lower}
    return figure(traces, subject.time_name, subject.name, 440, hoversubplots="axis", **axes)


def periodogram_chart(subject: Subject) -> go.Figure:
    """The variance at each period, with the series' periods marked."""
    shares = periodogram(subject.values)
    # On a log axis the long periods need every point, and the short ones only their peaks.
    bins = np.floor(np.log(shares.index.to_numpy()) * 150)
    shares = shares.loc[shares.groupby(bins).idxmax()]
    marks = [rule(period, period_name(period, subject.timeline).capitalize()) for period in subject.periods]
    trace = line(shares.index, shares, "Share of variance", FORECAST, yhoverformat=".2%")
    title = f"Period, in steps of {subject.timeline.span(1)}"
    axis = {"type": "log", "hoverformat": ",.4~r", "dtick": "D2", "minorloglabels": "complete"}
    return figure([trace], title, "Share of variance", shapes=marks, xaxis=axis, yaxis={"tickformat": "~%"})
