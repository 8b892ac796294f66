import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from core.charts.theme import POINTS, thinned


@given(st.integers(0, 1_000), st.sampled_from([0, 1e-5, 1]))
def test_a_thinned_trace_keeps_its_ends_and_a_lone_spike(seed, noise):
    random = np.random.default_rng(seed)
    values = np.sin(np.arange(50_000) / 5_000) + random.normal(0, noise, 50_000)
    values[spike := random.integers(50_000)] += 20
    kept = thinned(values)
    assert len(kept) <= POINTS and {0, spike, 49_999} <= set(kept)


def test_a_smooth_curve_needs_few_points_and_a_wide_gap_stays_a_gap():
    values = np.sin(np.arange(50_000) / 5_000)
    kept = thinned(values)
    assert len(kept) <= 300 and np.abs(np.interp(np.arange(50_000), kept, values[kept]) - values).max() < 0.002
    values[20_000:21_000] = np.nan
    assert np.isnan(values[thinned(values)]).any()
