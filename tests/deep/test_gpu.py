"""Where torch sees a GPU, the models run on it, and say what they say on the CPU."""

import numpy as np
import pytest

from core.evaluation.backtest import backtest_work
from core.evaluation.plan import Fold, Plan
from core.inputs import resolve
from core.models.contract import Request
from core.models.deep import chronos
from core.models.registry import MODELS
from core.running.pool import Pool
from tests.models.helpers import backtest, history, noise
from tests.support import dated, seasonal

from .helpers import TINY_BOLT, needs_extra, with_weights

torch = pytest.importorskip("torch")
pytestmark = [needs_extra, pytest.mark.skipif(not torch.cuda.is_available(), reason="torch sees no GPU")]
NETWORKS = [MODELS[name](training_steps=100, pooled=True) for name in ("lstm", "tcn", "autoformer", "nhits")]
PRETRAINED = [TINY_BOLT, MODELS.parse("chronos2"), MODELS["chronos2"](pooled=True), MODELS.parse("auto-max")]
PROMOTION = (noise(312, 1) > 0.5).astype(float)
PANEL = [
    history(seasonal(300, seed=seed) + 12 * PROMOTION[:300], periods=(12,), known={"promotion": PROMOTION})
    for seed in range(3)
]


def points(model):
    """The forecasts, and whether the GPU worked on them."""
    chronos._pipeline.cache_clear()
    torch.cuda.reset_accumulated_memory_stats()
    made = with_weights(model).predict(PANEL, Request())
    return np.array([each.point for each in made]), torch.cuda.memory_stats().get("allocation.all.allocated", 0) > 0


@pytest.fixture(autouse=True)
def started():
    torch.cuda.init()
    yield
    chronos._pipeline.cache_clear()


@pytest.mark.parametrize("model", NETWORKS + PRETRAINED, ids=lambda model: model.name)
def test_it_runs_there_and_agrees_with_the_cpu(model, monkeypatch):
    there, used = points(model)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda check_available=False: None)
    here, used_again = points(model)
    assert used and not used_again
    # Training draws its dropout on the device, and so takes another path.
    assert np.abs(there - here).mean() < (0.15 if model in NETWORKS else 1e-3) * here.std()


@pytest.mark.parametrize("model", NETWORKS, ids=lambda model: model.name)
def test_a_seed_repeats_the_numbers_there(model):
    assert np.array_equal(points(model)[0], points(model)[0])


def test_workers_share_it_with_each_other_and_with_their_parent():
    series, models = dated(seasonal(200)), [with_weights(TINY_BOLT), MODELS["nhits"](training_steps=20)]
    own = [backtest(model, series, 6, [0]).forecasts["forecast"] for model in models]
    backtest("naive", series)  # Empties the cache.
    data, recipe = resolve(series, None)
    with Pool(2) as pool:
        jobs = [pool.start(backtest_work(data, Plan.of(recipe, model, [Fold(back=0)], 6))) for model in models]
        for job, expected in zip(jobs, own, strict=True):
            np.testing.assert_allclose(job.result().forecasts["forecast"], expected, rtol=1e-4)
