"""Ageing, and rolling forward."""

import numpy as np
import pytest

from core.errors import LagwiseError
from core.forecasting.forecast import outlook
from core.forecasting.rolling import Review, awaiting_score, issue, with_issued, with_newer
from core.inputs import resolve
from core.recipe import Recipe
from core.saving.project import Project
from core.source import Source
from tests.support import dated, seasonal

SERIES = dated(seasonal(66), name="sales").rename_axis("month").round(2)


def source(series, name="sales.csv"):
    return Source(name, series.to_csv().encode())


def issued_project():
    project = Project((source(SERIES[:60]),), Recipe(horizon=12).set("forecasting.model", "theta"))
    return with_issued(project, outlook(project.data, recipe=project.recipe))


def review(project, threshold=None):
    return Review.of(project.issued[-1], resolve(project.data)[0], threshold)


def test_a_naive_fit_of_a_line_misses_by_its_age():
    ageing = outlook(dated(np.arange(100.0)), 4, "naive").ageing()
    np.testing.assert_allclose(ageing.table["miss"], ageing.table["age"])
    assert ageing.sentence.startswith("Retrain every month.")


@pytest.mark.parametrize("values", [np.random.default_rng(0).normal(50, 1, 300), np.full(60, 3.0)])
def test_the_mean_of_a_steady_series_does_not_age(values):
    assert outlook(dated(values, "D"), 12, "mean").ageing().retrain_every is None


def test_ageing_needs_some_history():
    with pytest.raises(LagwiseError, match="at least 10 values"):
        outlook(dated(np.arange(6.0)), 2, "naive").ageing()


@pytest.mark.parametrize("newer", [SERIES[60:], SERIES], ids=["new rows", "whole history"])
def test_a_newer_file_reapplies_the_recipe_and_scores_the_earlier_forecast(newer):
    project = issued_project()
    assert awaiting_score(project)
    rolled = with_newer(project, source(newer, "newer.csv"))
    assert not awaiting_score(rolled)
    now, scored = outlook(rolled.data, recipe=rolled.recipe), review(rolled)
    np.testing.assert_allclose(now.table["forecast"], outlook(SERIES, 12, "theta").table["forecast"])
    miss = np.abs(project.issued[0].table["forecast"][:6].to_numpy() - SERIES[60:].to_numpy()).mean()
    assert f"Against 6 actual values, the forecast typically missed by {miss:.3g}" in scored.sentence
    assert scored.revision(now).startswith("For the 6 months that both cover")
    assert not scored.alerts


def test_an_alert_shows_once_error_passes_the_threshold():
    rolled = with_newer(issued_project(), source(SERIES[60:] * 1.25, "newer.csv"))
    assert "over twice" in review(rolled).alerts["sales"]
    assert "past the threshold of 15%" in review(rolled, 15).alerts["sales"]
    assert not review(rolled, 25).alerts


def test_the_expected_miss_is_that_of_the_bands():
    result = outlook(dated(np.random.default_rng(0).normal(100, 5, 2_000), "D"), 1, "mean")
    assert issue(result).table["expected_miss"][0] == pytest.approx(5 * np.sqrt(2 / np.pi), rel=0.05)


def test_the_same_forecast_is_issued_once():
    project = issued_project()
    assert len(with_issued(project, outlook(project.data, recipe=project.recipe)).issued) == 1


def test_a_file_with_nothing_newer_is_refused():
    with pytest.raises(LagwiseError, match="no value of 'sales' after Dec 2004"):
        with_newer(issued_project(), source(SERIES[:30], "old.csv"))


def test_a_total_that_was_scaled_up_is_not_scored():
    days = dated(np.full(456, 10), "D", "2023-01-01", "sales")  # to the end of March 2024
    recipe = Recipe(horizon=2).set("preparation.step", "month")
    issued = issue(outlook(days[:"2024-01"], model="mean", recipe=recipe))
    data = resolve(days.drop(days["2024-02-05":"2024-02-16"].index), recipe)[0]
    np.testing.assert_array_equal(Review.of(issued, data).table["actual"], [np.nan, 310])
