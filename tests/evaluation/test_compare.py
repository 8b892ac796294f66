import numpy as np
import pandas as pd
import pytest

import core
from core.command.main import run
from core.evaluation.checks import why_not
from core.evaluation.compare import validation_work
from core.evaluation.settings import DEFAULT_MODELS, Validation
from core.inputs import resolve
from core.models.registry import MODELS
from core.recipe import Recipe
from core.running.tasks import execute
from tests.support import dataset, dated, seasonal

from .builders import Level, Picky, row, run_of

QUICK = ["naive", "seasonal_naive", "theta"]


def walk(seed, length=120):
    return dated(100 + np.random.default_rng(seed).normal(size=length).cumsum())


def test_the_default_comparison_ranks_nine_models_by_mase():
    result = core.compare(core.sample("airline"))
    board = result.leaderboard
    assert sorted(board["model"]) == sorted(DEFAULT_MODELS)
    assert set(board["status"]) == {"ok"}
    assert board["mase"].is_monotonic_increasing
    assert row(result, "naive")["verdict"] == "clearly worse"
    assert result.recommended not in ("naive", "seasonal_naive")
    assert board["gain"].iloc[0] == pytest.approx(1 - board["mase"].iloc[0] / row(result, "naive")["mase"])


def test_prepared_data_compares_as_its_source_does():
    series = dated(seasonal(80))
    series.iloc[[30, 55, 56, 75]] = np.nan
    recipe = Recipe().set("preparation.log", True)
    for given in (None, recipe):
        direct = core.compare(series, 6, QUICK, recipe=given).leaderboard
        prepared = core.compare(core.prepare(series, recipe=given), 6, QUICK).leaderboard
        pd.testing.assert_frame_equal(prepared.drop(columns="fit_seconds"), direct.drop(columns="fit_seconds"))


@pytest.mark.parametrize("model", ["theta", "linear", "blend", {"kind": "tuned", "model": "ses", "trials": 4}], ids=str)
def test_later_values_change_no_earlier_forecast(model):
    series = dated(seasonal(72, noise=3))
    series.iloc[[20, 58, 59, 60]] = np.nan
    changed = series.where(np.arange(72) < 60, 5 * series[::-1].to_numpy())
    recipe = Recipe(validation=Validation(folds=3)).set("preparation.log", True)
    before, after = (run_of(each, MODELS.parse(model), recipe, 6) for each in (series, changed))
    early = (before.forecasts["fold"] < 2).to_numpy()
    assert early.sum() == 12
    np.testing.assert_array_equal(before.quantiles[early], after.quantiles[early])
    assert not np.allclose(before.quantiles[~early], after.quantiles[~early])


def test_on_sparse_demand_a_forecast_of_zero_does_not_win(register):
    register(Level)
    random = np.random.default_rng(0)
    series = dated(np.where(random.random(400) < 0.7, 0, 1 + random.poisson(4.7, 400)), "D")
    result = core.compare(series, models=[Level(), Level(at=1.7), Level(at=6)])
    assert row(result, "level")["mase"] < row(result, "level(at=1.7)")["mase"]
    assert (result.ranked_by, result.recommended) == ("rmsse", "level(at=1.7)")
    assert result.leaderboard["rmsse"].is_monotonic_increasing


def test_on_random_walks_naive_is_seldom_called_clearly_worse():
    models = ["naive", "drift", "mean", "moving_average"]
    verdicts = [row(core.compare(walk(seed, 60), 4, models), "naive")["verdict"] for seed in range(100)]
    assert verdicts.count("clearly worse") <= 5


def test_the_simplest_of_tied_models_is_recommended(register):
    register(Level)
    series = dated(np.tile([4.0, 6.0, 6.0, 4.0, 4.1, 5.9, 5.8], 12) + np.linspace(0, 0.01, 84), "YS", "1900")
    result = core.compare(series, 5, ["mean", Level(at=5.2), Level(at=50)])
    assert list(result.leaderboard["verdict"]) == ["best", "no clear difference", "clearly worse"]
    assert result.leaderboard["model"].iloc[0] == "level(at=5.2)"
    assert result.recommended == "mean"
    assert "no clear difference from Mean" in result.verdict


def test_on_intermittent_demand_a_far_wrong_rate_is_no_tie(register):
    register(Level)
    random = np.random.default_rng(0)
    sales = dated((random.random(600) < 0.2) * random.exponential(10, 600), "D")
    result = core.compare(sales, 28, ["mean", Level(at=0.5)])
    assert 1.01 < result.leaderboard["rmsse"][1] / result.leaderboard["rmsse"][0] < 1.05
    assert result.leaderboard["verdict"][1] != "no clear difference"


def test_two_folds_are_too_few_to_tell_and_a_far_worse_model_is_no_tie():
    result = core.compare(dated(seasonal()), 12, ["naive", "theta"], recipe=Recipe(validation=Validation(folds=2)))
    assert row(result, "naive")["verdict"] == "too few folds to tell"
    assert "too few folds to tell" in result.verdict
    assert result.recommended == "theta"


