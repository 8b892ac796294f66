"""What helps: importance, partial dependence, and backtests with the set changed."""

from collections.abc import Mapping
from functools import partial

import pandas as pd
import streamlit as st

from core.charts.features import dependence_chart, ranked_bars, widths_chart
from core.features.contract import FAMILIES
from core.features.importance import importance_work
from core.features.overview import Overview
from core.features.settings import FeatureSet
from core.features.trials import at_each_width, trials_work, without_each_family
from core.wording import number, percent

from ..chart import show_chart
from ..controls import action, view_choice
from ..progress import wait
from ..text import plain
from ..workspace import current
from .state import judge

CLEAR_GAIN = 0.02


def importance(view: Overview) -> None:
    workspace, model = current(), judge()
    data = workspace.shown
    found = wait("features:importance", importance_work(data, workspace.recipe, model), "Shuffling each feature")
    if found is None:
        return
    best = found.by_feature.iloc[0]
    if best["rise"] > 0.005:
        lead = f"{model.title} leans most on '{best['name']}': shuffled, it raises the miss by {percent(best['rise'])}."
    else:
        lead = f"No feature matters much to {model.title.lower()} here. The recent level does nearly all the work."
    st.markdown(plain(lead))
    for note in found.notes:
        st.caption(plain(note))
    call = "InProcess().start(importance_work(data, recipe, model)).result()  # core.features.importance"
    sides = zip(st.columns([3, 2]), (found.by_feature, found.by_family), ("feature", "family"), strict=True)
    for side, table, what in sides:
        guide = (
            f"How much the typical miss grows when one {what} is shuffled, on three later spans held out of training.",
            "The whiskers run from the least to the most over those spans. Near or below zero, it did not help.",
            "Features that say the same thing share the credit, and the recent level is never shuffled.",
        )
        with side:
            chart = ranked_bars(
                table["name"], table["rise"], f"Rise in the miss, by {what}", True, table[["low", "high"]]
            )
            show_chart(chart, f"importance_by_{what}", guide, call, table.copy)
    if names := list(dict.fromkeys(found.dependence["name"])):
        name = view_choice(st.selectbox, "Effect of", "features:curve", names[0], options=names, width=560)
        guide = (
            "Partial dependence: the average forecast with this feature set to each value, and the rest as they were.",
            "A flat line means that the model ignores the feature.",
            "It shows what the model learned, which need not be cause and effect.",
        )
        chart = dependence_chart(found.dependence[found.dependence["name"] == name], data.target)
        show_chart(chart, "partial_dependence", guide, call)


def backtests(view: Overview) -> None:
    workspace = current()
    data, chosen = workspace.shown, workspace.recipe.features
    call = "core.compare(data, models=[model], recipe=recipe.replace(features=trial))"
    what = view_choice(
        st.radio, "Change", "features:trial", "Families", options=["Families", "Window widths"], horizontal=True
    )
    trials = without_each_family(chosen, view) if what == "Families" else at_each_width(chosen, view, data.length)
    table = _run(trials)
    if table is None:
        return
    others, span = table.iloc[1:], data.timeline.span
    st.markdown(f"With the present set, {judge().title.lower()} misses by {number(table['mae'].iloc[0])} on average.")
    if others.empty:
        st.caption("There is nothing to compare that with: it takes two families, or a longer history.")
    elif what == "Families":
        others = others.sort_values("change", ascending=False)
        guide = (
            "How the backtest's typical miss changes when the model is refitted without one family.",
            "A blue bar is a family that helps. An orange one does harm.",
            "A change of a few percent can be chance. Choose for me decides inside each fold, which is fairer.",
        )
        names = [f"Without {FAMILIES[family].lower()}" for family in others["trial"]]
        show_chart(
            ranked_bars(names, others["change"], "Change in the miss", True), "family_trials", guide, call, table.copy
        )
        _offer(others, trials, {family: f"Leave out {title.lower()}" for family, title in FAMILIES.items()})
    else:
        guide = (
            "The backtest's typical miss when the rolling windows have just one width.",
            "The dashed line is the present set. Lower is better.",
            "A flat line means that the width hardly matters.",
        )
        show_chart(widths_chart(table, data.timeline, data.target), "width_trials", guide, call, table.copy)
        _offer(others, trials, {width: f"Use a window of {span(int(width))}" for width in others["trial"]})


def _run(trials: Mapping[str, FeatureSet]) -> pd.DataFrame | None:
    workspace = current()
    work = trials_work(workspace.shown, workspace.recipe, judge(), trials)
    return wait("features:trials", work, f"Backtesting {len(trials)} sets of features")


def _offer(table: pd.DataFrame, trials: Mapping[str, FeatureSet], labels: Mapping[str, str]) -> None:
    """A button for the best trial, if it gains clearly and in most folds."""
    best = table.loc[table["change"].idxmin()]
    if best["change"] <= -CLEAR_GAIN and 2 * best["won"] > best["folds"]:
        with st.container(horizontal=True, vertical_alignment="center"):
            adopt = partial(current().change, "features", trials[best["trial"]])
            action(labels[best["trial"]], adopt, key="features:adopt")
            st.caption(
                f"That cut the miss by {percent(-best['change'])}, and won {best['won']} of {best['folds']} folds."
            )
    else:
        st.caption("No change gains clearly on the present set.")
