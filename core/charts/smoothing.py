"""Smoothers over a series."""

from collections.abc import Sequence

import plotly.graph_objects as go

from ..arrays import Floats
from ..smoothing.contract import Smoother
from ..smoothing.loess import Loess
from ..smoothing.smooth import Track, margin_of, smoothed
from .theme import ACTUAL, PALETTE, band, figure, line


def smoothing_chart(track: Track, smoothers: Sequence[Smoother], rows: slice) -> go.Figure:
    """The series with each smooth over it."""
    times = track.times[rows]
    traces = [line(times, track.values[rows], "Actual", width=1.2)]
    for smoother, colour in zip(smoothers, PALETTE, strict=False):
        curve = smoothed(track, smoother)[rows]
        traces.append(line(times, curve, smoother.label, colour, width=2.5))
        if isinstance(smoother, Loess) and smoother.band:
            margin = margin_of(track, smoother)[rows]
            traces.append(band(times, curve - margin, curve + margin, "95% band", colour, 0.2))
    return figure(traces, track.data.about.time_name, track.data.target, 380)


def leftover_chart(track: Track, left: Floats, place: int, rows: slice) -> go.Figure:
    """What the smoother in this `place` of the overlay leaves behind."""
    trace = line(track.times[rows], left[rows], "Left behind", PALETTE[place], width=1)
    zero = {"zeroline": True, "zerolinecolor": ACTUAL}
    return figure([trace], track.data.about.time_name, "Actual − smooth", 280, yaxis=zero)
