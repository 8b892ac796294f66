import itertools
from typing import ClassVar

import numpy as np
import pytest
from pydantic import Field

import core
from core.evaluation.settings import Validation
from core.models.combined import tuned
from core.models.combined.blend import Blend
from core.models.combined.space import search_space
from core.models.combined.tuned import Tuned
from core.models.registry import MODELS
from core.recipe import Recipe
from tests.support import dataset, dated, seasonal

from .builders import Level, Picky, run_of

SERIES = dated(seasonal(72))


class Dial(Level):
    """Forecasts one number between 0 and 1, and notes the end of all that it is shown."""

    name = "dial"
    seen: ClassVar[list] = []

    at: float = Field(default=0.1, ge=0, le=1)

    def fit(self, history, request):
        self.seen.append((history.times[-1], history.future[-1]))
        return super().fit(history, request)


def numbers(model, data=SERIES):
    return core.forecast(data, 6, model).drop(columns=["series", "time"]).to_numpy()


def test_a_blend_is_the_weighted_mean_or_the_median_of_its_members():
    members = ("naive", "seasonal_naive", "theta")
    each = [numbers(name) for name in members]
    np.testing.assert_allclose(numbers(Blend(members=members)), np.mean(each, axis=0))
    np.testing.assert_allclose(numbers(Blend(members=members, weights=(1, 2, 5))), np.average(each, 0, (1, 2, 5)))
    np.testing.assert_allclose(numbers(Blend(members=members, method="median")), np.median(each, axis=0))


def test_known_columns_reach_a_member_that_reads_them():
    promotion = np.random.default_rng(0).integers(0, 2, 72).astype(float)
    data = dataset(SERIES + 30 * promotion, {"promotion": "known"}, promotion=promotion)
    alone, blended = (run_of(data, model, horizon=6) for model in (MODELS.parse("linear"), Blend(members=("linear",))))
    np.testing.assert_allclose(blended.forecasts["forecast"], alone.forecasts["forecast"])
    assert (blended.forecasts["actual"] - blended.forecasts["forecast"]).abs().mean() < 7


def test_a_blend_fails_with_its_members_reason(register):
    register(Picky)
    with pytest.raises(core.LagwiseError, match=r"member picky.* failed. ValueError: too hard"):
        numbers(Blend(members=("naive", Picky(series=("y",)))))


def test_combined_models_survive_json():
    model = Blend(members=({"kind": "arima", "p": 1}, Tuned(model="ses", trials=3)), weights=(1, 3))
    recipe = Recipe().set("comparing.models", (model,))
    assert Recipe.parse(recipe.model_dump_json()) == recipe


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kind": "blend", "weights": [1]}, "one weight for each member"),
        ({"kind": "blend", "members": []}, "members"),
        ({"kind": "tuned", "model": "ses", "settings": ["depth"]}, "no setting 'depth'"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(core.LagwiseError, match=message):
        MODELS.parse(settings)


def test_tuning_finds_the_right_setting_and_repeats(register):
    register(Dial)
    series = dated(np.random.default_rng(0).normal(0.8, 0.01, 60))
    first, second = (numbers(Tuned(model=Dial(), trials=40, seconds=seconds), series) for seconds in (100, 101))
    assert first[0, 0] == pytest.approx(0.8, abs=0.06)
    np.testing.assert_array_equal(first, second)


def test_tuning_scores_only_inside_the_folds_training_span(register):
    register(Dial)
    Dial.seen.clear()
    run_of(SERIES, Tuned(model=Dial(), trials=3), Recipe(validation=Validation(folds=1)), 6)
    *inner, final = Dial.seen
    assert len(inner) == 3 * tuned.INNER_FOLDS
    assert final[0] == SERIES.index[-7] == max(scored for _, scored in inner)


def test_tuning_stops_when_the_budget_is_spent(register, monkeypatch):
    register(Dial)
    Dial.seen.clear()
    clock = type("Clock", (), {"monotonic": itertools.count().__next__})
    monkeypatch.setattr(tuned, "time", clock)
    run = run_of(SERIES, Tuned(model=Dial(), trials=200, seconds=7), Recipe(validation=Validation(folds=1)), 6)
    assert len(Dial.seen) == 7 + 1
    assert "ran out" in " ".join(run.fits["notes"].iloc[0])


def test_a_model_without_settings_cannot_be_tuned():
    with pytest.raises(core.LagwiseError, match="no setting left to tune"):
        numbers(Tuned(model="naive"))


@pytest.mark.parametrize("kind", list(MODELS), ids=lambda kind: kind.name)
def test_each_tunable_setting_draws_values_that_the_model_takes(kind):
    model, random = kind(), np.random.default_rng(0)
    for name, draw in search_space(model).items():
        taken = set()
        for _ in range(30):
            try:
                taken.add(model.replace(**{name: draw(model.get(name), random)}))
            except core.LagwiseError:
                continue
        assert taken, name
