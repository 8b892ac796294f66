"""How unlike two series are, and groups of like ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from .settings import MOST_CLUSTERS

Distance = Callable[[Floats, Floats], Floats]
"""The distance from each row of one matrix to each row of another."""
SAMPLE = 300
"""The clusters are found among at most this many series, and the others join the nearest."""
MOST_SUGGESTED = 8
WARP = 0.1
_PAIRS = 2_000


def euclidean(first: Floats, second: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(first, second))


def dtw(first: Floats, second: Floats) -> Floats:
    """Dynamic time warping, with no match further apart than a tenth of the length (Sakoe and Chiba, 1978)."""
    mirrored, shape = first is second, (len(first), len(second))
    left, right = np.triu_indices(len(first), 1) if mirrored else np.indices(shape).reshape(2, -1)
    result = np.zeros(shape)
    for start in range(0, len(left), _PAIRS):
        pairs = left[start : start + _PAIRS], right[start : start + _PAIRS]
        result[pairs] = _warped(first[pairs[0]].T.copy(), second[pairs[1]].T.copy())
    return result + result.T if mirrored else result


def _warped(first: Floats, second: Floats) -> Floats:
    """For steps × pairs. The loops run over the cells of the band, and each cell is worked out for all pairs."""
    length, pairs = first.shape
    reach = max(1, int(WARP * length))
    above = np.full((length + 1, pairs), np.inf)
    above[0] = 0
    for step in range(length):
        low, high = max(0, step - reach), min(length, step + reach + 1)
        costs = (first[step] - second[low:high]) ** 2
        row = np.minimum(above[low:high], above[low + 1 : high + 1])
        row[0] += costs[0]
        for cell in range(1, high - low):
            row[cell] = np.minimum(row[cell], row[cell - 1]) + costs[cell]
        above[low], above[low + 1 : high + 1] = np.inf, row
    return np.asarray(np.sqrt(above[length]))


@dataclass(frozen=True)
class Grouping:
    labels: Ints
    """From 0, for the largest cluster."""
    medoids: Ints
    """The most central row of each cluster."""
    silhouettes: dict[int, float]
    """For each count that was tried."""
    suggested: int


def grouped(rows: Floats, distance: Distance, count: int | None = None) -> Grouping:
    """k-medoids, started from Ward's tree. The suggested count has the best mean silhouette (Rousseeuw, 1987)."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    sample = np.sort(np.random.default_rng(0).permutation(len(rows))[:SAMPLE])
    chosen = rows[sample]
    between = distance(chosen, chosen)
    between[between < 1e-6] = 0
    tree = linkage(squareform(between, checks=False), "ward")
    counts = range(2, max(2, min(MOST_CLUSTERS, len(sample) - 1)) + 1)
    found = {each: _medoids(between, fcluster(tree, each, "maxclust")) for each in counts}
    silhouettes = {each: _silhouette(between, between[:, medoids].argmin(axis=1)) for each, medoids in found.items()}
    suggested = max(counts[: MOST_SUGGESTED - 1], key=lambda each: round(silhouettes[each], 9))
    medoids = sample[found[min(count or suggested, counts[-1])]]
    labels = distance(rows, rows[medoids]).argmin(axis=1)
    order = np.argsort(-np.bincount(labels, minlength=len(medoids)), kind="stable")
    return Grouping(np.argsort(order)[labels], medoids[order], silhouettes, suggested)


def _medoids(between: Floats, labels: Ints) -> Ints:
    for _ in range(20):
        groups = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        medoids = np.array([group[between[np.ix_(group, group)].sum(axis=1).argmin()] for group in groups])
        before, labels = labels, between[:, medoids].argmin(axis=1)
        if np.array_equal(before, labels):
            break
    return np.asarray(medoids[np.unique(labels)])


def _silhouette(between: Floats, labels: Ints) -> float:
    from sklearn.metrics import silhouette_score

    return float(silhouette_score(between, labels, metric="precomputed")) if 0 < labels.max() < len(labels) - 1 else 0
