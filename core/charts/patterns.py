"""Changes and anomalies on a series."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..diagnostics.subject import Subject
from ..patterns.anomalies import Anomalies
from ..patterns.regimes import KINDS, Chances, Regimes
from .series import EVERYTHING, dots, rule
from .theme import ACCENT, ACTUAL, FORECAST, PALETTE, band, chart_text, faded, figure, line, on_axis

Trace = dict[str, Any]
COLOURS = dict(zip(KINDS, (ACCENT, PALETTE[2], PALETTE[6]), strict=True))


def stacked(panels: list[tuple[str, list[Trace]]], x: str, height: int, **layout: Any) -> go.Figure:
    """Panels of equal height on one time axis, each with its title on its own axis."""
    traces, axes = [], {}
    for place, (title, panel) in enumerate(panels):
        top, number = 1 - place / len(panels), place + 1 if place else ""
        traces += [{**trace, "yaxis": f"y{number}"} for trace in panel]
        axis = {"domain": [max(0, top - 0.98 / len(panels)), top - 0.1 / len(panels)], "nticks": 5}
        axes[f"yaxis{number}"] = axis | {"title": {"text": chart_text(title)}} | layout.pop(f"yaxis{number}", {})
    shared = {"anchor": f"y{len(panels)}"}
    return figure(traces, x, "", height, xaxis=shared, hoversubplots="axis", **axes, **layout)


def changes_chart(regimes: Regimes, rows: slice = EVERYTHING) -> go.Figure:
    """The series, the level that its regimes imply, and a numbered line at each change."""
    subject, found = regimes.subject, regimes.found
    times, path, reach = subject.times[rows], found.path[rows], 2 * found.spread[rows]
    traces = [line(times, subject.actual[rows], "Actual", faded(ACTUAL, 0.45) if subject.periods else ACTUAL, width=1)]
    if subject.periods:
        traces.append(line(times, found.in_units(found.adjusted[rows]), "Without its season", width=1.2))
    if any(change.kind == "spread" for change in found.changes):
        every = slice(None, None, len(times) // 2_000 + 1)
        low, high = (found.in_units(path + side * reach)[every] for side in (-1, 1))
        traces.append(band(times[every], low, high, "Usual range", FORECAST, 0.12))
    traces.append(line(times, found.in_units(path), "Regime", FORECAST, width=2.5))
    shapes = [
        rule(str(subject.times[change.at]), str(number), COLOURS[change.kind])
        for number, change in enumerate(found.changes, 1)
        if change.at in range(len(subject))[rows]
    ]
    return figure(traces, subject.time_name, subject.name, 340, shapes=shapes, showlegend=True)


def chances_chart(chances: Chances, rows: slice = EVERYTHING) -> go.Figure:
    """The series above the probability of each kind of change."""
    subject, table = chances.subject, chances.table
    times = subject.times[rows]
    table = table[table["time"].between(times[0], times[-1])]
    style: dict[str, Any] = {"fill": "tozeroy", "yhoverformat": ".1%"}
    lines = [line(table["time"], table[kind], kind.capitalize(), COLOURS[kind], **style) for kind in KINDS]
    panels = [(subject.name, [line(times, subject.actual[rows], "Actual", width=1.2)]), ("Probability", lines)]
    top = max(0.2, 1.05 * table[list(KINDS)].to_numpy().max(initial=0))
    return stacked(panels, subject.time_name, 440, yaxis2={"range": [0, top], "tickformat": ".0%"})


def anomalies_chart(found: Anomalies, subject: Subject, rows: slice = EVERYTHING) -> go.Figure:
    """The judged values in their expected range, with those outside it marked."""
    times, actual, mask = found.times[rows], found.actual[rows], found.mask[rows]
    # Each edge is thinned to its own extremes, or a long series would seem to leave its range.
    edges = np.arange(0, len(times), len(times) // 1_000 + 1)
    low, high = np.fmin.reduceat(found.low[rows], edges), np.fmax.reduceat(found.high[rows], edges)
    low = np.maximum(low, 0) if np.nanmin(subject.actual) >= 0 else low
    known = ~np.isnan(low + high)
    traces = [
        band(on_axis(times)[edges][known], low[known], high[known], "Expected range", FORECAST, 0.16),
        line(times, actual, "Actual", width=1.2),
        dots(times[mask], actual[mask], "Anomaly", ACCENT, size=7),
    ]
    return figure(traces, subject.time_name, subject.name, 340, showlegend=True)
