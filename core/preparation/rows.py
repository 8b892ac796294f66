"""Choosing rows, and the keys that tell series apart."""

import datetime
from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Mask
from ..dataset import Dataset
from ..errors import LagwiseError
from ..timeline import Timeline
from ..wording import counted, listed
from .gathering import Ways, codes_of, gather, times_of, trimmed, with_values
from .settings import Filter


def column_of(data: Dataset, name: str) -> pd.Series:
    """The target, a key or another column, with a value for each row."""
    if name == data.target:
        return data.frame["value"]
    if name in data.keys.columns:
        by_code = data.keys[name].reindex(data.frame["series"].array.categories)
        return by_code.iloc[codes_of(data.frame)].set_axis(data.frame.index)
    if name not in data.about.roles:
        choices = listed([data.target, *data.keys.columns, *data.columns()], last="or")
        raise LagwiseError(f"There is no column named '{name}'. Remove the step that uses it, or choose {choices}.")
    return data.frame[name]


def between(
    times: pd.DatetimeIndex, timeline: Timeline, start: datetime.date | None, end: datetime.date | None
) -> Mask:
    """The times whose local date is from `start` to `end`."""
    days = timeline.clock(times).to_numpy().astype("datetime64[D]")
    return np.asarray((days >= np.datetime64(start or datetime.date.min)) & (days <= np.datetime64(end or "9999")))


def kept(data: Dataset, keep: Mask, step: str, why: str) -> Dataset:
    """`data` with only some rows, and a count of the values left out."""
    present = data.frame["value"].notna().to_numpy()
    if np.count_nonzero(present & keep) < 2:
        raise LagwiseError(f"Fewer than two values would be left without those {why}. Widen the choice.")
    lost = int((present & ~keep).sum())
    data = replace(data, frame=data.frame[keep].reset_index(drop=True))
    return data.changing(step, lost, f"Left out {counted(lost, 'value')} {why}.")


def filtered(data: Dataset, rule: Filter) -> Dataset:
    column = column_of(data, rule.column)
    if column.dtype.kind in "fiu" or rule.test in ("at_least", "at_most"):
        column, values = pd.to_numeric(column, errors="coerce"), pd.to_numeric(list(rule.values), errors="coerce")
        if np.isnan(values).any():
            raise LagwiseError(f"The filter on '{rule.column}' compares numbers. Give it a number, such as 2.5.")
    else:
        column, values = column.astype(str), rule.values
    if rule.test in ("is", "is_not"):
        keep = column.isin(values) == (rule.test == "is")
    else:
        keep = column >= values[0] if rule.test == "at_least" else column <= values[0]
    return kept(data, keep.to_numpy(bool, na_value=False), "filters", f"that fail the filter '{filter_text(rule)}'")


def filter_text(rule: Filter) -> str:
    test = rule.test.replace("at_", "is at ").replace("_", " ")
    return f"{rule.column} {test} {listed(rule.values, last='or')}"


def rekeyed(data: Dataset, keys: list[str]) -> Dataset:
    """The same rows, with each one's series named by `keys`."""
    if not keys:
        codes, table = np.zeros(len(data.frame), int), pd.DataFrame(index=[data.target])
    else:
        columns = pd.DataFrame({name: column_of(data, name) for name in keys})
        codes = columns.groupby(keys, dropna=False, observed=True).ngroup().to_numpy()
        table = columns.iloc[np.unique(codes, return_index=True)[1]]
        labels = table.astype(object).fillna("(blank)").astype(str).to_numpy()
        names = pd.Series([" / ".join(row) for row in labels])
        repeat = names.groupby(names).cumcount()
        table = table.set_axis(names.where(repeat == 0, names + " (" + (repeat + 1).astype(str) + ")").tolist())
    series = pd.Categorical.from_codes(codes, table.index)
    frame = data.frame.assign(series=series).drop(columns=[name for name in keys if name in data.about.roles])
    future = data.future
    if not future.empty:
        pairs = pd.DataFrame({"series": data.frame["series"], "new": series}).drop_duplicates().astype(str)
        future = future.astype({"series": str}).merge(pairs).drop(columns="series").rename(columns={"new": "series"})
    roles = {name: role for name, role in data.about.roles.items() if name not in keys}
    frame = frame.sort_values(["series", "time"], kind="stable", ignore_index=True)
    return Dataset(frame, data.about.replace(roles=roles), table if keys else pd.DataFrame(), future)


def combined(data: Dataset, keys: list[str], how: str, ways: Ways) -> Dataset:
    """Arranged series combined into those that `keys` tell apart. A step is missing if any member's value is."""
    members = rekeyed(data, keys)
    whole = gather(members, data.timeline, how, floor=True, ways=ways)
    gaps = members.frame.loc[members.frame["value"].isna(), ["series", "time"]]
    partial = pd.MultiIndex.from_frame(whole.frame[["series", "time"]]).isin(pd.MultiIndex.from_frame(gaps))
    text = f"{'Added up' if how == 'sum' else 'Averaged'} {len(data.rows):,} series into {len(whole.rows):,}."
    if count := int((partial & whole.frame["value"].notna()).sum()):
        text += f" Where a member has no value, so has the result: {counted(count, 'step')}."
        whole = trimmed(with_values(whole, np.where(partial, np.nan, whole.frame["value"])))
    return whole.changing("keys", len(data.rows), text)


def dated(data: Dataset, start: datetime.date | None, end: datetime.date | None) -> Dataset:
    edges = [f"{side} {day.day} {day:%b %Y}" for side, day in (("before", start), ("after", end)) if day]
    return kept(data, between(times_of(data.frame), data.timeline, start, end), "dates", " or ".join(edges))
