"""Groups of series that are alike."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..dataset import Data, Dataset
from ..errors import LagwiseError
from ..features.kinds.cluster import CLUSTER_TRAITS, Cluster
from ..features.stack import shortest_period
from ..features.traits import SHORTEST, series_traits, traits_of
from ..inputs import resolve
from ..recipe import Recipe
from ..running.executor import InProcess
from ..running.tasks import Tables, Task, Work
from ..wording import counted, listed, number
from .distances import dtw, euclidean, grouped
from .grid import coarser, panel_times, recent, standardised
from .overview import TRAITS, scaled_traits
from .settings import Clustering, Likeness

LIKENESSES: dict[Likeness, str] = {"features": "Features", "correlation": "Correlation", "dtw": "DTW"}
COMPARED_STEPS = 1_000
WARPED_POINTS = 100
LONGEST_WINDOW = 500


@dataclass(frozen=True)
class Clusters:
    labels: pd.Series
    """Each series' cluster, from 1 for the largest."""
    summary: pd.DataFrame
    """By cluster: `series` (a count), its most `typical` one, and what it is `marked_by`."""
    silhouettes: dict[int, float]
    suggested: int

    @property
    def sentence(self) -> str:
        count = len(self.summary)
        if count == 1:
            return "By this measure the series are all alike, so they form one cluster."
        quality = self.silhouettes[count]
        how = "well apart" if quality > 0.5 else "only loosely apart" if quality > 0.25 else "hardly apart"
        hint = "" if count == self.suggested else f" The suggested count is {self.suggested}."
        return (
            f"The series fall into {count} clusters, of {listed((f'{n:,}' for n in self.summary['series']), most=12)}. "
            f"They are {how}, with a silhouette of {number(quality, 2)}.{hint}"
        )


def cluster(
    data: Data, by: Likeness | None = None, count: int | None = None, *, recipe: Recipe | None = None
) -> Clusters:
    """Cluster the series by their `"features"`, by `"correlation"` or by `"dtw"`."""
    data, recipe = resolve(data, recipe)
    given = {name: value for name, value in (("by", by), ("count", count)) if value is not None}
    return InProcess().run(clusters_work(data, recipe.many.clustering.replace(**given)))


def clusters_work(data: Dataset, choice: Clustering) -> Work[Clusters]:
    if len(data.rows) < 3:
        raise LagwiseError(f"Clustering needs 3 series and there are {len(data.rows)}. Open a file with more.")
    return Task(find_clusters, data, choice).alone().then(lambda result: Clusters(**result))


def find_clusters(data: Dataset, settings: str) -> Tables:
    choice, names = Clustering.parse(settings), pd.Index(data.names, name="series")
    rows = traits = scaled_traits(series_traits(data, names=list(TRAITS)))
    if choice.by != "features":
        # Between standardised rows, the squared distance is in proportion to 1 minus the correlation.
        rows = standardised(recent(data, COMPARED_STEPS))
    warped = choice.by == "dtw"
    found = grouped(coarser(rows, WARPED_POINTS) if warped else rows, dtw if warped else euclidean, choice.count)
    summary = {
        "series": np.bincount(found.labels),
        "typical": names[found.medoids],
        "marked_by": [_marks(traits[found.labels == label].mean(axis=0)) for label in range(len(found.medoids))],
    }
    return {
        "labels": pd.Series(found.labels + 1, names, name="cluster"),
        "summary": pd.DataFrame(summary, pd.RangeIndex(1, len(found.medoids) + 1, name="cluster")),
        "silhouettes": found.silhouettes,
        "suggested": found.suggested,
    }


def _marks(traits: Floats) -> str:
    """The traits in which a cluster is furthest from the average series."""
    words = list(TRAITS.values())
    far = [at for at in np.argsort(-np.abs(traits))[:3] if abs(traits[at]) > 0.4]
    return ", ".join(f"{'more' if traits[at] > 0 else 'less'} {words[at]}" for at in far).capitalize() or "Average"


def cluster_feature(data: Dataset, count: int | None = None) -> Cluster:
    """A feature whose clusters are found in the first third of the history, and that is empty before that date."""
    seen = max(SHORTEST, data.length // 3)
    width, period = min(seen, LONGEST_WINDOW), round(shortest_period(data.timeline, data.length))
    windows = pd.DataFrame(recent(data, width, max(0, data.length - seen))).ffill(axis=1).to_numpy()
    traits = traits_of(windows, period, CLUSTER_TRAITS)
    traits = traits[np.isfinite(traits).all(axis=1)]
    if len(traits) < 3 or seen >= data.length:
        raise LagwiseError(
            f"The feature needs 3 series that vary all through the first {counted(seen, 'step')}, and later steps to "
            "use it on. Add history, or set a later start on the Prepare page."
        )
    found = grouped(traits, euclidean, count)
    centres = np.array([traits[found.labels == label].mean(axis=0) for label in range(len(found.medoids))])
    return Cluster(
        width=width,
        centres=centres.round(4).tolist(),
        spread=max(0.02, round(float(np.linalg.norm(traits - centres[found.labels], axis=1).mean()), 4)),
        known_from=data.timeline.clock(panel_times(data))[seen - 1].to_pydatetime(),
    )
