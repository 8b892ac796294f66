"""The fan chart."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..arrays import Floats
from ..forecasting.forecast import Forecast
from ..models.prediction import bands
from .theme import ACCENT, ACTUAL, FORECAST, band, figure, line, model_colour, span


def fan_chart(
    result: Forecast,
    name: str | None = None,
    *,
    last_year: bool = False,
    others: Mapping[str, Floats] | None = None,
    tested_from: pd.Timestamp | None = None,
    whole: bool = False,
    height: int = 360,
) -> go.Figure:
    """One series' recent or `whole` history, its forecast and its bands.

    `others` are other models' forecasts, by label. `tested_from` is where the backtests begin.
    """
    one, data = result.one(name), result.data
    times, shapes = one.times, []
    actual = one.actual if whole else one.actual.iloc[-max(72, 6 * len(times)) :]
    traces = [history_line(actual), line(times, one.point, "Forecast", FORECAST, width=2.5)]
    traces += fan(times, one.quantiles, result.recipe.forecasting.levels)
    if (changed := np.pad(one.point != one.own, 1)).any():
        # Drawn only around the adjusted steps, since elsewhere it would hide the forecast.
        own = np.where(changed[:-2] | changed[1:-1] | changed[2:], one.own, np.nan)
        traces.append(line(times, own, "Before adjustments", ACCENT, dash="dash"))
    if last_year and not np.isnan(one.last_year).all():
        traces.append(line(times, one.last_year, "Last year", ACTUAL, dash="dot"))
    for label, point in (others or {}).items():
        traces.append(line(times, point, label, model_colour(label), dash="dash"))
    if tested_from is not None:
        if tested_from > actual.index[0]:
            shapes.append(span(actual.index[0], tested_from, "Training"))
        shapes.append(span(max(tested_from, actual.index[0]), actual.index[-1], "Test"))
    shapes.append(span(actual.index[-1], times[-1], "Forecast"))
    return figure(traces, data.about.time_name, data.target, height, shapes=shapes)


def history_line(actual: pd.Series) -> dict[str, Any]:
    """The actual values. A value with a gap on each side would not show on a line alone."""
    present = np.pad(actual.notna().to_numpy(), 1)
    lone = (present[1:-1] & ~present[:-2] & ~present[2:]).any()
    trace = line(actual.index, actual, "Actual")
    return trace | {"mode": "lines+markers", "marker": {"size": 3}} if lone else trace


def fan(times: pd.DatetimeIndex, quantiles: Floats, levels: Sequence[float]) -> list[dict[str, Any]]:
    """A band for each level, with its bounds in the hover label."""
    traces, levels = [], sorted(set(levels))
    # Each band has a shade of its own, since a legend does not show that they overlap.
    for level, opacity in zip(levels, np.geomspace(0.1, 0.3, len(levels) + (len(levels) == 1))[::-1], strict=False):
        low, high = bands(quantiles, [level]).values()
        traces.append(band(times, low, high, f"{level:g}% band", FORECAST, round(float(opacity), 2)))
        for side, bound in (("high", high), ("low", low)):
            traces.append(line(times, bound, f"{level:g}% {side}", FORECAST, width=0, mode="lines", showlegend=False))
    return traces
