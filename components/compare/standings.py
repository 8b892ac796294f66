"""The verdict and the leaderboard, filled in as models finish."""

import itertools
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core.evaluation.comparison import Comparison
from core.evaluation.scores import METRICS
from core.evaluation.verdict import TOO_FEW, model_title
from core.models.deep.weights import lacking
from core.running.executor import Job
from core.wording import listed, number, percent

from ..chart import download_csv
from ..controls import action, view_choice
from ..navigation import go_to
from ..text import plain
from ..workspace import Workspace
from .state import comparison_of, forget_run, start_comparison
from .weights import offer_downloads

POLL_SECONDS = 0.4
QUIET_SECONDS = 0.15
"""How long to wait for a quick model before drawing, which spares a redraw."""


def standings(workspace: Workspace) -> Comparison:
    """Start what is missing, draw what has finished, and return that."""
    models = workspace.recipe.comparing.chosen
    with st.container():
        offer_downloads(models.values(), "compare")
    unready = [label for label, model in models.items() if lacking([model])]
    jobs = start_comparison(workspace)
    next((job for job in jobs.values() if not job.done), next(iter(jobs.values()))).wait(QUIET_SECONDS)
    running = [label for label, job in jobs.items() if not job.done]
    cancelled = [label for label, job in jobs.items() if job.cancelled]
    runs = {label: job.result for label, job in jobs.items() if label not in (*running, *cancelled, *unready)}
    comparison = comparison_of(workspace, runs)
    # One container whatever it holds, so that what follows keeps its place, and its state, as models finish.
    with st.container():
        if running:
            _progress(jobs, {label: model_title(comparison.models[label]) for label in running}, itertools.count())
        elif runs:
            _verdict(workspace, comparison)
    with st.container():
        states = {"Running": running, "Cancelled": cancelled, "Needs its weights": unready}
        _leaderboard(comparison, {label: state for state, labels in states.items() for label in labels})
    return comparison


@st.fragment(run_every=POLL_SECONDS)
def _progress(jobs: Mapping[str, Job[Any]], running: Mapping[str, str], polls: Iterator[int]) -> None:
    """Only this part is redrawn while models run, so the rest of the page stays usable."""
    # Never on the first draw, which is part of the page's own: a rerun then would cut the page short.
    if next(polls) and any(jobs[label].done for label in running):
        st.rerun()

    def cancel() -> None:
        # Last first, so that a freed worker finds nothing left to take up.
        for label in reversed(list(running)):
            jobs[label].cancel()

    done = len(jobs) - len(running)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = f"{done} of {len(jobs)} models done. Testing {listed(running.values(), most=4)}."
        st.progress(done / len(jobs), plain(text))
        st.button("Cancel", key="cancel:compare", on_click=cancel, icon=":material/close:")


def _verdict(workspace: Workspace, comparison: Comparison) -> None:
    if comparison.recommended is None:
        st.warning(plain(comparison.verdict), icon=":material/warning:")
        return
    model = comparison.models[comparison.recommended]
    title = plain(model_title(model))
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(f"Recommended: {title}", anchor=False)
            use = partial(workspace.change, "forecasting.model", model)
            if action("Forecast with it", use, key="compare:use", type="primary", icon=":material/trending_up:"):
                go_to("forecast")
        st.markdown(plain(comparison.verdict))
        design = comparison.design
        if TOO_FEW in set(comparison.leaderboard["verdict"]) and design.room > len(design.folds):
            more = partial(workspace.change, "validation.folds", design.room)
            action(f"Test on {design.room} folds", more, key="compare:more", icon=":material/replay:")


def _leaderboard(comparison: Comparison, waiting: Mapping[str, str]) -> None:
    board, place = comparison.leaderboard, st.container()
    again = [label for label, state in waiting.items() if state == "Cancelled"]
    again += [label for label, run in comparison.runs.items() if len(run.failures)]
    metric = METRICS[comparison.ranked_by][0]
    ranking = (
        f"Ranked by gain over naive, measured in {metric}." if board["gain"].notna().any() else f"Ranked by {metric}."
    )
    st.caption(plain(" ".join([ranking, comparison.design.summary, *comparison.notes])))
    with st.container(horizontal=True, vertical_alignment="center"):
        full = view_choice(st.toggle, "All metrics", "compare:full", False)
        download_csv("Download the leaderboard", lambda: board, "leaderboard", type="tertiary")
        if again:
            label = "Run the unfinished models again"
            action(label, lambda: forget_run(*again), key="again:compare", type="tertiary", icon=":material/refresh:")
    with place:
        if full:
            _every_metric(comparison)
        else:
            st.table(_in_plain_words(comparison, waiting), border="horizontal", hide_index=True)


def _in_plain_words(comparison: Comparison, waiting: Mapping[str, str]) -> pd.DataFrame:
    board, metric = comparison.leaderboard, comparison.ranked_by
    gains = bool(board["gain"].notna().any()) or "naive" in waiting
    rows = []
    for row in board.to_dict("records"):
        title = plain(model_title(comparison.models[row["model"]]))
        text = row["verdict"] if row["status"] == "ok" else row["status"]
        result = plain(text[:1].upper() + text[1:])
        if row["model"] == comparison.recommended and not waiting:
            title = f"**{title}** :blue-badge[Recommended]"
        figures = ["", "", ""]
        if pd.notna(row["mae"]):
            bias = f"{number(abs(row['me']))} too {'low' if row['me'] > 0 else 'high'}" if row["me"] else "None"
            figures = [number(row["mae"]), bias, _signed(row["gain"]) if gains else number(row[metric])]
        rows.append([title, *figures, result if row["status"] == "ok" else f":red[:material/error:] {result}"])
    rows += [
        [plain(model_title(comparison.models[label])), "", "", "", f":gray[{state}]"]
        for label, state in waiting.items()
    ]
    columns = ["Model", "Typical miss", "Bias", "Gain over naive" if gains else METRICS[metric][0], "Result"]
    return pd.DataFrame(rows, columns=columns)


def _signed(share: float) -> str:
    return (
        "" if pd.isna(share) else "0%" if abs(share) < 0.0005 else f"{'+' if share > 0 else '−'}{percent(abs(share))}"
    )


def _every_metric(comparison: Comparison) -> None:
    board = comparison.leaderboard
    board = board.assign(model=[model_title(comparison.models[label]) for label in board["model"]])
    columns = {
        **METRICS,
        "gain": ("Gain over naive", "The share of the naive forecast's error that the model removes."),
        "p_value": ("p-value", "Diebold-Mariano test against the best model, with Holm's adjustment."),
    }
    shares = ("coverage_80", "coverage_95", "gain")
    formats = {name: percent if name in shares else number for name in columns}
    config: dict[str, Any] = {
        name: st.column_config.Column(title, help=text) for name, (title, text) in columns.items()
    }
    config |= {"model": st.column_config.Column("Model", pinned=True), "verdict": "Verdict", "status": "Status"}
    order = dict.fromkeys(["model", comparison.ranked_by, "mae", "train_mae", "rmse", "train_rmse", *board])
    st.dataframe(
        board[list(order)].style.format(formats),
        column_config=config,
        hide_index=True,
        height="content",
        placeholder="undefined",
    )
