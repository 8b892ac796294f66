"""Correlations by lag."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ..arrays import Floats, Ints
from ..diagnostics.correlation import Correlogram
from .theme import ACCENT, ACTUAL, FORECAST, band, figure


def correlogram_chart(
    correlogram: Correlogram, name: str = "Autocorrelation", periods: Sequence[float] = (), height: int = 280
) -> go.Figure:
    """Bars from lag 1 over the 95% band. Multiples of `periods` are marked."""
    lags = np.arange(1, len(correlogram.values))
    seasonal = [round(k * period) for period in periods for k in range(1, int(len(lags) / period) + 2)]
    return lag_bars(lags, correlogram.values[1:], correlogram.band[1:], name, seasonal, "Seasonal lag", height)


def lag_bars(
    lags: Ints, values: Floats, limit: Floats, name: str, marked: Sequence[int], mark: str, height: int = 280
) -> go.Figure:
    """A bar for each lag over a band of ±`limit`. The `marked` lags stand out, under the name `mark`."""
    special = np.isin(lags, marked)

    def bars(chosen: np.ndarray, label: str, colour: str) -> dict[str, Any]:
        style = {"marker": {"color": colour}, "width": 0.6, "yhoverformat": ".3f"}
        return {"type": "bar", "x": lags[chosen], "y": values[chosen], "name": label, **style}

    edges = lags + np.linspace(-0.5, 0.5, len(lags))
    traces = [bars(~special, name, FORECAST), *([bars(special, mark, ACCENT)] if special.any() else [])]
    traces.append(band(edges, -limit, limit, "95% band", ACTUAL, 0.2))
    steps = {"dtick": 1} if len(lags) < 12 else {}
    return figure(traces, "Lag, in steps", name, height, barmode="overlay", xaxis=steps)
