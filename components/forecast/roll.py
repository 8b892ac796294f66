"""Roll forward: issue a forecast, add a newer file, and see how the forecast did."""

import pandas as pd
import streamlit as st

from core.charts.outlook import review_chart
from core.forecasting.forecast import Forecast, forecast_work
from core.forecasting.rolling import Review, awaiting_score, is_issued, issue, with_newer
from core.saving.project import Issued
from core.source import Source
from core.wording import listed

from ..chart import show_chart
from ..controls import action, choice, view_choice
from ..page import guarded
from ..progress import wait
from ..text import plain
from ..workspace import Workspace

GUIDE = (
    "The orange line is the forecast as it was issued, and the grey line is what then happened.",
    "About 8 in 10 actual values should lie inside the orange band.",
    "The blue line is the forecast now: the same choices, on the newer data.",
)


def alert(workspace: Workspace) -> None:
    """Warn if the last forecast that can be scored has passed the threshold."""
    for issued in reversed(workspace.issued):
        review = Review.of(issued, workspace.shown, workspace.recipe.forecasting.alert)
        for why in review.alerts.values():
            text = f"The forecast issued on {issued.made:%d %b %Y} has gone off course. {why} See Roll forward."
            st.warning(plain(text), icon=":material/notifications_active:")
        if len(review.scored):
            return


def roll_forward(workspace: Workspace, result: Forecast) -> None:
    st.write("Add a newer file: every choice is applied again, and the last forecast is scored against what happened.")
    left, right = st.columns([3, 2], vertical_alignment="bottom")
    upload = left.file_uploader("A newer file: the new rows alone, or the whole history", key="newer_upload")
    with right:
        tip = "Keeps these numbers in the project, to be scored later. Adding a newer file does so unasked."
        action(
            "Issue this forecast",
            lambda: workspace.view.update(issuing=True),
            key="issue",
            help=tip,
            icon=":material/approval:",
        )
    with guarded():
        if workspace.view.get("issuing") and _issued(workspace):
            st.success("This forecast is issued.", icon=":material/check:")
        if upload is not None and workspace.view.get("rolled") != upload.file_id:
            rolled = with_newer(workspace.project, Source(upload.name, upload.getvalue()))
            if awaiting_score(workspace.project) or _issued(workspace):
                workspace.apply(rolled.recipe, rolled.sources)
                workspace.view["rolled"] = upload.file_id
                st.rerun()
    if workspace.issued:
        _review(workspace, result)


def _issued(workspace: Workspace) -> bool:
    """Issue the forecast of every series, unless the user cancels."""
    result = wait("issue", forecast_work(workspace.panel, workspace.recipe), "Forecasting every series")
    workspace.view["issuing"] = False
    if result is not None and not is_issued(workspace.project, issued := issue(result)):
        workspace.issue(issued)
    return result is not None


def _review(workspace: Workspace, result: Forecast) -> None:
    labels = [f"{place + 1}. {_label(issued, result)}" for place, issued in enumerate(workspace.issued)]
    left, right = st.columns([3, 2])
    with left:
        options = {"options": list(reversed(range(len(labels)))), "format_func": labels.__getitem__}
        place = view_choice(st.selectbox, "Issued forecast", f"issued_of_{len(labels)}", len(labels) - 1, **options)
    with right:
        usual = {"value": None, "placeholder": "Twice what the bands allow for", "format": "%g", "step": 1.0}
        threshold = choice(st.number_input, "Alert when the typical miss passes, %", "forecasting.alert", **usual)
    issued = workspace.issued[place]
    review = Review.of(issued, workspace.shown, threshold)
    if review.table.empty:
        st.write("That forecast does not cover this series.")
        return
    st.write(plain(f"{review.sentence} {review.revision(result)}"))
    if len(workspace.panel.rows) > 1 and (alerts := Review.of(issued, workspace.panel, threshold).alerts):
        st.warning(plain(f"Past the threshold: {listed(alerts, most=10)}."), icon=":material/notifications_active:")
    show_chart(review_chart(review, result), "review", GUIDE, "core.read_project(path).issued", lambda: review.table)


def _label(issued: Issued, result: Forecast) -> str:
    start = result.data.timeline.label(pd.Timestamp(issued.table["time"].min()))
    return f"From {start}, by {issued.model}, issued {issued.made:%d %b %Y %H:%M} UTC"
