"""Charts that explain a forecast: its totals, its parts, its scenarios, its ageing and its record."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..forecasting.ageing import TOLERANCE, Ageing
from ..forecasting.forecast import Forecast
from ..forecasting.parts import Explanation
from ..forecasting.rolling import Review
from ..forecasting.tables import period_labels
from .forecast import history_line
from .theme import ACCENT, ACTUAL, FORECAST, PALETTE, band, chart_text, faded, figure, line, span

MOST_PARTS = 8
_UP = PALETTE[2]


def totals_chart(table: pd.DataFrame, level: float, target: str) -> go.Figure:
    """One series' totals as bars, with the actual part set apart; its averages or end values as points."""
    heading, labels = period_labels(table)
    labels = [
        f"{label} (part)" if n.startswith("Only") else label for label, n in zip(labels, table["note"], strict=True)
    ]
    expected, common = table["forecast"].to_numpy(), {"x": labels, "yhoverformat": ",.6~r"}
    forecast: dict[str, Any] = {"name": "Forecast", "y": expected, "marker": {"color": FORECAST}, **common}
    if f"lo_{level:g}" in table:
        above, below = table[f"hi_{level:g}"].to_numpy() - expected, expected - table[f"lo_{level:g}"].to_numpy()
        forecast["error_y"] = {"array": above, "arrayminus": below, "symmetric": False, "color": ACTUAL, "width": 5}
        forecast["name"] = f"Forecast, with {level:g}% range"
    measure = table["measure"].iloc[0]
    if measure == "Total":
        traces = [{"type": "bar", **forecast, "marker": {"color": faded(FORECAST, 0.6)}}]
        if table["to_date"].notna().any():
            so_far = table["to_date"].to_numpy()
            traces.append({"type": "bar", "name": "Actual to date", "y": so_far, "marker": {"color": ACTUAL}, **common})
    else:
        traces = [{"type": "scatter", "mode": "markers", **forecast, "marker": {"color": FORECAST, "size": 11}}]
    if table["last_year"].notna().any():
        mark = {"color": ACCENT, "size": 10, "symbol": "diamond"}
        earlier = table["last_year"].to_numpy()
        traces.append(
            {"type": "scatter", "mode": "markers", "name": "Last year", "y": earlier, "marker": mark, **common}
        )
    layout = {"barmode": "overlay", "bargap": 0.45, "showlegend": True, "xaxis": {"type": "category"}}
    return figure(traces, heading, f"{measure} of {target}", 320, **layout)


def leading(parts: pd.DataFrame, sizes: pd.Series) -> pd.DataFrame:
    """The largest parts in their own order, and the rest as one."""
    if len(sizes) <= MOST_PARTS:
        return parts
    kept = parts.columns.isin(sizes.nlargest(MOST_PARTS - 1).index)
    return parts.loc[:, kept].assign(**{f"{(~kept).sum()} smaller parts": parts.loc[:, ~kept].sum(axis=1)})


def parts_chart(explanation: Explanation, time_name: str) -> go.Figure:
    """A panel for each part, over the recent history and the horizon. A part that never moves gets none."""
    horizon = explanation.horizon
    table = explanation.table.iloc[-horizon - max(72, 13 * horizon) :]
    sizes = table.max() - table.min()
    moving = sizes > 0 if (sizes > 0).any() else sizes.notna()
    table = leading(table.loc[:, moving], sizes[moving])
    traces, axes, titles, count = [], {}, [], table.shape[1]
    for place, (name, part) in enumerate(table.items()):
        axis, top = str(place + 1) if place else "", 1 - place / count
        past, ahead = part.iloc[:-horizon], part.iloc[-horizon - (horizon > 1) :]
        for piece, colour in ((past, ACTUAL), (ahead, FORECAST)):
            traces.append(line(piece.index, piece, name, colour, yaxis=f"y{axis}"))
        axes[f"yaxis{axis}"] = {"domain": [top - 0.97 / count, top - 0.25 / count], "nticks": 4}
        where = {"xref": "paper", "yref": "paper", "x": 0, "y": top - 0.25 / count, "yanchor": "bottom"}
        titles.append({"text": chart_text(name), "showarrow": False, "xanchor": "left", **where})
    shade = span(table.index[-horizon - 1], table.index[-1], "", FORECAST)
    layout = {"xaxis": {"anchor": f"y{count if count > 1 else ''}"}, "annotations": titles, "shapes": [shade]}
    return figure(traces, time_name, "", 70 + 110 * count, showlegend=False, hovermode="x", **layout, **axes)


