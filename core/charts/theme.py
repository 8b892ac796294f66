"""One visual language: the template, the colours and the basic traces."""

import html
import zlib
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from ..arrays import runs

POINTS = 2_000
"""A trace with more points is thinned, since the browser's time grows with them."""
_PEAKS, _CURVE = 1_200, 300
"""What is kept of a thinned trace: a high and a low for every pixel or two, or less if it is a smooth curve."""

# After Okabe and Ito's colour-blind-safe set, moved towards mid tones that show on white and on black.
ACTUAL = "#7D8794"
FORECAST = "#1F86C9"
ACCENT = "#D55E00"
PALETTE = (FORECAST, "#E69F00", "#009E73", "#CC79A7", ACCENT, "#56B4E9", "#8F6FD6", "#A89F2B", "#A5714E")
_MODEL_ORDER = ("auto", "ets", "arima", "theta", "prophet", "linear", "boosting", "seasonal_naive", "naive")
SPANS = {"Training": ACTUAL, "Test": "#E69F00", "Forecast": FORECAST}

INK = "rgb(49, 51, 63)"
_CLEAR, _FAINT = "rgba(0,0,0,0)", "rgba(128,128,128,0.18)"
_FONT = {"size": 12, "color": INK, "family": '"Source Sans", sans-serif'}
_AXIS = {"gridcolor": _FAINT, "zeroline": False, "automargin": True, "separatethousands": True}
TEMPLATE = {
    "layout": {
        "colorway": PALETTE,
        "font": _FONT,
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "margin": {"pad": 8},
        "legend": {"bgcolor": _CLEAR},
        "modebar": {"bgcolor": _CLEAR, "color": ACTUAL, "activecolor": FORECAST},
        "hoverlabel": {"bgcolor": "white", "bordercolor": ACTUAL, "font": {**_FONT, "size": 13}},
        "xaxis": {**_AXIS, "showgrid": False, "title": {"font": {"size": 14}, "standoff": 12}},
        "yaxis": {**_AXIS, "title": {"font": {"size": 14}, "standoff": 12}},
    }
}


def chart_text(text: object) -> str:
    """Users' text, safe in any Plotly label: tags are not rendered and `%{…}` is not expanded."""
    return html.escape(" ".join(str(text).split()), quote=False).replace("%{", "&#37;{")


def model_colour(label: str) -> str:
    """A model's colour, the same in every chart."""
    place = _MODEL_ORDER.index(label) if label in _MODEL_ORDER else zlib.crc32(label.encode())
    return PALETTE[place % len(PALETTE)]


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def figure(traces: list[dict[str, Any]], x: str = "", y: str = "", height: int = 360, **layout: Any) -> go.Figure:
    """A figure from plain trace dicts, which is many times faster than validated ones. `x` and `y` title the axes."""
    axes = {
        name: {"title": {"text": chart_text(title)}, **layout.pop(name, {})}
        for name, title in (("xaxis", x), ("yaxis", y))
    }
    base = {
        "template": TEMPLATE,
        "height": height,
        # With room for the usual labels from the start, Plotly need not draw the chart a second time to fit them.
        "margin": {"l": 82 if y else 10, "r": 24, "t": 46, "b": 73 if x else 10},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "traceorder": "normal"},
        "hovermode": "x unified",
        "hoverlabel": {"namelength": -1},  # Cut short, names look alike and an escaped one shows its codes.
    }
    return go.Figure({"data": traces, "layout": {**base, **axes, **layout}}, _validate=False)


def on_axis(x: ArrayLike) -> np.ndarray:
    """Values for an axis. Times keep their local clock, since Plotly knows no zones."""
    index = pd.Index(x)
    if isinstance(index, pd.DatetimeIndex):
        return np.asarray(index.tz_localize(None)).astype("datetime64[s]")
    return np.asarray(index)


def thinned(y: ArrayLike) -> np.ndarray:
    """The positions of some values that keep the peaks, the troughs and the gaps."""
    values = np.ascontiguousarray(y, dtype=float)
    if len(values) <= POINTS:
        return np.arange(len(values))
    even = np.linspace(0, len(values) - 1, _CURVE).astype(int)
    if np.abs(np.interp(np.arange(len(values)), even, values[even]) - values).max() <= np.ptp(values) / 1_000:
        return even
    from tsdownsample import MinMaxDownsampler

    missing = np.isnan(values)
    peaks = MinMaxDownsampler().downsample(values, n_out=_PEAKS).astype(int)
    # A gap narrower than a pixel would break the line for nothing, and hide the peaks beside it.
    edges = runs(missing)
    gaps = edges[edges[:, 1] - edges[:, 0] >= len(values) / POINTS, 0]
    return np.unique(np.concatenate([[0, len(values) - 1], peaks[~missing[peaks]], gaps]))


def line(x: ArrayLike, y: ArrayLike, name: str, colour: str = ACTUAL, **style: Any) -> dict[str, Any]:
    """A line trace, thinned if it is long. `style` may hold `width`, `dash` and any trace property."""
    keep = thinned(y)
    stroke = {"color": colour, "width": style.pop("width", 1.5), "dash": style.pop("dash", "solid")}
    return {
        "type": "scatter",
        "mode": "lines" if len(keep) > 1 else "markers",
        "x": on_axis(x)[keep],
        "y": np.asarray(y, float)[keep],
        "name": chart_text(name),
        "line": stroke,
        "yhoverformat": ",.6~r",
        **style,
    }


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, name: str, colour: str, opacity: float) -> dict[str, Any]:
    """A shaded band between two lines."""
    keep = thinned(high)
    along = on_axis(x)[keep]
    return {
        "type": "scatter",
        "mode": "lines",
        "x": np.concatenate([along, along[::-1]]),
        "y": np.concatenate([np.asarray(high, float)[keep], np.asarray(low, float)[keep][::-1]]),
        "name": chart_text(name),
        "fill": "toself",
        "fillcolor": faded(colour, opacity),
        "line": {"width": 0 if len(keep) > 1 else 12, "color": faded(colour, opacity)},
        "hoverinfo": "skip",
    }


def span(start: pd.Timestamp, end: pd.Timestamp, label: str, colour: str | None = None) -> dict[str, Any]:
    """A shaded, labelled stretch of time, for a layout's `shapes`."""
    left, right = map(str, on_axis([start, end]))
    return {
        "type": "rect",
        "xref": "x",
        "yref": "paper",
        "x0": left,
        "x1": right,
        "y0": 0,
        "y1": 1,
        "fillcolor": faded(colour or SPANS.get(label, ACTUAL), 0.07),
        "line": {"width": 0},
        "layer": "below",
        "label": {"text": chart_text(label), "textposition": "top left", "font": {"size": 12, "color": ACTUAL}},
    }


def figure_data(chart: go.Figure) -> pd.DataFrame:
    """The points of a figure as a table: `trace, x, y`, and `z` for a heatmap."""
    tables = []
    for trace in chart.data:
        columns = {axis: values for axis in "xyz" if (values := getattr(trace, axis, None)) is not None}
        if np.ndim(columns.get("z", 0)) == 2:
            rows, across = np.indices(np.shape(columns["z"])).reshape(2, -1)
            x, y = (
                np.asarray(columns[axis])[at] if axis in columns else at for axis, at in (("x", across), ("y", rows))
            )
            columns = {"x": x, "y": y, "z": np.ravel(columns["z"])}
        table = pd.DataFrame({axis: pd.Series(values) for axis, values in columns.items()})
        table.insert(0, "trace", html.unescape(trace.name or ""))
        tables.append(table)
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
