"""Learning labels with ROCKET."""

from functools import partial

import streamlit as st

from core.charts.panels import confusion_chart, windows_chart
from core.panels.classifying import MOST_LABELS, Classified, classify_work, label_columns, settled

from ..chart import download_csv, show_chart
from ..controls import bound, choice
from ..forms import recipe_form
from ..navigation import link_to
from ..text import plain
from ..workspace import Workspace
from .running import is_small, on_request

PATH = "many.classifying"
CALL = "from lagwise.core.panels.classifying import classify\nclassify(data, recipe=recipe).table"
CONFUSION_GUIDE = (
    "Each row is a true label, and each column the label that ROCKET gave without having seen the answer.",
    "Counts on the diagonal are right. Any other cell shows which labels get mixed up.",
    "ROCKET slides thousands of random patterns along each example, and learns which ones tell the labels apart.",
)
WINDOWS_GUIDE = (
    "The series is cut into windows that do not overlap, and each takes its commonest label.",
    "The first third only teaches. Each later block is judged by a model that learned from earlier windows alone.",
    "A cross is a wrong label given in that test. An open circle is a window that had no label.",
)


def classify_tab(workspace: Workspace) -> None:
    data, name = workspace.panel, workspace.shown_name
    now = settled(data, name, workspace.recipe.many.classifying)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(data.rows) > 1:
            titles = {"series": "Whole series", "windows": "Windows of one"}
            shape = {"options": list(titles), "format_func": titles.get, "required": True}
            choice(st.segmented_control, "Classify", f"{PATH}.of", now.of, **shape)
            if now.of == "windows":
                show = partial(workspace.change, "shown_series")
                bound(st.selectbox, "Series", name, show, key="many:windows_of", options=data.names)
        if now.column is not None:
            columns = label_columns(data if now.of == "series" else workspace.shown, now.of)
            save = partial(workspace.change, f"{PATH}.column")
            bound(st.selectbox, "Labels from", now.column, save, key="many:labels", options=columns)
            if now.of == "windows":
                width = {"min_value": 4, "max_value": 100_000, "width": 170}
                choice(st.number_input, "Window, in steps", f"{PATH}.width", now.width, **width)
            with st.popover("More"):
                recipe_form(PATH, ["shape_only", "kernels"], across=1)
    if now.column is None:
        where = "the same all through a series" if now.of == "series" else "such as normal and faulty"
        st.info(
            f"ROCKET learns from a column with 2 to {MOST_LABELS} labels, {where}, and fills in those left blank. "
            "This data has no such column.",
            icon=":material/label:",
        )
        link_to("data", "Add a file with labels")
        return
    with st.container():
        work = partial(classify_work, data, name, now)
        at_once = now.of == "windows" or is_small(workspace)
        result = on_request(workspace, "classify", work, f"Classify {len(data.rows):,} series", "Learning", at_once)
    if result is not None:
        _result(workspace, result)


def _result(workspace: Workspace, result: Classified) -> None:
    st.markdown(plain(result.sentence))
    if result.accuracy <= result.guessing:
        hint = " Switch off Shape alone, under More, if it is the level that tells them apart."
        st.caption("That is no better than guessing." + hint * workspace.recipe.many.classifying.shape_only)
    if result.of == "windows":
        show_chart(windows_chart(workspace.shown, result), "labelled_windows", WINDOWS_GUIDE, CALL)
    left, right = st.columns([2, 3])
    with left:
        show_chart(confusion_chart(result), "confusion", CONFUSION_GUIDE, CALL, lambda: result.confusion.reset_index())
    with right:
        table = result.table
        # What there is to review comes first: new labels, then mistakes.
        rank = 2 * table["predicted"].notna() + (table["tested"].notna() & table["tested"].ne(table["label"]))
        table = table.loc[rank.sort_values(ascending=False, kind="stable").index].dropna(axis=1, how="all")
        times = {name: table[name].map(workspace.panel.timeline.label) for name in ("start", "end") if name in table}
        titles = {"tested": "Given in the test", **{name: name.capitalize() for name in table if name != "tested"}}
        st.dataframe(table.assign(**times), hide_index=True, column_config=titles, placeholder="", height=320)
        download_csv("Download the labels", lambda: result.table, "labels", type="tertiary")
