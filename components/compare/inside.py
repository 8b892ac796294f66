"""One model of the comparison: what it fitted, its settings and its residuals."""

from functools import partial

import pandas as pd
import streamlit as st

from core.charts.compare import table_chart
from core.charts.correlation import correlogram_chart
from core.charts.residuals import histogram_chart, qq_chart, residual_chart
from core.evaluation.comparison import Comparison
from core.evaluation.run import Run
from core.evaluation.verdict import model_title
from core.wording import listed, number

from ..chart import show_chart
from ..controls import action, view_choice
from ..navigation import go_to
from ..text import plain
from ..workspace import current
from .picker import model_editor, obstacle_to
from .state import add_to_comparison

TABLE = (
    "This is a part of the model's own working.",
    "It comes from the last fold, so it rests on that fold's training span alone.",
    "Click a name in the legend to hide its line, or double-click to see it alone.",
)
OVER_TIME = (
    "A residual is the actual value minus the model's fit: what the model could not explain.",
    "The orange line is their local average. It should stay near zero.",
    "A funnel shape means that the errors grow with the level.",
)
MEMORY = (
    "Each bar shows how alike residuals are at one distance apart.",
    "If only noise is left, about 19 bars in 20 stay inside the band.",
    "The Ljung-Box test takes the first bars together. A p-value under 0.05 means a pattern is left.",
)
SHAPE = (
    "Each bar counts the residuals of one size.",
    "The orange curve is the normal shape that many models assume for their bands.",
    "A long tail on one side means that surprises mostly go that way.",
)
TAILS = (
    "Each dot is a residual, placed against where it would be if they were normal.",
    "Dots along the line mean normal residuals.",
    "Ends that bend away steeply mean more large misses than the bands may allow for.",
)


def inside_a_model(comparison: Comparison) -> None:
    if (label := _pick(comparison)) is None:
        return
    fitted, settings = st.columns(2, gap="large")
    with fitted:
        _fitted(comparison, comparison.runs[label])
    with settings:
        _settings(comparison, label)
    for detail in comparison.runs[label].details.values():
        for place, (title, table) in enumerate(detail["tables"].items()):
            st.markdown(f"**{plain(title)}**")
            call = f"core.compare(data).runs[{label!r}].details"
            show_chart(table_chart(table), f"model_table_{place}", TABLE, call, table.copy)


def residuals(comparison: Comparison) -> None:
    if (label := _pick(comparison)) is None:
        return
    if comparison.runs[label].forecasts.empty:
        st.caption("This model failed, so it has no residuals.")
        return
    left = comparison.residuals(label)
    st.caption(
        "From the last fold's training span."
        if left.in_training
        else "This model gives no fitted values, so these are its errors in the test spans."
    )
    correlogram = correlogram_chart(left.correlogram, periods=left.periods)
    rows = (
        {"time": (left.over_time, residual_chart(left), OVER_TIME), "acf": (left.memory, correlogram, MEMORY)},
        {"histogram": (left.shape, histogram_chart(left), SHAPE), "qq": (left.tails, qq_chart(left), TAILS)},
    )
    for panels in rows:
        # The words have a row of their own, so that the charts line up whatever their length.
        for above, below, (name, (words, chart, guide)) in zip(
            st.columns(2), st.columns(2), panels.items(), strict=True
        ):
            above.markdown(plain(words))
            with below:
                show_chart(chart, f"residual_{name}", guide, f"core.compare(data).residuals({label!r})")
            if name == "time" and left.growth > 1 and _could_log(comparison):
                with above:
                    action("Try a log scale", partial(current().change, "preparation.log", True), key="compare:log")


def _could_log(comparison: Comparison) -> bool:
    return not comparison.recipe.preparation.log and bool(comparison.data.frame["value"].min() > 0)


def _pick(comparison: Comparison) -> str | None:
    labels = list(comparison.leaderboard["model"])
    if not labels:
        st.caption("No model has finished yet.")
        return None
    titles = {label: model_title(model) for label, model in comparison.models.items() if label in labels}
    options = {"options": list(titles), "format_func": titles.get, "width": 420}
    return str(view_choice(st.selectbox, "Model", "compare:model", comparison.recommended or labels[0], **options))


def _fitted(comparison: Comparison, run: Run) -> None:
    st.markdown("**What it fitted**")
    for why, rows in run.failures.groupby("failure"):
        folds = listed(rows["fold"] + 1)
        st.error(plain(f"Fold{'s' if len(rows) > 1 else ''} {folds}: {why}"), icon=":material/error:")
    if run.successes.empty:
        return
    fits, last = run.successes, run.successes.iloc[-1]
    st.markdown(plain(last["description"]))
    origin = comparison.data.timeline.label(comparison.design.spans["origin"].iloc[last["fold"]])
    st.caption(plain(" ".join([f"Fitted on the data up to {origin}.", *last["notes"]])))
    if last["coefficients"]:
        table = pd.DataFrame(last["coefficients"].items(), columns=["Coefficient", "Value"])
        st.dataframe(table.style.format({"Value": partial(number, digits=4)}), hide_index=True)
    if len(fits) > 1:
        with st.expander("In earlier folds", type="compact"):
            told = {fit.fold + 1: " ".join([fit.description, *fit.notes]) for fit in fits[:-1].itertuples()}
            st.markdown("\n".join(f"- Fold {fold}: {plain(text)}" for fold, text in told.items()))


def _settings(comparison: Comparison, label: str) -> None:
    """A change is a draft, and runs nothing, until it is kept."""
    workspace, model, slot = current(), comparison.models[label], f"compare:draft:{label}"
    draft = workspace.view.get(slot, model)
    st.markdown("**Its settings**")
    model_editor(draft, partial(workspace.view.__setitem__, slot), key=slot, across=2)

    def keep(beside: bool) -> None:
        if beside:
            add_to_comparison(draft)
        else:
            models = (comparison.models | {label: draft}).values()
            workspace.change("comparing", workspace.recipe.comparing.holding(models))
        workspace.view.pop(slot, None)
        workspace.view["compare:model"] = draft.label

    changed = draft != model
    blocked = not changed or obstacle_to(draft, comparison.design, key=slot) is not None
    with st.container(horizontal=True):
        if type(model).model_fields:
            action("Keep as a variant", partial(keep, True), key="compare:variant", disabled=blocked, type="primary")
            action("Replace the original", partial(keep, False), key="compare:replace", disabled=blocked)
        use = partial(workspace.change, "forecasting.model", model)
        if not changed and action("Forecast with this model", use, key="compare:use_this"):
            go_to("forecast")
