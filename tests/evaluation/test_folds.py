import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.model_selection import TimeSeriesSplit

import core
from core.evaluation.folds import design_of, make_folds
from core.evaluation.settings import Validation
from core.inputs import resolve
from core.recipe import Recipe
from tests.support import dated


def positions(length, horizon, **settings):
    """Each fold as (first trained, first not trained, first tested)."""
    validation = Validation(**settings)
    return [
        (length - f.back - (f.window or length - f.back), length - f.back, length - f.back + validation.gap)
        for f in make_folds(length, horizon, validation)
    ]


def test_expanding_folds_end_with_the_data():
    assert positions(30, 3) == [(0, 15, 15), (0, 18, 18), (0, 21, 21), (0, 24, 24), (0, 27, 27)]


def test_sliding_folds_keep_the_first_folds_length():
    assert positions(30, 5, scheme="sliding", folds=3) == [(0, 15, 15), (5, 20, 20), (10, 25, 25)]


def test_blocked_folds_share_no_value():
    assert positions(30, 2, scheme="blocked", folds=3, gap=1) == [(0, 7, 8), (10, 17, 18), (20, 27, 28)]


def test_a_short_history_gets_fewer_folds():
    assert positions(36, 12) == [(0, 12, 12), (0, 24, 24)]
    assert positions(5, 2) == [(0, 3, 3)]


@pytest.mark.parametrize("window", [None, 20])
def test_folds_agree_with_scikit_learn(window):
    splits = TimeSeriesSplit(4, test_size=6, gap=2, max_train_size=window).split(np.arange(100))
    scheme = {"scheme": "sliding", "window": window} if window else {}
    assert positions(100, 6, folds=4, gap=2, **scheme) == [(a[0], a[-1] + 1, b[0]) for a, b in splits]


@given(
    st.integers(3, 300),
    st.integers(1, 40),
    st.builds(
        Validation,
        scheme=st.sampled_from(["expanding", "sliding", "blocked", "holdout"]),
        folds=st.integers(1, 50),
        gap=st.integers(0, 5),
        stride=st.none() | st.integers(1, 50),
        window=st.none() | st.integers(2, 400),
    ),
)
def test_every_fold_lies_inside_the_history(length, horizon, validation):
    assume(length - horizon - validation.gap >= 2)
    folds = positions(length, horizon, **validation.model_dump())
    assert 1 <= len(folds) <= validation.folds
    assert all(0 <= first <= stop - 2 for first, stop, _ in folds)
    assert folds == sorted(folds)
    assert folds[-1][2] + horizon == length


def test_a_horizon_past_the_history_is_refused():
    with pytest.raises(core.LagwiseError, match="Shorten the horizon"):
        core.compare(dated(range(20)), 19, ["naive"])


def test_a_holdout_by_share_or_date_tests_its_whole_span():
    series = dated(range(100), "D", "2024-01-01").tz_localize("Asia/Tokyo")
    for settings, steps in (({"share": 0.25}, 25), ({"test_from": datetime.date(2024, 4, 1)}, 9)):
        recipe = Recipe(validation=Validation(scheme="holdout", **settings))
        run = core.compare(series, models=["naive"], recipe=recipe).runs["naive"]
        assert list(run.forecasts["time"]) == list(series.index[-steps:])
        assert set(run.forecasts["forecast"]) == {99 - steps}


@pytest.mark.parametrize("year", [1990, 2050])
def test_a_holdout_date_outside_the_data_names_the_dates_that_work(year):
    recipe = Recipe(validation=Validation(scheme="holdout", test_from=datetime.date(year, 1, 1)))
    with pytest.raises(core.LagwiseError, match="between Jan 2000 and Dec 2001"):
        core.compare(dated(range(24)), recipe=recipe)


@pytest.mark.parametrize("scheme", ["expanding", "sliding", "blocked", "holdout"])
def test_the_picture_shows_what_was_run(scheme):
    series = dated(range(90))
    result = core.compare(series, 4, ["naive"], recipe=Recipe(validation=Validation(scheme=scheme, gap=2)))
    spans, run = result.design.spans, result.runs["naive"]
    folds = run.forecasts.groupby("fold")
    assert list(spans["test_from"]) == list(folds["time"].min())
    assert list(spans["test_to"]) == list(folds["time"].max())
    assert list(series[spans["origin"]]) == list(folds["forecast"].first())
    assert [len(series[a:b]) for a, b in spans[["train_from", "origin"]].to_numpy()] == list(run.fits["length"])
    assert (spans["test_from"] == spans["origin"] + pd.DateOffset(months=3)).all()


@pytest.mark.parametrize(("settings", "overlap"), [({}, 1), ({"stride": 2}, 3), ({"gap": 1}, 2), ({"folds": 1}, 1)])
def test_overlap_counts_the_origins_that_one_forecast_spans(settings, overlap):
    assert (
        design_of(*resolve(dated(range(90)), Recipe(validation=Validation(**settings)), horizon=6)).overlap == overlap
    )


@pytest.mark.parametrize(("months", "lengths"), [(58, [34, 46]), (60, [24, 36, 48]), (44, [20, 32])])
def test_a_fold_too_short_for_the_season_is_left_out_while_two_others_remain(months, lengths):
    assert design_of(*resolve(dated(range(months)), horizon=12)).lengths == lengths
