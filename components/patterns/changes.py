"""The two tabs on change points."""

from functools import partial

import streamlit as st

from core.charts.patterns import chances_chart, changes_chart
from core.features.kinds.patterns import Regime
from core.patterns.changes import FEWEST
from core.patterns.regimes import Regimes
from core.timeline.clock import DAY

from ..controls import action
from ..date_range import ranged_chart
from ..forms import recipe_form
from ..page import section
from ..text import plain
from ..workspace import current
from .state import CALL, found, offer_feature, show_table

PATH = "patterns.changes"
GUIDE = (
    "The blue line is the level that the changes imply, drawn through your data without its season.",
    "Each dotted line is a change, numbered as in the list: red for level, green for trend, purple for spread.",
    "Seasons, smooth bends, single spikes and the wandering that comes from autocorrelation are not changes.",
)
CHANCES_GUIDE = (
    "The lower panel is the probability that a change of level, trend or spread begins at each time.",
    "A tall, narrow peak is a sure change at a sure time. A low, wide hump may be a sure change at an unsure time.",
    "They are Bayesian, averaged over how much the series wanders, and count changes too small for the Changes tab.",
)
_ICONS = {"level": "stairs_2", "trend": "show_chart", "spread": "airwave"}


@section
def changes_tab() -> None:
    _offer_all_history()
    with st.spinner("Looking for changes", show_time=True):
        regimes = found().changes
    st.markdown(plain(regimes.headline))
    recipe_form(PATH)
    draw = partial(changes_chart, regimes)
    ranged_chart(draw, regimes.subject.times, "changes", GUIDE, f"{CALL}.changes.table", data=lambda: regimes.steps)
    if changes := regimes.found.changes:
        lines = (f"1. :material/{_ICONS[one.kind]}: {plain(regimes.describe(one))}" for one in changes)
        st.markdown("\n".join(lines))
        if regimes.bend:
            st.caption(plain(regimes.bend))
        _next_steps(regimes)


def _next_steps(regimes: Regimes) -> None:
    workspace, subject, last = current(), regimes.subject, regimes.found.changes[-1]
    # Training starts on a date, and the first whole day holds nothing of the old regime.
    start = subject.times[last.at].ceil("D") if subject.timeline.seconds < DAY else subject.times[last.at]
    left = int((subject.times >= start).sum())
    about = f"Models will see the last {subject.timeline.span(left)} only."
    about += " This applies to every series." * (len(workspace.panel.rows) > 1)
    about += " That is under two cycles of a season, which they will lose." * (left < 2 * max(subject.periods or [0]))
    with st.container(horizontal=True):
        train = partial(workspace.change, "preparation.start", start.date())
        options = {"help": about, "disabled": left < FEWEST // 2, "icon": ":material/start:"}
        action("Train from the last change", train, key="train_from_change", **options)
        offer_feature(
            "Add the regime as a feature",
            Regime(sensitivity=workspace.recipe.patterns.changes.sensitivity),
            "The feature reads the past alone, so it notices a change some steps after it came.",
        )


def _offer_all_history() -> None:
    workspace = current()
    if start := workspace.recipe.preparation.start:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                f"Training starts on {start.day} {start:%b %Y}, so earlier values are left out.", width="content"
            )
            undo = partial(workspace.change, "preparation.start", None)
            action("Use the whole history", undo, key="whole_history", type="tertiary", icon=":material/undo:")


@section
def chances_tab() -> None:
    with st.spinner("Weighing every date", show_time=True):
        chances = found().chances
    st.markdown(plain(chances.headline))
    recipe_form(PATH)
    draw, call = partial(chances_chart, chances), f"{CALL}.chances.table"
    ranged_chart(draw, chances.subject.times, "chances", CHANCES_GUIDE, call, data=lambda: chances.table)
    if chances.block > 1:
        st.caption(f"Each probability covers {chances.subject.timeline.span(chances.block)}.")
    if len(likely := chances.likely):
        titles = {"kind": "Change of", "probability": "Chance", "time": "Likeliest start"}
        titles |= {"earliest": "Hardly before", "latest": "Hardly after"}
        shown = likely.assign(kind=likely["kind"].str.capitalize(), probability=100 * likely["probability"])
        show_table(shown, titles, probability="%.0f%%")
