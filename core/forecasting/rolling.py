"""Rolling forward: issue a forecast, add newer data, and score the forecast against what happened."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..dataset import Dataset
from ..errors import LagwiseError
from ..inputs import resolve
from ..models.prediction import at_scores, bands
from ..preparation.resampling import ESTIMATED
from ..reading.settings import Attachment
from ..saving.project import Issued, Project
from ..source import Source
from ..wording import counted, number, percent
from .forecast import Forecast
from .record import held, misses

ALERT_RATIO = 2
"""Unless the user sets a threshold, an alert needs a miss this many times the one that the bands led one to expect."""
_DECILE_SCORES = np.array([-1.645, -1.036, -0.674, -0.385, -0.126, 0.126, 0.385, 0.674, 1.036, 1.645])


def issue(result: Forecast) -> Issued:
    """A forecast as handed over. Each row also has its 80% band, and the miss to expect if the bands are right."""
    point, quantiles = result.adjusted
    expected = np.abs(at_scores(quantiles, _DECILE_SCORES) - point[:, None]).mean(axis=1)
    table = result.table.assign(**bands(quantiles, [80]), expected_miss=expected)
    return Issued(table, result.model.label, facts={"scenario": result.recipe.forecasting.chosen_scenario.name})


def is_issued(project: Project, issued: Issued) -> bool:
    """Whether the project already holds these numbers."""
    return any(each.source.fingerprint == issued.source.fingerprint for each in project.issued)


def with_issued(project: Project, result: Forecast) -> Project:
    """The project with this forecast among its issued ones."""
    issued = issue(result)
    return project if is_issued(project, issued) else replace(project, issued=(*project.issued, issued))


def awaiting_score(project: Project) -> bool:
    """Whether the last forecast issued was made from the data as it now stands."""
    end = resolve(project.data, project.recipe)[0].frame["time"].max().tz_localize(None)
    return bool(project.issued) and project.issued[-1].table["time"].min().tz_localize(None) > end


def with_newer(project: Project, newer: Source) -> Project:
    """The project with a newer file's rows added, and the same recipe."""
    attached = [*project.recipe.reading.attachments(len(project.sources) - 1), Attachment(how="append")]
    rolled = replace(
        project, sources=(*project.sources, newer), recipe=project.recipe.set("reading.attached", attached)
    )
    before, after = (resolve(each.data, each.recipe)[0] for each in (project, rolled))
    last = before.frame["time"].max()
    if after.frame["time"].max() <= last:
        if end := project.recipe.preparation.end:
            raise LagwiseError(f"Values after {end} are left out. Clear that end date on the Prepare page first.")
        raise LagwiseError(
            f"'{newer.name}' has no value of '{before.target}' after {before.timeline.label(last)}. Add a newer file."
        )
    return rolled


@dataclass(frozen=True)
class Review:
    """An issued forecast against what happened."""

    table: pd.DataFrame
    """`series, time, forecast, low, high, expected_miss` as issued, and `actual`, which is NaN until it is known."""
    threshold: float | None
    """The typical miss, in percent, that raises an alert."""

    @classmethod
    def of(cls, issued: Issued, data: Dataset, threshold: float | None = None) -> Review:
        """Set an issued forecast beside those of its series that are in arranged `data`."""
        table = issued.table[issued.table["series"].isin(data.names)].rename(columns={"lo_80": "low", "hi_80": "high"})
        table = table.reindex(columns=["series", "time", "forecast", "low", "high", "expected_miss"])
        # A time zone may have been set or changed since, which leaves the local clock as it was.
        if (zone := data.frame["time"].dt.tz) is None or table["time"].dt.tz is None:
            table["time"] = table["time"].dt.tz_localize(None).dt.tz_localize(zone, "NaT", "NaT")
        else:
            table["time"] = table["time"].dt.tz_convert(zone)
        recent = data.frame[data.frame["time"] >= table["time"].min()] if len(table) else data.frame.iloc[:0]
        if ESTIMATED in recent and ESTIMATED not in data.about.roles:
            recent = recent[recent[ESTIMATED] != 1]
        actual = recent[["series", "time", "value"]].astype({"series": object}).rename(columns={"value": "actual"})
        return cls(table.astype({"series": object}).merge(actual, how="left"), threshold)

    @property
    def scored(self) -> pd.DataFrame:
        return self.table[self.table["actual"].notna()]

    @property
    def sentence(self) -> str:
        """How far off the forecast has been so far."""
        scored = self.scored
        if scored.empty:
            return "None of this forecast's dates has an actual value yet."
        miss, share = misses(scored)
        bias = float((scored["forecast"] - scored["actual"]).mean())
        lean = f"ran {number(abs(bias))} too {'high' if bias > 0 else 'low'} on average" if bias else "had no bias"
        return (
            f"Against {counted(len(scored), 'actual value')}, the forecast typically missed by {number(miss)}"
            f"{f' ({percent(share)})' if np.isfinite(share) else ''} and {lean}. "
            f"Its 80% band held {percent(held(scored))} of them."
        )

    @property
    def alerts(self) -> dict[str, str]:
        """For each series whose error has passed the threshold, by how much."""
        found = {}
        for name, scored in self.scored.groupby("series", sort=False):
            (miss, share), expected = misses(scored), float(scored["expected_miss"].mean())
            if self.threshold is not None and np.isfinite(share):
                if 100 * share > self.threshold:
                    found[name] = f"The typical miss is {percent(share)}, past the threshold of {self.threshold:g}%."
            elif miss > ALERT_RATIO * expected + 1e-9 * float(scored["actual"].abs().mean()):
                found[name] = (
                    f"The typical miss is {number(miss)}, over twice the {number(expected)} that the bands allowed for."
                )
        return found

    def revision(self, result: Forecast) -> str:
        """How a newer forecast differs from the issued one, on the dates that they share."""
        shared = self.table.merge(result.table[["series", "time", "forecast"]], on=["series", "time"])
        if shared.empty:
            return "The two forecasts share no dates."
        old, new = float(shared["forecast_x"].mean()), float(shared["forecast_y"].mean())
        span = result.data.timeline.span(shared["time"].nunique())
        if np.isclose(old, new, rtol=5e-4, atol=0):
            return f"For the {span} that both cover, the forecast is unchanged on average."
        size = percent(abs(new / old - 1)) if min(old, new) > 0 else number(abs(new - old))
        return f"For the {span} that both cover, the new forecast is {size} {'higher' if new > old else 'lower'}."
