"""What every estimated model shares: bands that allow for its faults, and one-off spikes kept out of its seasons."""

import numpy as np
import pytest

from core.models.classical.calibration import DOUBT, widening
from core.models.prediction import bands
from core.models.spikes import without_spikes
from tests.support import seasonal

from .helpers import fit, history, noise

ESTIMATED = ["ets", "arima", "theta", "prophet", "linear", "boosting"]


def held(name, series, horizon=6):
    inside = []
    for values in series:
        band = bands(fit(name, history(values[:-horizon], horizon)).quantiles, [80])
        inside.append((band["lo_80"] < values[-horizon:]) & (values[-horizon:] < band["hi_80"]))
    return np.mean(inside)


@pytest.mark.parametrize("name", ["arima", "theta"])
def test_bands_keep_up_with_errors_that_grow_with_the_level(name):
    growing = [np.linspace(10, 200, 66) * (1 + 0.08 * noise(66, seed)) for seed in range(40)]
    assert held(name, growing) == pytest.approx(0.8, abs=0.08)


def test_prophets_bands_allow_for_a_level_that_wanders():
    assert held("prophet", [100 + noise(46, seed).cumsum() for seed in range(30)]) > 0.65


def test_steady_errors_widen_only_by_the_share_of_the_history_that_lies_ahead():
    curve = np.linspace(50, 150, 110)
    values = curve[:100] + np.resize([1, -1], 100)
    factor = widening(values, np.ones(100, bool), curve, 1, DOUBT, relative=False)
    np.testing.assert_allclose(factor**2, 1 + DOUBT * np.arange(1, 11) / 100)


@pytest.mark.parametrize(("places", "times"), [([65], 6), ([40], 6), ([63, 64, 65], 0.3)])
@pytest.mark.parametrize("name", ESTIMATED)
def test_a_spike_or_a_brief_shock_does_not_come_back_as_a_season(name, places, times):
    values = seasonal(72)
    values[places] *= times
    prediction = fit(name, history(values, periods=None))
    assert np.abs(prediction.point - seasonal(84, noise=0)[72:]).max() < 3
    assert prediction.notes[0].startswith(f"{len(places)} wild value")


@pytest.mark.parametrize(
    ("places", "known"),
    [([100, 465], False), ([100], True), ([30, 200, 420], False), (range(497, 500), False)],
    ids=["an anniversary", "a promotion", "a habit", "a new level"],
)
def test_a_wild_value_with_an_explanation_is_kept(places, known):
    marked = np.isin(np.arange(512), places)
    past = history(100 + noise(500) + 200 * marked[:500], freq="D", known={"promotion": marked} if known else None)
    assert without_spikes(past) == (past, ())


@pytest.mark.parametrize("name", ["theta", "linear"])
def test_a_spring_lost_to_a_shock_is_not_lost_again(name):
    steps = np.arange(1_440)
    usual = 100 + 10 * np.sin(2 * np.pi * steps / 365.25) + 8 * (steps % 7 > 4)
    values = (usual + 3 * noise(1_440)) * np.where((steps >= 1_020) & (steps < 1_095), 0.3, 1)
    assert np.abs(fit(name, history(values[:-56], 56, "D", None)).point - usual[-56:]).mean() < 2
