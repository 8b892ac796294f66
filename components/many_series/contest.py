"""One model for each series against one model for all."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from core.evaluation.scores import METRICS
from core.models.contract import Model
from core.models.registry import MODELS
from core.panels.contest import Standings, can_share, contest_work, entrants
from core.wording import number

from ..amounts import amounts
from ..chart import download_csv
from ..compare.weights import offer_downloads
from ..controls import action, bound, view_choice
from ..forecast.choices import horizon_input
from ..forms import recipe_form
from ..text import plain
from ..workspace import Workspace
from .overview import openable, opened
from .running import on_request

QUICK_FITS = 120
"""With no more series × folds than this, the test starts unasked."""


def contest_tab(workspace: Workspace) -> None:
    data, recipe = workspace.panel, workspace.recipe
    local, shared = entrants(recipe.many.contest)
    installed = [kind for kind in MODELS if not kind.missing_extra()]
    left, right, more = st.columns([5, 4, 1.4], vertical_alignment="bottom")
    with left:
        _models(
            workspace,
            "local",
            "Local: one model for each series",
            local,
            [k for k in installed if not k().pools_series],
        )
    with right:
        _models(workspace, "shared", "Global: one model for all", shared, [k for k in installed if can_share(k)])
    with more, st.popover("More", width="stretch"):
        horizon_input(workspace, "many:contest_horizon")
        recipe_form("validation", ["scheme", *recipe.validation.in_use], across=1)
    st.caption(
        "A global model learns from all the series at once, each on its own scale, and knows each one's name, keys, "
        "static columns, size and smoothness. It uses the features of the Features page."
    )
    if offer_downloads([*local, *shared], "contest"):
        return
    quick = len(data.rows) * recipe.validation.folds <= QUICK_FITS and len(data.frame) <= 10_000
    button = f"Test {len(local) + len(shared)} models on {len(data.rows):,} series"
    with st.container():
        result = on_request(workspace, "contest", partial(contest_work, data, recipe), button, "Testing", quick)
    if result is not None:
        _leaderboard(workspace, result)
        if len(result.by_series):
            _misses(workspace, result)
            _by_series(workspace, result)


def _models(
    workspace: Workspace, field: str, label: str, models: Sequence[Model], kinds: Sequence[type[Model]]
) -> None:
    held = {model.name: model for model in models}
    titles = {kind.name: kind.title for kind in kinds} | {model.name: model.title for model in models}

    def save(names: list[str]) -> None:
        workspace.change(f"many.contest.{field}", [held.get(name, name) for name in names])

    bound(st.multiselect, label, list(held), save, key=f"many:{field}", options=list(titles), format_func=titles.get)


def _leaderboard(workspace: Workspace, result: Standings) -> None:
    board, comparison = result.leaderboard, result.comparison
    metric, best = METRICS[comparison.ranked_by][0], board["model"].iloc[0]
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(plain(result.verdict))
        if len(result.by_series):
            use = partial(workspace.change, "forecasting.model", comparison.models[best])
            in_use = workspace.recipe.forecasting.model == comparison.models[best]
            action("In use" if in_use else "Forecast with it", use, key="many:use", type="primary", disabled=in_use)

    def written(column: str) -> list[str]:
        return ["" if pd.isna(value) else number(value) for value in board[column]]

    table = {
        "Model": [plain(result.titles[label]) for label in board["model"]],
        metric: written(comparison.ranked_by),
        "Weighted by size": written("weighted"),
        "Typical miss": written("mae"),
        "Best on": [f"{wins:,} series" for wins in board["wins"]],
        "Result": [
            plain(t[:1].upper() + t[1:]) for t in board["verdict"].where(board["status"] == "ok", board["status"])
        ],
    }
    st.table(pd.DataFrame(table), border="horizontal", hide_index=True)
    ranking = f"Ranked by {metric}, lower being better. {METRICS[comparison.ranked_by][1]}"
    st.caption(plain(" ".join([ranking, comparison.design.summary, *comparison.notes])))
    download_csv("Download the leaderboard", lambda: board, "panel_leaderboard", type="tertiary")


def _misses(workspace: Workspace, result: Standings) -> None:
    labels = list(result.by_series)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Worst misses, for review", anchor=False)
        shape = {"options": labels, "format_func": result.titles.get, "label_visibility": "collapsed", "width": 300}
        label = view_choice(st.selectbox, "Model", "many:missed_by", labels[0], **shape)
    table = result.worst_misses(label)
    table = table.assign(time=[workspace.panel.timeline.label(time) for time in table["time"]])
    config = {
        "series": "Series",
        "time": "When",
        **{name: amounts(name.capitalize(), table["actual"]) for name in ("actual", "forecast", "miss")},
        "times_usual": st.column_config.NumberColumn(
            "Times the usual miss", format="%.1f", help="Against the seasonal naive's usual miss in training."
        ),
    }
    openable(workspace, table, list(table["series"]), f"many:misses:{label}", column_config=config, height=250)
    opened(workspace)


def _by_series(workspace: Workspace, result: Standings) -> None:
    st.subheader(f"{METRICS[result.comparison.ranked_by][0]} by series", anchor=False)
    scores = result.by_series.rename(columns=result.titles)
    table = scores.rename_axis(index="Series", columns=None).reset_index()
    table.insert(1, "Best", scores.idxmin(axis=1).to_numpy())
    config = {name: amounts(name, scores.iloc[:, 0]) for name in scores}
    openable(workspace, table, list(scores.index), "many:by_series", column_config=config)
    download_csv("Download the scores by series", lambda: table, "scores_by_series", type="tertiary")
