"""Results as a page or a report prints them: plain headings, and numbers as text."""

from collections.abc import Iterable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from ..timeline import Timeline
from ..timeline.clock import DAY
from ..wording import number, percent
from .forecast import Forecast
from .headline import digits_for
from .measures import MEASURES, measure_for
from .scenarios import out_of_range
from .totals import over_horizon


def chance(share: float) -> str:
    """Sample paths cannot tell a chance from none below 1 in 100."""
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


def signed(share: float) -> str:
    return "" if np.isnan(share) else f"{'+' if share >= 5e-4 else ''}{percent(share if abs(share) >= 5e-4 else 0)}"


def alike(values: Iterable[float], size: float, digits: int) -> list[str]:
    """`values` to the decimals that give a number of this `size` its significant `digits`. NaN is left empty."""
    decimals = max(0, digits - 1 - int(np.floor(np.log10(size or 1))))
    plain = decimals < 9 and size < 1e15
    return [
        "" if np.isnan(value) else f"{value:z,.{decimals}f}" if plain else number(value, digits) for value in values
    ]


def step_labels(times: pd.DatetimeIndex, timeline: Timeline) -> list[str]:
    """Times as the timeline writes them, with the weekday where steps are shorter than a week."""
    days = timeline.clock(times).strftime("%a ") if timeline.seconds < 7 * DAY else [""] * len(times)
    return [day + timeline.label(time) for day, time in zip(days, times, strict=True)]


def printed(table: pd.DataFrame, titles: Mapping[str, str]) -> dict[str, list[str]]:
    """The `titles` columns that hold anything, and each band as one column after `forecast`, to the same decimals."""
    pairs = {name[3:]: (table[name], table[f"hi_{name[3:]}"]) for name in table if name.startswith("lo_")}
    size = float(table["forecast"].abs().max())
    width = min((float((high - low).median()) for low, high in pairs.values()), default=0)
    texts = partial(alike, size=size, digits=digits_for(size, width))
    columns = {}
    for name, title in titles.items():
        if name in table and table[name].notna().any():
            columns[title] = texts(table[name])
        for level, (low, high) in pairs.items() if name == "forecast" else ():
            columns[f"{level}% range"] = [f"{a} to {b}" for a, b in zip(texts(low), texts(high), strict=True)]
    return columns


def printed_forecast(result: Forecast, name: str, most: int) -> pd.DataFrame:
    """The first `most` steps of one series' forecast."""
    table, one = result.table.iloc[result.rows[name]].head(most), result.one(name)
    titles = {"forecast": "Forecast", "unadjusted": "Before adjustments", "last_year": "Last year"}
    times = step_labels(one.times[:most], one.timeline)
    return pd.DataFrame({"Time": times, **printed(table.assign(last_year=one.last_year[:most]), titles)})


def period_labels(table: pd.DataFrame) -> tuple[str, list[str]]:
    """A heading for the periods of `totals`, and their labels without what the heading says."""
    labels = list(table["period"].str.removeprefix("Week of "))
    return "Period" if labels[0] == table["period"].iloc[0] else "Week of", labels


def printed_totals(table: pd.DataFrame) -> pd.DataFrame:
    """One series' rows of `totals`."""
    heading, labels = period_labels(table)
    titles = {"to_date": "Actual to date", "forecast": table["measure"].iloc[0], "last_year": "Last year"}
    columns = {
        heading: labels,
        **printed(table, titles),
        "Change": [signed(c) for c in table["change"]],
    }
    columns["Chance above"] = [chance(share) for share in table.get("chance", ())]
    columns["Note"] = list(table["note"])
    return pd.DataFrame({title: texts for title, texts in columns.items() if any(texts)})


def side_by_side(results: Mapping[str, Forecast]) -> pd.DataFrame:
    """One series under each scenario, over the whole horizon."""
    first = next(iter(results.values()))
    settings = first.recipe.forecasting
    measure, level = measure_for(first.data, settings.totals), settings.range_level
    rows = [over_horizon(result.one(), measure, level) for result in results.values()]
    table = pd.DataFrame(rows, columns=["forecast", f"lo_{level:g}", f"hi_{level:g}"])
    table["difference"] = (table["forecast"] - table["forecast"][0]).where(table.index > 0)
    columns = printed(table, {"forecast": MEASURES[measure], "difference": "Against the first"})
    notes = [" ".join(out_of_range(result.data)) for result in results.values()]
    return pd.DataFrame({"Scenario": list(results), **columns, **({"Note": notes} if any(notes) else {})})