def waterfall_chart(explanation: Explanation, step: int, target: str) -> go.Figure:
    """From the first part to the forecast at one step of the horizon, counted from 0."""
    row = explanation.ahead.iloc[[step]]
    row = row.loc[:, (row.iloc[0] != 0) | (np.arange(row.shape[1]) == 0)]
    parts = leading(row, row.iloc[0].abs()).iloc[0]
    trace = {
        "type": "waterfall",
        "orientation": "h",
        "name": "Parts",
        "y": list(range(len(parts) + 1)),
        "x": [*parts, parts.sum()],
        "measure": ["absolute", *["relative"] * (len(parts) - 1), "total"],
        "text": list(explanation.written(parts)),
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "connector": {"line": {"color": faded(ACTUAL, 0.5), "width": 1}},
        **{
            kind: {"marker": {"color": colour}}
            for kind, colour in (("increasing", _UP), ("decreasing", ACCENT), ("totals", FORECAST))
        },
    }
    names = [chart_text(name if len(name) <= 48 else f"{name[:47]}…") for name in (*parts.index, "Forecast")]
    axis = {"autorange": "reversed", "tickvals": trace["y"], "ticktext": names, "showgrid": False}
    margin = {"l": 10, "r": 70, "t": 10, "b": 10}
    return figure([trace], target, "", 100 + 36 * len(names), yaxis=axis, margin=margin, showlegend=False)


def scenarios_chart(results: Mapping[str, Forecast]) -> go.Figure:
    """One series' forecast under each scenario, by name."""
    first = next(iter(results.values()))
    traces = [history_line(first.one().actual.iloc[-max(24, 2 * first.horizon) :])]
    for place, (name, result) in enumerate(results.items()):
        one = result.one()
        traces.append(line(one.times, one.point, name, PALETTE[place % len(PALETTE)], width=2.2))
    return figure(traces, first.data.about.time_name, first.data.target, 320)


def ageing_chart(ageing: Ageing) -> go.Figure:
    """The typical miss at each age of a fit, and the miss at which it is due for retraining."""
    table, unit = ageing.table, ageing.timeline.unit
    ages, limit = table["age"] * ageing.timeline.count, (1 + TOLERANCE) * table["miss"].iloc[0]
    traces = [
        line(ages, table["miss"], "Typical miss", FORECAST, width=2.5, mode="lines+markers"),
        line(ages, np.full(len(ages), limit), f"{TOLERANCE:.0%} above a fresh fit", ACCENT, dash="dash"),
    ]
    axes = {"xaxis": {"tickvals": list(ages)}, "yaxis": {"rangemode": "tozero"}}
    return figure(traces, f"{unit.capitalize()}s since the fit, at most", "Typical miss", 300, **axes)


def review_chart(review: Review, result: Forecast) -> go.Figure:
    """One series' issued forecast, what happened, and the forecast as it now stands."""
    one = result.one()
    issued = review.table[review.table["series"] == one.name]
    times = issued["time"]
    start = max(0, one.actual.index.searchsorted(times.min()) - max(12, len(issued)))
    traces = [
        history_line(one.actual.iloc[start:]),
        line(times, issued["forecast"], "Issued", PALETTE[1], width=2.2),
        band(times, issued["low"], issued["high"], "Its 80% band", PALETTE[1], 0.16),
        line(one.times, one.point, "Forecast now", FORECAST, width=2.2),
    ]
    return figure(traces, result.data.about.time_name, result.data.target, 320)
