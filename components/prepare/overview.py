"""The series as prepared, what stands out in it, and the record of changes."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from components.chart import show_chart
from components.controls import action
from components.text import plain
from components.workspace import Workspace
from core.charts.prepare import prepared_chart
from core.preparation.edits import looks_cumulative
from core.preparation.filled import outliers_of, preview
from core.preparation.fitted import Prepared
from core.preparation.gaps import describe_gaps
from core.preparation.outliers import Outliers
from core.preparation.settings import Preparation
from core.timeline.summary import describe
from core.wording import counted

from .editing import change

UNASKED_STEPS = 100_000
"""Past this length, outliers are looked for only when their tab is open."""

_SETTINGS = {
    "dates": ("start", "end"),
    "step": ("step", "aggregate"),
    "stockouts": ("stockouts", "stockout_column"),
    "differences": ("differences", "seasonal_difference"),
}


def prepared(workspace: Workspace) -> Prepared:
    with st.spinner("Preparing the series"):
        return preview(workspace.shown, workspace.recipe.preparation, workspace.recipe.periods)


def outliers(workspace: Workspace) -> Outliers:
    steps = workspace.recipe.preparation
    with st.spinner("Looking for outliers"):
        return outliers_of(workspace.shown, workspace.recipe.periods, steps.outlier_limit, steps.shocks)


def show_series(workspace: Workspace, find_outliers: bool) -> None:
    data, steps, result = workspace.shown, workspace.recipe.preparation, prepared(workspace)
    series, timeline = data.series(), data.timeline
    looked = find_outliers or len(series) <= UNASKED_STEPS
    marked = outliers(workspace).mask if looked else np.zeros(len(series), bool)
    first, last = (timeline.label(time) for time in series.index[[0, -1]])
    length = timeline.span(len(series)) if timeline.count == 1 else counted(len(series), "step")
    text = f"{length} from {first} to {last}: {describe(timeline)}. {describe_gaps(data)}"
    if marked.any():
        text += f" {counted(int(marked.sum()), 'value stands', 'values stand')} out from the pattern."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(plain(text), width="stretch")
        if marked.any() and steps.outliers == "keep":
            action("Replace the outliers in training", partial(change, outliers="replace"), key="offer:outliers")
    if not steps.cumulative and looks_cumulative(series.to_numpy()):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("The values hardly ever fall, as in a running total.")
            action("Use each step's change", partial(change, cumulative=True), key="offer:cumulative")
    guide = (
        "Grey is the series as it is scored. Blue is what a model is trained on where that differs.",
        "An orange ring marks a value far from what the trend and the seasons lead one to expect.",
        "In a test, filling and cleaning are redone at each origin from the earlier values alone.",
    )

    def table() -> pd.DataFrame:
        return pd.DataFrame({"time": series.index, "actual": series.array, "training": result.clean, "outlier": marked})

    chart = prepared_chart(data, result, marked, steps)
    show_chart(chart, "prepared", guide, "core.prepare(data, recipe=recipe).frame", table)


def show_changes(workspace: Workspace, learned: tuple[tuple[str, int, str], ...]) -> None:
    """Every change, with a button that takes it back if it was chosen. `learned` are those of the shown series."""
    steps, defaults = workspace.recipe.preparation, Preparation()
    whose = f"{workspace.shown_name}: " if len(workspace.panel.rows) > 1 else ""
    changes = [(entry.step, entry.text) for entry in workspace.panel.changes]
    changes += [(step, whose + text) for step, _, text in learned]
    st.subheader("What was changed", anchor=False)
    st.caption("Your file is never altered." if changes else "Nothing: the values are used as they were read.")
    offered = set()
    for step, text in changes:
        back = {name: getattr(defaults, name) for name in _SETTINGS.get(step, (step,)) if name in steps.changed()}
        back = {"discontinued": False} if step == "discontinued" else back
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(plain(text))
            if back and step not in offered:
                several = isinstance(items := getattr(steps, step, None), tuple) and len(items) > 1 and step != "keys"
                label = "Undo all of these" if several else "Undo"
                action(label, partial(change, **back), key=f"undo:{step}", type="tertiary", icon=":material/undo:")
        offered.add(step)
    if steps.changed():
        action("Remove every step", partial(workspace.change, "preparation", defaults), key="undo:all")
