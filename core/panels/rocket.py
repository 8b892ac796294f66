"""ROCKET: random convolutional kernels, then a ridge classifier (Dempster, Petitjean and Webb, 2020)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats

Features = NDArray[np.float32]
_CELLS = 500_000
"""Outputs worked out at once: few enough to stay in the processor's cache."""


def kernels(length: int, count: int) -> Iterator[tuple[Features, Features, int, int]]:
    """Seeded kernels for stretches of `length`, as weights, biases, dilation and padding for each group alike."""
    rng = np.random.default_rng(0)
    sizes = rng.choice([7, 9, 11], count)
    dilations = (2 ** rng.uniform(0, np.log2(np.maximum((length - 1) / (sizes - 1), 1)))).astype(int)
    reach = (sizes - 1) * dilations
    paddings = np.where((rng.random(count) < 0.5) | (reach >= length), reach // 2, 0)
    shapes, counts = np.unique(np.column_stack([sizes, dilations, paddings]), axis=0, return_counts=True)
    for (size, dilation, padding), alike in zip(shapes.tolist(), counts, strict=True):
        weights = rng.standard_normal((alike, size), np.float32)
        biases = rng.uniform(-1, 1, alike).astype(np.float32)
        yield weights - weights.mean(axis=1, keepdims=True), biases, dilation, padding


def transform(stretches: Floats, count: int) -> Features:
    """Stretches × kernels × 2, flattened: each kernel's share of positive outputs, and its largest output."""
    features, done = np.empty((len(stretches), count, 2), np.float32), 0
    values = stretches.astype(np.float32)
    for weights, biases, dilation, padding in kernels(values.shape[1], count):
        padded, own = np.pad(values, ((0, 0), (padding, padding))), slice(done, done + len(weights))
        windows = np.lib.stride_tricks.sliding_window_view(padded, (weights.shape[1] - 1) * dilation + 1, axis=1)
        batch = max(1, _CELLS // (windows.shape[1] * len(weights)))
        for start in range(0, len(values), batch):
            rows = slice(start, start + batch)
            # Positions go first, so that pooling over them runs along whole rows of memory.
            taps = np.ascontiguousarray(windows[rows, :, ::dilation].transpose(1, 0, 2))
            outputs = (taps.reshape(-1, taps.shape[2]) @ weights.T).reshape(len(taps), -1, len(weights))
            features[rows, own, 0] = (outputs > -biases).sum(axis=0, dtype=np.int32) / len(taps)
            features[rows, own, 1] = outputs.max(axis=0) + biases
        done += len(weights)
    return features.reshape(len(values), -1)


def classifier(features: Features, labels: Any) -> Any:
    """Fitted on scaled features, with the penalty chosen by leaving one out."""
    from sklearn.dummy import DummyClassifier
    from sklearn.linear_model import RidgeClassifierCV
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    if len(set(labels)) < 2:
        return DummyClassifier().fit(features, labels)
    return make_pipeline(StandardScaler(), RidgeClassifierCV(np.logspace(-1, 5, 13))).fit(
        features.astype(float), labels
    )
