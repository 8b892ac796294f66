"""The Decomposition tab."""

from functools import partial

import streamlit as st

from core.charts.series import decomposition_chart
from core.diagnostics.decompose import swings

from ..chart import download_csv
from ..controls import bound, choice
from ..date_range import ranged_chart
from ..forms import recipe_form
from ..page import section
from ..text import plain
from ..workspace import current
from .state import decomposition

GUIDE = (
    "The top panel is your data. The panels below add up to it, or multiply up to it if the form is multiplicative.",
    "Each panel has its own scale, so compare the axes to see which part matters most.",
    "The remainder should look like noise. A pattern in it is something that the other parts missed.",
)
_PATH = "exploration.decomposing"
_METHODS = {"mstl": "MSTL", "stl": "STL", "classical": "Classical"}


@section
def decomposition_tab() -> None:
    workspace, split = current(), decomposition()
    series, settings = split.subject, workspace.recipe.exploration.decomposing
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        # With one period, MSTL is STL.
        methods = _METHODS if len(series.periods) > 1 else {"mstl": "STL", "classical": "Classical"}
        shown = settings.method if settings.method in methods else "mstl"
        save, fixed = partial(workspace.change, f"{_PATH}.method"), {"required": True, "format_func": methods.get}
        bound(st.segmented_control, "Method", shown, save, key="method", options=list(methods), **fixed)
        forms = ["additive", "multiplicative"] if series.positive else ["additive"]
        form, save = forms[split.multiplicative], partial(workspace.change, f"{_PATH}.form")
        bound(st.segmented_control, "Form", form, save, key="form", options=forms, **fixed | {"format_func": str.title})
        if settings.method != "classical":
            choice(st.toggle, "Robust to outliers", f"{_PATH}.robust")
            with st.popover("More", type="tertiary"):
                recipe_form(_PATH, ["window", "exact"], across=1)
    if not series.positive:
        advice = "A multiplicative form needs values above zero."
    elif swings(series).grow:
        advice = "Multiplicative is suggested, since the swings grow with the level."
    else:
        advice = "Additive is suggested, since the swings don't clearly grow with the level."
    strengths = {"Trend": split.trend_strength} | {
        series.season_title(p): s for p, s in split.seasonal_strengths.items()
    }
    with st.container(horizontal=True):
        for name, strength in strengths.items():
            about = "0 is none, and 1 means that the remainder is nothing beside it."
            st.metric(f"{name}: strength", f"{strength:.2f}", help=about)
    st.caption(plain(f"{split.description} {advice}"))
    draw, call = partial(decomposition_chart, split), "core.explore(data).decomposition"
    ranged_chart(draw, series.times, "decomposition", GUIDE, call, data=lambda: split.table)
    if series.periods:
        columns = ["time", "value", "filled", "adjusted"]
        download_csv("Seasonally adjusted series", lambda: split.table[columns], "seasonally_adjusted")
