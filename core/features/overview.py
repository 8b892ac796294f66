"""One series' table at a glance: its columns, its latest rows and a sample of the rest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..dataset import Dataset
from ..evaluation.cutting import cutters
from ..evaluation.plan import Fold, Plan
from ..models.regression.design import recent_level
from ..models.spikes import without_spikes
from ..preparation.settings import Preparation
from ..running.cache import cached
from .contract import Family, Feature, Style
from .events import Events
from .settings import FeatureSet
from .stack import Reach, Rows, Stack
from .suggest import main_period
from .table import columns_of, features_of, periods_of, tabulate

LATEST_ROWS = 500
SAMPLED_ROWS = 3_000


@dataclass(frozen=True)
class Entry:
    """What is known of a column without its values."""

    family: Family
    group: str
    source: str | None
    reads: tuple[Reach, ...]
    is_level: bool


@dataclass(frozen=True)
class Overview:
    features: tuple[Feature, ...]
    """The user's or the suggested ones, including those of families that are switched off."""
    suggested: bool
    entries: dict[str, Entry]
    step: int
    """The horizon plus the gap."""
    period: int
    latest: pd.DataFrame
    """`time`, `target` and the features, for the last rows."""
    sample: pd.DataFrame
    """The same for rows from all over the history, in order of time."""
    level: Floats
    """For each row of `sample`, the recent level at its origin, which models measure from."""

    @cached_property
    def correlations(self) -> pd.Series:
        """Each varying feature's rank correlation with the target, strongest first."""
        ranks = self.sample.drop(columns="time").dropna(subset="target").rank()
        ranks = ranks.loc[:, ranks.std() > 0]
        if "target" not in ranks:
            return pd.Series(dtype=float)
        with np.errstate(all="ignore"):
            found = ranks.loc[:, ranks.count() >= 5].drop(columns="target", errors="ignore").corrwith(ranks["target"])
        return found.dropna().sort_values(key=abs, ascending=False)


@cached
def periods_in_use(data: Dataset, preparation: Preparation, given: tuple[float, ...] | None) -> tuple[float, ...]:
    """The seasonal periods that a model on the features goes by, in its final forecast of one arranged series."""
    plan = Plan.parse({"model": "naive", "folds": [Fold()], "horizon": 1, "preparation": preparation, "periods": given})
    cut = cutters(data, plan)[0].cut(Fold(), plan)
    return periods_of([without_spikes(cut.history)[0]]) if cut else ()


@cached
def overview(
    data: Dataset, horizon: int, chosen: FeatureSet, events: Events, periods: tuple[float, ...] | None, style: Style
) -> Overview:
    """Of one arranged series. Only the rows shown are tabulated, so a long series costs little more than a short."""
    stack, length = Stack.of_data(data, events, periods), len(data.frame)
    described = columns_of(chosen, stack, horizon, style)
    # At random, since evenly spaced rows could all fall on one hour or weekday.
    sampled: Ints = np.sort(np.random.default_rng(0).choice(length, min(length, SAMPLED_ROWS), replace=False))
    at = np.concatenate([sampled, np.arange(max(0, length - LATEST_ROWS), length)])
    rows, period = Rows(stack, horizon + chosen.gap, at), main_period(stack)
    table = pd.DataFrame(tabulate([one for _, one in described], rows), columns=[one.name for _, one in described])
    table.insert(0, "target", data.frame["value"].to_numpy()[at])
    table.insert(0, "time", data.frame["time"].array[at])
    return Overview(
        features_of(chosen, stack, horizon),
        chosen.features is None,
        {one.name: Entry(family, one.group, one.source, one.reads, one.units == "level") for family, one in described},
        horizon + chosen.gap,
        period,
        table.iloc[len(sampled) :],
        table.iloc[: len(sampled)],
        recent_level(period, rows)[: len(sampled)],
    )
