"""The fan chart."""

import plotly.graph_objects as go

from ..forecasting.forecast import Forecast
from .theme import FORECAST, band, figure, line, span


def fan_chart(result: Forecast, name: str | None = None) -> go.Figure:
    """One series' recent history, its forecast and its bands."""
    data = result.data
    actual = data.series(name)
    table = result.table[result.table["series"] == actual.name]
    actual = actual.iloc[-max(150, 8 * len(table)) :]
    times = table["time"]
    traces = [line(actual.index, actual, "Actual"), line(times, table["forecast"], "Forecast", FORECAST, width=2.5)]
    for level in sorted(result.recipe.forecasting.levels):
        traces.append(band(times, table[f"lo_{level:g}"], table[f"hi_{level:g}"], f"{level:g}% band", FORECAST, 0.16))
    return figure(
        traces, data.about.time_name, data.target, shapes=[span(actual.index[-1], times.iloc[-1], "Forecast")]
    )
