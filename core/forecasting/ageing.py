"""How a forecast ages: its error against the time since the model was fitted."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..dataset import Dataset
from ..errors import LagwiseError
from ..evaluation.backtest import backtest_work
from ..evaluation.plan import Fold, Plan
from ..evaluation.run import Run
from ..inputs import horizon_of
from ..recipe import Recipe
from ..running.tasks import Work
from ..timeline import Timeline
from ..wording import number, percent
from .forecast import chosen_model, needed_for

AGES = 6
BLOCKS = 8
TOLERANCE = 0.1
"""A fit is due for retraining once its typical miss is this much above a fresh one's."""


@dataclass(frozen=True)
class Ageing:
    """The same dates, forecast by fits of different ages."""

    table: pd.DataFrame
    """`age` (the most steps since the fit), `miss` (mean absolute error) and `extra` (its share above the first)."""
    timeline: Timeline
    tested: int
    """The number of values behind each row."""

    @property
    def retrain_every(self) -> int | None:
        """The steps that a fit lasts, or None if it outlasts the test. One bad age among good ones is noise."""
        lasting = np.minimum.accumulate(self.table["extra"].to_numpy()[::-1])[::-1]
        stale = np.flatnonzero(lasting > TOLERANCE)
        return int(self.table["age"].iloc[stale[0] - 1]) if len(stale) else None

    @property
    def sentence(self) -> str:
        span, (fresh, oldest) = self.timeline.span, (self.table.iloc[0], self.table.iloc[-1])
        first, last = span(int(fresh["age"])), span(int(oldest["age"]))
        if self.retrain_every is None:
            return (
                f"This model ages well: {last} after a fit, its typical miss is {number(oldest['miss'])}, against "
                f"{number(fresh['miss'])} when fresh. Retraining every {last} is enough."
            )
        rise = f", {percent(oldest['extra'])} more" if np.isfinite(oldest["extra"]) else ""
        every = span(self.retrain_every).removeprefix("1 ")
        return (
            f"Retrain every {every}. The typical miss is {number(fresh['miss'])} within {first} of "
            f"a fit and {number(oldest['miss'])} by {last}{rise}."
        )


def ageing_work(data: Dataset, recipe: Recipe, name: str) -> Work[Ageing]:
    """Fit at evenly spaced origins in the second half of the history, and leave each fit to run on untouched."""
    model, spare = chosen_model(recipe), len(data.series(name)) // 2
    if spare < 5:
        raise LagwiseError("Ageing needs at least 10 values, to refit the model several times. Add history.")
    block = max(1, min(math.ceil(horizon_of(data, recipe) / 4), spare // (AGES + BLOCKS - 1)))
    origins = min(AGES + BLOCKS - 1, spare // block)
    ages = min(AGES, origins // 2)
    plan = Plan.of(recipe, model, [Fold(back=block * (index + 1)) for index in range(origins)], block * ages)

    def finish(run: Run) -> Ageing:
        own = run.forecasts[run.forecasts["series"] == name]
        own = own.assign(miss=(own["actual"] - own["forecast"]).abs(), age=((own["step"] - 1) // block + 1) * block)
        by_age = own.set_index(["time", "age"])["miss"].unstack().dropna() if len(own) else own
        if by_age.empty:
            why = run.failures["failure"].iloc[0] if len(run.failures) else "The recent history has too many gaps."
            raise LagwiseError(f"Ageing could not be measured. {why}")
        miss = by_age.mean()
        # Rounding error must not count as ageing when every fit is exact.
        floor = 1e-9 * float(own["actual"].abs().mean())
        extra = (miss.clip(lower=floor) / max(miss.iloc[0], floor) - 1).fillna(0)
        return Ageing(pd.DataFrame({"miss": miss, "extra": extra}).reset_index(), data.timeline, len(by_age))

    return backtest_work(needed_for(data, model, name), plan).then(finish)
