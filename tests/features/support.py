"""Builders for the tests of features."""

import numpy as np

import core
from core.features.settings import FeatureSet
from core.recipe import Recipe
from tests.support import dataset, dated


def table_of(data, *features, horizon=1, style="trees", gap=0, **recipe):
    """The columns of some features, without `series, time, target`."""
    chosen = Recipe(features=FeatureSet(features=features, gap=gap), **recipe)
    return core.build_features(data, horizon, chosen, style).iloc[:, 3:]


def walk(length, seed=0):
    return 50 + np.random.default_rng(seed).normal(size=length).cumsum()


def two_series(first=90, second=40):
    """Two daily series that end together."""
    days = dated(walk(first), "D", "2021-03-01")
    return dataset({"a": days, "b": days.iloc[-second:] * 0 + walk(second, 1)})
