"""What lies behind the leaderboard, a tab a question."""

from functools import partial

import pandas as pd
import streamlit as st

from core.charts.compare import SHOWN, backtest_chart, folds_chart, scores_chart, training_chart
from core.evaluation.comparison import Comparison
from core.evaluation.scores import METRICS, OF_FITS

from ..chart import show_chart
from ..controls import view_choice
from ..page import guarded
from ..progress import kept
from ..text import plain
from .inside import inside_a_model, residuals

FORECASTS = (
    "The grey line is what happened. Each coloured line is what a model forecast before seeing it.",
    "At each dotted line the models were fitted afresh, on earlier values only.",
    "The best three are drawn, with the recommended model's band. Click a name in the legend to add another.",
)
FOLDS = (
    "Each row is one fold: one rehearsal of a real forecast.",
    "A model learns from the grey span, and is scored on the orange one.",
    "Filling, transforms, seasons and tuning are all redone on the grey span alone.",
)
BY = {
    "fold": (
        "Each point is one model's score on one fold, from the earliest to the latest.",
        "A model that leads in every fold is a safer choice than one that wins once by a lot.",
        "When all the lines jump together, that stretch of the data was hard for everyone.",
    ),
    "step": (
        "Each point is one model's score at one distance ahead, over all the folds.",
        "Errors usually grow with distance. Where lines cross, the best model depends on how far you look.",
        "With few folds, each point rests on few values, so read the slope and not the wiggles.",
    ),
}
TRAINING = (
    "Grey is a model's typical miss on the data that it learned from; orange, on data that it had not seen.",
    "Training errors are mostly one step ahead, so some gap is normal.",
    "A tiny training error beside a large test error means that the model learned noise.",
)


def evidence(comparison: Comparison) -> None:
    views = {
        "Forecasts": _forecasts,
        "Folds": _folds,
        "Errors in detail": _errors,
        "Inside a model": inside_a_model,
        "Residuals": residuals,
    }
    for tab, draw in zip(st.tabs(list(views), key="compare:tab", on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab, guarded():
                draw(comparison)


def _forecasts(comparison: Comparison) -> None:
    def forecasts() -> pd.DataFrame:
        tables = [run.with_bands([80, 95]).assign(model=label) for label, run in comparison.runs.items()]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()

    call = 'core.compare(data).runs["auto"].forecasts'
    shown = _drawn(comparison)
    chart = kept("backtest_chart", partial(backtest_chart, comparison, shown=shown), shown, *comparison.runs)
    show_chart(chart, "backtest", FORECASTS, call, forecasts)


def _drawn(comparison: Comparison) -> int:
    """How many models to draw. A legend does the same, but not from the keyboard."""
    count = len(comparison.runs)
    return count if count > SHOWN and view_choice(st.toggle, "Draw every model", "compare:every", False) else SHOWN


def _folds(comparison: Comparison) -> None:
    design = comparison.design
    chart = folds_chart(design, comparison.data.about.time_name)
    show_chart(chart, "folds", FOLDS, "core.compare(data).design.spans", lambda: design.spans)


def _errors(comparison: Comparison) -> None:
    if comparison.recommended is None:
        st.caption("No model has been scored.")
        return
    options = [name for name in METRICS if name not in OF_FITS and comparison.leaderboard[name].notna().any()]
    titled = {"options": options, "format_func": lambda name: METRICS[name][0], "width": 260}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        metric = view_choice(st.selectbox, "Metric", "compare:metric", "mae", **titled)
        ways = {"fold": "Fold", "step": "Step ahead"}
        by = view_choice(
            st.segmented_control, "By", "compare:by", "fold", options=list(ways), format_func=ways.get, required=True
        )
        shown = _drawn(comparison)
    st.caption(plain(METRICS[metric][1]))
    call = f'core.compare(data).scores("{by}")'
    show_chart(scores_chart(comparison, metric, by, shown), f"by_{by}", BY[by], call, partial(comparison.scores, by))
    st.markdown("**Training error beside test error**")
    show_chart(training_chart(comparison), "training", TRAINING, "core.compare(data).leaderboard")
