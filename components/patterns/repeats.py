"""The tabs on stretches that look alike."""

from functools import partial

import streamlit as st

from core.charts.likeness import groups_chart, match_chart, membership_chart, repeats_chart
from core.charts.theme import ACCENT, PALETTE

from ..chart import show_chart
from ..controls import view_choice
from ..date_range import ranged_chart
from ..forms import recipe_form
from ..page import section
from ..text import plain
from .state import CALL, found

PATH = "patterns.repeats"
GUIDE = (
    "A motif is a shape that comes back. A discord, in red, is a stretch that is like no other.",
    "The lower panel is the matrix profile: how far the stretch that starts there is from its nearest match.",
    "Stretches are standardised first, so the shape counts and the level and the size do not.",
)
MATCH_GUIDES = {
    "Motif": (
        "The closest copies of this motif, laid over each other.",
        "Each is standardised, so that only its shape shows.",
        "The legend gives the dates on which they start.",
    ),
    "Discord": (
        "The red line is the odd stretch, and the grey one is the most like it anywhere in the series.",
        "Both are standardised, so that only their shapes show.",
        "Where the two part is what makes it odd.",
    ),
}
GROUPS_GUIDE = (
    "Each line is the average interval of one group, in your data's units.",
    "Intervals are grouped by shape, whatever their level and size.",
    "Any series can be split into groups. They mean something when the lines differ clearly.",
)
MEMBERS_GUIDE = (
    "Each dot is an interval, at the date on which it starts.",
    "Groups that take turns follow the calendar, such as working days and weekends.",
    "A group that takes over from another is a lasting change of shape.",
)


@section
def repeats_tab() -> None:
    recipe_form(PATH, ["window"])
    with st.spinner("Comparing every stretch", show_time=True):
        repeats = found().repeats
    subject, call = repeats.subject, f"{CALL}.repeats.table"
    st.markdown(plain(repeats.headline))
    if repeats.starts[0] >= repeats.window:
        st.caption(f"The series is long, so only the part from {subject.label(repeats.starts[0])} was searched.")
    ranged_chart(partial(repeats_chart, repeats), subject.times, "repeats", GUIDE, call, data=lambda: repeats.table)
    for column, kind, matches in zip(st.columns(2), MATCH_GUIDES, (repeats.motifs, repeats.discords), strict=True):
        with column:
            ranks = list(range(1, len(matches) + 1))
            rank = view_choice(st.segmented_control, kind, f"patterns:{kind}", 1, options=ranks, required=True)
            colour = PALETTE[rank - 1] if kind == "Motif" else ACCENT
            show_chart(match_chart(repeats, matches[rank - 1], colour), kind.lower(), MATCH_GUIDES[kind], call)


@section
def intervals_tab() -> None:
    recipe_form(PATH)
    with st.spinner("Grouping the intervals", show_time=True):
        intervals = found().intervals
    lines = (f"- {plain(intervals.describe(group))}" for group in range(len(intervals.means)))
    st.markdown("\n".join([plain(intervals.headline), *lines]))
    call, (left, right) = f"{CALL}.intervals.table", st.columns(2)
    with left:
        show_chart(groups_chart(intervals), "groups", GROUPS_GUIDE, call)
    with right:
        show_chart(membership_chart(intervals), "members", MEMBERS_GUIDE, call, data=lambda: intervals.table)
