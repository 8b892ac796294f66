"""Clustering, and the cluster as a feature."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import core
from core.panels.clusters import cluster, cluster_feature
from core.panels.distances import SAMPLE, dtw, euclidean, grouped
from tests.panels.support import panel

STEPS = np.arange(96)


def three_kinds(seed=0):
    rng = np.random.default_rng(seed)
    shapes = (np.sin(STEPS * np.pi / 6), STEPS / 25, np.cos(STEPS * np.pi / 24))
    noisy = (rng.uniform(1, 99) * (9 + shapes[place % 3] + rng.normal(0, 0.05, 96)) for place in range(18))
    return {f"S{place}": values for place, values in enumerate(noisy)}


@given(seed=st.integers(0, 1_000), length=st.integers(2, 40))
@settings(max_examples=15)
def test_dtw_equals_the_plain_recursion(seed, length):
    rows = np.random.default_rng(seed).normal(size=(3, length))
    costs, reach = np.full((length + 1, length + 1), np.inf), max(1, length // 10)
    costs[0, 0] = 0
    for i, j in np.ndindex(length, length):
        if abs(i - j) <= reach:
            costs[i + 1, j + 1] = (rows[0, i] - rows[2, j]) ** 2 + min(costs[i, j], costs[i, j + 1], costs[i + 1, j])
    assert dtw(rows, rows)[2, 0] == dtw(rows[:1], rows[2:])[0, 0] == pytest.approx(np.sqrt(costs[-1, -1]))


@pytest.mark.parametrize("by", ["features", "correlation", "dtw"])
def test_planted_clusters_and_their_count_are_found_whatever_the_sizes(by):
    found = cluster(panel(three_kinds()), by)
    assert found.suggested == 3
    assert adjusted_rand_score(found.labels, np.arange(18) % 3) == 1


def test_dtw_groups_shapes_that_come_early_or_late():
    bumps = {f"S{n}": 9 + (-1) ** n * np.exp(-((STEPS - 44 - n // 2 * 2) ** 2) / 2) for n in range(10)}
    assert adjusted_rand_score(cluster(panel(bumps), "dtw", 2).labels, np.arange(10) % 2) == 1


def test_series_beyond_the_sample_join_the_nearest_cluster():
    truth = np.arange(3 * SAMPLE) % 4
    rows = 9 * np.eye(4)[truth] + np.random.default_rng(0).normal(size=(len(truth), 4))
    assert adjusted_rand_score(grouped(rows, euclidean).labels, truth) == 1


def test_series_that_are_all_alike_form_one_cluster():
    assert "all alike" in cluster(panel({name: np.full(5, 3.0) for name in "ABCD"}), "correlation").sentence


@pytest.mark.parametrize("origin", [20, 31, 60])
def test_finding_the_clusters_and_using_them_reads_nothing_after_the_origin_in_any_series(origin):
    def table(series):
        data = panel(series)
        recipe = core.Recipe.parse({"features": {"features": [cluster_feature(data, 3)]}})
        rows = core.build_features(data, 1, core.Recipe.parse(recipe.model_dump_json()))
        return rows[rows["time"] <= data.series().index[origin + 1]].filter(like="cluster")

    rng = np.random.default_rng(1)
    changed = {name: np.where(origin < STEPS, rng.normal(size=96), one) for name, one in three_kinds().items()}
    usual = table(three_kinds())
    pd.testing.assert_frame_equal(usual, table(changed))
    latest = usual.iloc[origin + 1 :: origin + 2].to_numpy()
    if origin < 31:
        assert np.isnan(latest).all()
    else:
        assert adjusted_rand_score(latest.argmax(axis=1), np.arange(18) % 3) == 1
