"""The overlay, what each smoother leaves behind, and where it can go next."""

from functools import partial

import numpy as np
import streamlit as st

from core.charts.correlation import correlogram_chart
from core.charts.smoothing import leftover_chart, smoothing_chart
from core.diagnostics.correlation import acf, lag_count, reading
from core.smoothing.contract import Smoother
from core.smoothing.smooth import Track, overlay_table, season_of, smoothable, smoothed, track_of
from core.wording import number, percent

from ..chart import download_csv, show_chart
from ..controls import action, view_choice
from ..date_range import ranged_chart, visible_rows
from ..page import section
from ..text import plain
from ..workspace import current
from .editor import editor, overlaid

GUIDE = (
    "The grey line is your data, and each coloured line is one smoother.",
    "Too little smoothing traces the noise. Too much flattens real peaks and turns.",
    "Drag across the chart, or move the date slider, to see a stretch in full detail.",
)
LEFT_GUIDE = (
    "This is the data minus the smooth: what the smoother treats as noise.",
    "Slow waves here mean that it smooths too much.",
    "A repeating pattern is the season, which a trend line is meant to leave behind.",
)
ACF_GUIDE = (
    "Each bar is the correlation of what was left behind with itself, that many steps earlier.",
    "Tall positive bars that fade slowly mean that the smoother missed real movement.",
    "Negative bars at the first lags mean that it traced the noise.",
)


@section
def workbench() -> None:
    workspace = current()
    track = track_of(smoothable(workspace.data, workspace.recipe).select(workspace.shown_name), workspace.recipe)
    with st.spinner("Smoothing", show_time=True):
        smoothers = overlaid(track)
        for smoother in smoothers:
            smoothed(track, smoother)
    editor(track)
    table = partial(overlay_table, track, smoothers)
    draw = partial(smoothing_chart, track, smoothers)
    curves, left = st.tabs(("The smooth", "What it leaves behind"), key="smooth_tab", on_change="rerun")
    if curves.open:
        with curves:
            ranged_chart(draw, track.times, "smooth", GUIDE, "\n".join(map(_call, smoothers)), data=table)
    place = 0
    if len(smoothers) > 1:
        names = [f"{at + 1}. {smoother.label}" for at, smoother in enumerate(smoothers)]
        options = {"options": range(len(names)), "format_func": names.__getitem__, "required": True}
        with left if left.open else curves:
            place = view_choice(st.pills, "Chosen smoother", "leftover_of", 0, **options)
    if left.open:
        with left:
            _leftover(track, smoothers[place], place)
    with st.container(horizontal=True, vertical_alignment="center"):
        download_csv("Smoothed series", table, "smoothed")
        _send(smoothers[place])


def _call(smoother: Smoother) -> str:
    settings = "".join(f", {name}={value!r}" for name, value in smoother.changed().items())
    return f'core.smooth(data, "{smoother.name}"{settings})'


def _leftover(track: Track, smoother: Smoother, place: int) -> None:
    left = track.values - smoothed(track, smoother)
    spread, whole = float(np.nanstd(left)), float(np.nanstd(track.values))
    if spread <= 1e-9 * whole or not whole:
        st.markdown("Nothing: the smooth passes through every value.")
        return
    periods = [period] if (period := season_of(track)) > 1 else []
    correlations = acf(left, lag_count(len(left), periods))
    size = f"What is left has a standard deviation of {number(spread)}, {percent(spread / whole)} of the data's."
    st.markdown(plain(f"{size} {reading(correlations, periods)}"))
    first, second = st.columns(2)
    with first:
        show_chart(leftover_chart(track, left, place, visible_rows(track.times)), "left", LEFT_GUIDE, _call(smoother))
    with second:
        show_chart(correlogram_chart(correlations, "ACF", periods), "left_acf", ACF_GUIDE, _call(smoother))


def _send(smoother: Smoother) -> None:
    workspace = current()
    sent, send = workspace.recipe.preparation.smoother, partial(workspace.change, "preparation.smoother")
    why = "It is refitted at every origin, on the history alone, and scores stay on the raw values."
    action("Train the models on this smooth", partial(send, smoother), key="send", disabled=sent == smoother, help=why)
    if sent:
        st.caption(plain(f"Models train on {sent.label}. {why}"))
        action("Train on the raw values", partial(send, None), key="unsend", type="tertiary")
