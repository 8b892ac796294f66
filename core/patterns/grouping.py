"""Grouping the rows of a table."""

import numpy as np

from ..arrays import Floats, Ints

MOST_ROWS = 1_000


def grouped(points: Floats, counts: range) -> Ints:
    """Each point's group, the largest first, in whichever of `counts` has the best Caliński–Harabasz ratio.

    Ward's tree on an even sample gives the first centres, so the k-means that follows needs no random start.
    """
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.cluster.vq import vq

    sample = points[np.linspace(0, len(points) - 1, min(len(points), MOST_ROWS)).astype(int)]
    if len(sample) < 3:
        return np.arange(len(points))
    tree, total = linkage(sample, "ward"), ((points - points.mean(0)) ** 2).sum()
    candidates = []
    for count in counts:
        centres = group_means(sample, fcluster(tree, count, "maxclust") - 1)
        for _ in range(8):
            groups = np.unique(vq(points, centres)[0], return_inverse=True)[1]
            centres = group_means(points, groups)
        within = ((points - centres[groups]) ** 2).sum() + 1e-12 * total + 1e-300
        candidates.append(((total - within) / within * (len(points) - len(centres)) / max(1, len(centres) - 1), groups))
    groups = max(candidates, key=lambda candidate: candidate[0])[1]
    return np.asarray(np.argsort(np.argsort(-np.bincount(groups), kind="stable"))[groups], np.int64)


def group_means(points: Floats, groups: Ints) -> Floats:
    return np.array([points[groups == group].mean(0) for group in range(groups.max() + 1)])
