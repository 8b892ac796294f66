"""Known-ahead columns and holidays, as a regression needs them and as a reader wants them back."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ...arrays import Floats
from ..history import History


@dataclass(frozen=True)
class Regressors:
    """Those that vary within the span that is fitted."""

    names: list[str]
    groups: list[str]
    """The part that each belongs to: the holidays make one, and so do the labels of one column."""
    raw: Floats
    """Over the fitted span and the horizon."""
    length: int

    @classmethod
    def of(cls, history: History, length: int, used: bool = True) -> Self:
        """For the last `length` values of a history; none unless `used`."""
        if not used:
            return cls([], [], np.empty((length + history.horizon, 0)), length)
        table = history.regressors.iloc[len(history.values) - length :]
        table = table.loc[:, np.ptp(table.to_numpy()[:length], axis=0) > 0]
        known = [] if history.known is None else list(history.known.columns)
        groups = [
            name if name in known else next((own for own in known if name.startswith(f"{own}: ")), "Holidays")
            for name in table.columns
        ]
        return cls(list(table.columns), groups, table.to_numpy(float), length)

    @cached_property
    def sizes(self) -> Floats:
        return np.asarray(self.raw[: self.length].std(axis=0))

    @cached_property
    def standardised(self) -> Floats:
        """Scaled, and counted from zero if a switch such as a holiday, or else from the mean."""
        past = self.raw[: self.length]
        return np.asarray((self.raw - np.where(np.isin(past, (0, 1)).all(axis=0), 0, past.mean(axis=0))) / self.sizes)

    def parts(self, slopes: Floats) -> dict[str, Floats]:
        """Each group's effect, from slopes on `standardised`: one for each column, or a row of them for each time."""
        parts: dict[str, Floats] = {}
        for group, effect in zip(self.groups, (self.standardised * slopes).T, strict=True):
            parts[group] = parts.get(group, 0.0) + effect
        return parts

    def coefficients(self, slopes: Floats) -> dict[str, float]:
        """Slopes on `standardised`, as effects of one unit of each column."""
        return dict(zip(self.names, slopes / self.sizes, strict=True))
