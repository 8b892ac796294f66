"""`find_patterns`."""

from dataclasses import dataclass
from functools import cached_property

from ..dataset import Data, Dataset
from ..diagnostics.subject import Subject, subject_of
from ..inputs import resolve, shown_name
from ..recipe import Recipe
from ..running.executor import InProcess
from .anomalies import Anomalies, forecast_work, remainder_anomalies
from .regimes import Chances, Regimes, chances_of, regimes_of
from .repeats import Intervals, Repeats, intervals_of, repeats_of
from .symbols import Symbols, symbols_of
from .topology import Topology, topology_work


@dataclass(frozen=True)
class Found:
    """The patterns of one series. Each is computed when first read, and has a `table`."""

    panel: Dataset
    name: str
    recipe: Recipe

    @cached_property
    def subject(self) -> Subject:
        return subject_of(self.panel.select(self.name), self.recipe)

    @property
    def changes(self) -> Regimes:
        return regimes_of(self.subject, self.recipe.patterns.changes)

    @property
    def chances(self) -> Chances:
        return chances_of(self.subject, self.recipe.patterns.changes)

    @cached_property
    def anomalies(self) -> Anomalies:
        if self.recipe.patterns.anomalies.from_forecasts:
            return InProcess().run(forecast_work(self.panel.select(self.name), self.recipe))
        return remainder_anomalies(self.subject, self.recipe.patterns.anomalies.sensitivity)

    @property
    def repeats(self) -> Repeats:
        return repeats_of(self.subject, self.recipe.patterns.repeats.replace(groups=None))

    @property
    def intervals(self) -> Intervals:
        return intervals_of(self.subject, self.recipe.patterns.repeats)

    @property
    def symbols(self) -> Symbols:
        return symbols_of(self.subject, self.recipe.patterns.symbols)

    @cached_property
    def topology(self) -> Topology:
        return InProcess().run(topology_work(self.panel, self.name, self.recipe.patterns.topology))


def find_patterns(data: Data, series: str | None = None, recipe: Recipe | None = None) -> Found:
    """Changes, anomalies, repeats, symbols and topology. Of a panel: the `series` named, shown or first."""
    panel, recipe = resolve(data, recipe)
    return Found(panel, series or shown_name(panel, recipe), recipe)