@pytest.mark.parametrize(("first", "words"), [(4.9, "in every fold, but"), (5.1, "could be luck")])
def test_the_verdict_says_when_an_unproved_lead_held_in_every_fold(register, first, words):
    register(Level)
    values = np.r_[np.arange(40) % 3, first, 4.9, 4.9, 4.9, 0]
    result = core.compare(dated(values, "YS", "1900"), 1, [Level(at=0), Level(at=10)])
    assert result.leaderboard["verdict"][1] == "too few folds to tell" and words in result.verdict


def test_a_model_cannot_win_by_failing_on_the_hard_fold(register):
    register(Picky, Level)
    series = walk(0, 60)
    series.iloc[-6:] += 50
    picky = Picky(lengths=(54,))
    result = core.compare(series, 6, [picky, "naive", Level()])
    assert list(result.leaderboard["model"]) == ["naive", "level", picky.label]
    assert row(result, picky.label)["status"] == "failed on 1 of 5 folds: ValueError: too hard"
    by_fold = result.scores("fold").pivot(index="fold", columns="model", values="mae")
    assert list(by_fold[picky.label]) == [*by_fold["naive"][:4], by_fold["level"][4]]


def test_one_failing_series_is_reported_and_the_rest_finish(register):
    register(Picky, Level)
    panel = dataset({f"s{seed}": walk(seed, 12) for seed in range(200)})
    picky = Picky(series=("s77",))
    result = core.compare(panel, 3, [picky, "naive", Level()], recipe=Recipe(validation=Validation(folds=1)))
    assert list(result.leaderboard["model"]) == ["naive", picky.label, "level"]
    assert row(result, picky.label)["status"] == "failed on 1 of 200 series, as on s77: ValueError: too hard"
    assert result.runs[picky.label].forecasts["series"].nunique() == 199


def test_a_batch_that_was_run_in_pieces_keeps_all_but_the_series_that_hung():
    work = validation_work(*resolve(dataset({"a": walk(0), "b": walk(1)})), MODELS.parse("naive"))
    [task] = work.tasks
    apart = task.apart()
    result = work.combine([apart.combine([execute(*apart.tasks[0].pack()), {"error": "It was stopped."}])])
    assert task.divisible
    assert set(result.forecasts["series"]) == {"a"}
    assert set(map(tuple, result.failures[["series", "failure"]].to_numpy())) == {("b", "It was stopped.")}


def test_a_model_that_always_fails_is_the_last_row_with_its_reason(register):
    register(Picky)
    picky = Picky(series=("y",))
    result = core.compare(walk(0), models=[picky, "naive"])
    assert list(result.leaderboard["status"]) == ["ok", "failed: ValueError: too hard"]
    assert np.isnan(row(result, picky.label)["mase"])
    assert core.compare(walk(0), models=[picky]).recommended is None


def test_a_season_that_the_folds_could_not_test_is_named():
    notes = " ".join(core.compare(dated(seasonal(34, noise=0.3)), 12, QUICK).notes)
    assert "season (yearly). The folds were too short to test it" in notes
    assert core.compare(dated(seasonal(120)), 12, QUICK).notes == []


def test_a_constant_is_ranked_without_a_scale():
    result = core.compare(dated(np.full(40, 7.0)), models=QUICK)
    assert (result.ranked_by, result.recommended) == ("mae", "naive")
    assert result.leaderboard["mae"].max() < 1e-9
    assert "clearly worse" not in set(result.leaderboard["verdict"])


def test_the_user_can_rank_by_another_metric_where_it_is_defined():
    recipe = Recipe().set("comparing.rank_by", "mape")
    assert core.compare(walk(0), models=QUICK, recipe=recipe).leaderboard["mape"].is_monotonic_increasing
    negative = core.compare(walk(0) - 200, models=QUICK, recipe=recipe)
    assert "MAPE is undefined here, so MAE ranks instead." in negative.notes


def test_why_a_model_cannot_apply_is_known_before_it_runs():
    data, recipe = resolve(dated([1, 2, 3]))
    assert why_not(MODELS.parse("naive"), data, recipe) is None
    assert "has 3" in why_not(MODELS.parse("boosting"), data, recipe)


def test_the_command_prints_the_leaderboard_and_the_verdict(tmp_path, capsys):
    file = tmp_path / "sales.csv"
    dated(seasonal(), name="sales").rename_axis("month").to_csv(file)
    assert run(["compare", str(file), "--horizon", "6", "--models", "seasonal_naive"]) == 0
    printed = capsys.readouterr().out
    assert printed.split()[:2] == ["model", "mase"]
    assert "6 months ahead from 5 past dates" in printed
    assert run(["compare", str(file), "--models", "naive,nothing"]) == 2
    assert "no model named 'nothing'" in capsys.readouterr().err
