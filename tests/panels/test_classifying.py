"""ROCKET, on series and on windows."""

import numpy as np
import pytest

import core
from core.panels.classifying import classify, folds
from core.panels.rocket import kernels, transform
from tests.panels.support import panel
from tests.support import dataset, dated


def test_the_transform_equals_plain_convolution():
    stretches, expected = np.random.default_rng(0).normal(size=(3, 40)), []
    for weights, biases, dilation, padding in kernels(40, 30):
        for taps, bias in zip(weights, biases, strict=True):
            spread = np.zeros((len(taps) - 1) * dilation + 1)
            spread[::dilation] = taps
            outputs = np.array([np.correlate(np.pad(row, padding), spread) for row in stretches]) + bias
            expected += [(outputs > 0).mean(axis=1), outputs.max(axis=1)]
    np.testing.assert_allclose(transform(stretches, 30), np.transpose(expected), atol=1e-4)


def test_gunpoint_is_labelled_with_an_accuracy_of_at_least_98_percent():
    datasets = pytest.importorskip("aeon.datasets")
    (train, taught), (test, truth) = (datasets.load_gunpoint(split=split) for split in ("train", "test"))
    series = {f"S{place}": row[0] for place, row in enumerate([*train, *test])}
    data = panel(series, target="Position", freq="D", Gesture=[f"class {c}" for c in taught] + [""] * len(test))
    predicted = classify(data, "Gesture").table["predicted"].dropna()
    assert (predicted == [f"class {c}" for c in truth]).mean() >= 0.98


def waves(kinds, length, seed=0):
    rng = np.random.default_rng(seed)
    periods = np.where(np.equal(kinds, "fast"), 4, 12)[:, None]
    phases = rng.uniform(0, 6, (len(kinds), 1))
    return np.sin(2 * np.pi * np.arange(length) / periods + phases) + rng.normal(0, 0.2, (len(kinds), length))


def test_series_with_no_label_get_one():
    kinds = ["fast", "slow"] * 10
    data = panel({f"S{n}": row for n, row in enumerate(waves(kinds, 48))}, Kind=kinds[:14] + [""] * 6)
    result = classify(data, kernels=200)
    assert list(result.table["predicted"].dropna()) == kinds[14:]
    assert result.confusion.to_numpy().tolist() == [[7, 0], [0, 7]]
    assert result.guessing == 0.5


def test_labels_with_no_meaning_are_not_learned():
    rng = np.random.default_rng(0)
    data = panel({f"S{n}": rng.normal(size=30) for n in range(60)}, Kind=["odd", "even"] * 30)
    assert classify(data, kernels=200).accuracy < 0.7


def test_windows_are_tested_only_after_all_that_taught():
    splits = [(list(train), list(test)) for train, test in folds(np.array(list("abababababab")), by_time=True)]
    assert [test for _, test in splits] == [[4, 5], [6, 7], [8, 9], [10], [11]]
    assert all(train == list(range(test[0])) for train, test in splits)


def test_windows_follow_the_days_and_the_unlabelled_ones_are_filled_in():
    kinds = np.random.default_rng(0).choice(["fast", "slow"], 40)
    labels = np.repeat([*kinds[:35], *[None] * 5], 24)
    result = classify(dataset(dated(waves(kinds, 24).ravel(), "h").iloc[5:], state=labels[5:]), kernels=200)
    assert (result.table["start"].dt.hour == 0).all()
    assert result.accuracy == 1
    assert list(result.table["predicted"].dropna()) == list(kinds[35:])


def test_the_level_counts_only_when_asked():
    high = np.random.default_rng(0).random(60) < 0.5
    values = np.repeat(high, 10) * 5 + np.random.default_rng(1).normal(size=600)
    data = dataset(dated(values, "D"), state=np.repeat(np.where(high, "high", "low"), 10))
    assert classify(data, width=10, kernels=200, shape_only=False).accuracy > 0.95
    assert classify(data, width=10, kernels=200).accuracy < 0.75


def test_a_column_that_cannot_label_is_refused():
    with pytest.raises(core.LagwiseError, match="'heat' cannot label"):
        classify(dataset(dated(np.arange(99)), heat=np.linspace(0, 1, 99)), "heat")
