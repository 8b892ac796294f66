"""Whether to add the series up, how, and how well that does."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.panels.aggregates import Aggregates, find_aggregates
from core.panels.coherent import METHODS, UNRECONCILED, accuracy_sentence, accuracy_work
from core.panels.grid import labels_by_series
from core.panels.hierarchy import settled, totals_of
from core.wording import counted, listed, number, percent

from ..chart import download_csv
from ..controls import action, bound, choice
from ..text import plain
from ..workspace import Workspace
from .running import on_request

PATH = "many.hierarchy"
METHOD_HELP = (
    "Bottom-up sums the series' forecasts. Top-down shares out the total's. MinT blends all levels, and trusts most "
    "those that were forecast best in the past."
)


def hierarchy_choices(workspace: Workspace, method_place: DeltaGenerator) -> None:
    found = find_aggregates(workspace.panel)
    if not workspace.recipe.many.hierarchy.add_up:
        _question(workspace, found)
        return
    with method_place:
        shape = {"options": list(METHODS), "format_func": METHODS.get, "required": True}
        choice(st.segmented_control, "Made to add up by", f"{PATH}.method", help=METHOD_HELP, **shape)
    with st.container(horizontal=True, vertical_alignment="center"):
        summary = st.container()
        with st.popover("Levels", icon=":material/account_tree:"):
            _levels(workspace)
        action("No totals", partial(workspace.change, f"{PATH}.add_up", False), key="many:no_totals", type="tertiary")
    if found.doubt:
        st.warning(plain(f"{found.doubt} If so, these totals mean nothing."), icon=":material/warning:")
    summary.caption(plain(" ".join(totals_of(workspace.panel, workspace.recipe.many.hierarchy).notes)))


def _question(workspace: Workspace, found: Aggregates) -> None:
    data = workspace.panel
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            advice = "Totals make sense for amounts, such as sales or people, when no series is part of another."
            st.markdown(f"**Does {plain(data.target)} add up across these series?** {plain(found.doubt or advice)}")
            action(
                "Add them up anyway" if found.doubt else "Yes, add them up",
                partial(workspace.change, f"{PATH}.add_up", True),
                key="many:add_up",
                type="secondary" if found.doubt else "primary",
                icon=":material/functions:",
            )
        if found.series:
            count = counted(len(found.series), "series already holds", "series already hold")
            reasons = listed(dict.fromkeys(found.series.values()), most=4)
            st.caption(plain(f"{count} others, and will stay out of the totals: {reasons}. {found.check}"))


def _levels(workspace: Workspace) -> None:
    data = workspace.panel
    now, columns = settled(data, workspace.recipe.many.hierarchy), list(labels_by_series(data))
    for field, label, options, about in (
        ("by", "Subtotals by", columns, "Nested columns, such as region and store, and crossed ones both work."),
        ("apart", "Never add across", columns, "For a column whose values overlap, or are in different units."),
        ("left_out", "Series that stay out", data.names, "They are forecast alone, and count in no total."),
    ):
        save = partial(workspace.change, f"{PATH}.{field}")
        shape = {"options": options, "help": about, "placeholder": "None", "width": 480}
        bound(st.multiselect, label, list(now.get(field)), save, key=f"many:{field}", **shape)
    if len(now.by or ()) > 1:
        choice(st.toggle, "Subtotals for each pair of columns too", f"{PATH}.crossed")


def accuracy(workspace: Workspace) -> None:
    st.subheader("Accuracy by level", anchor=False)
    work = partial(accuracy_work, workspace.panel, workspace.recipe)
    table = on_request(workspace, "accuracy", work, "Test the three methods on the past", "Testing every level")
    if table is None:
        return
    chosen = METHODS[workspace.recipe.many.hierarchy.method]
    st.markdown(plain(accuracy_sentence(table)))
    misses = table.pivot(index="level", columns="method", values="mae").loc[
        table["level"].unique(), [UNRECONCILED, *METHODS.values()]
    ]
    best = misses[list(METHODS.values())].min(axis=1)
    shown = misses.map(number).mask(misses.eq(best, axis=0), "**" + misses.map(number) + "**")
    own = table[table["method"] == chosen].set_index("level")
    shown.insert(0, "Series", own["series"].map("{:,.0f}".format))
    shown[f"80% band held, {chosen}"] = own["coverage_80"].map(percent)
    st.table(
        shown.rename(index=plain).rename_axis(index="Level", columns=None).reset_index(),
        border="horizontal",
        hide_index=True,
    )
    st.caption("The typical miss of one series at that level, in the data's units, on the folds of the Compare page.")
    download_csv("Download the scores", lambda: table, "accuracy_by_level", type="tertiary")
