"""What is to be forecast: the target, and the keys that tell its series apart."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..errors import LagwiseError
from ..wording import listed
from .attach import append
from .keys import codes_of, count_distinct, find_keys
from .limits import check_shape
from .questions import Question, quoted
from .records import Records
from .settings import Reading
from .table import distinct, matching
from .targets import choose_target, is_measure
from .words import KEY, says, words_of


@dataclass(frozen=True)
class Choice:
    """The columns that say what is forecast. With no target, the rows are counted."""

    target: str | None
    keys: list[str]
    note: str = ""
    known: frozenset[str] = frozenset()
    """The columns that were known ahead before later rows were appended."""


def narrowed(records: Records, wanted: str | None) -> Records:
    """In a table with its times across, the target may name a row."""
    if records.spread and wanted and words_of(wanted) not in map(words_of, records.columns):
        for _, column in records.columns.select_dtypes("category").items():
            labels = [label for label in column.cat.categories if words_of(label) == words_of(wanted)]
            if labels:
                kept = records.keeping(column.isin(labels).to_numpy())
                return replace(kept, columns=kept.columns.rename(columns={records.spread: wanted}), spread=wanted)
    return records


def stacked(records: Records) -> Records:
    """Each column of measures as a series of one panel."""
    names = [name for name in records.numeric if is_measure(name, records.columns[name].to_numpy())]
    if len(names) < 2:
        raise LagwiseError("Only one column holds measures, so there are no columns to read as series.")
    check_shape(len(records.stamps) * len(names))
    across, down = np.divmod(np.arange(len(records.stamps) * len(names)), len(records.stamps))
    rest = records.columns.drop(columns=names).iloc[down].reset_index(drop=True)
    key, value = distinct(["Column", "Value"], rest.columns)
    rest[key], rest[value] = pd.Categorical.from_codes(across, names), records.columns[names].to_numpy().ravel("F")
    doubt = next((records.doubts[name] for name in names if name in records.doubts), None)
    remarks = {value: [remark for name in names for remark in records.remarks.get(name, ())]}
    stamps = records.stamps.iloc[down].reset_index(drop=True)
    return replace(
        records, stamps=stamps, columns=rest, spread=value, remarks=remarks, doubts={value: doubt} if doubt else {}
    )


def choose(records: Records, reading: Reading) -> Choice:
    columns, names = records.columns, list(records.columns)
    target = None if reading.count_rows else _named_target(records, reading.target)
    if reading.keys is None:
        spread = records.spread is not None
        keys = [] if reading.count_rows else find_keys(columns, time_codes(records), target or records.spread, spread)
    else:
        keys = list(dict.fromkeys(key for name in reading.keys if (key := matching(name, names, "column")) != target))
    if target or reading.count_rows:
        return Choice(target, keys)
    if records.spread in records.numeric:
        return Choice(records.spread, keys)
    if chosen := choose_target(columns[[name for name in records.numeric if name not in keys]]):
        return Choice(chosen[0], keys, chosen[1])
    besides = f"; the other columns are {listed(map(quoted, names))}" if names else ""
    answers = {f"Forecast {name}": {"target": name} for name in records.numeric[:3]}
    raise Question(
        f"No column holds numbers to forecast{besides}. Add a numeric column, or count the rows in each step.",
        answers | {"Count the rows": {"count_rows": True}},
    )


def extended(records: Records, more: Records, name: str, choice: Choice, reading: Reading) -> tuple[Records, Choice]:
    """`records` with `more` appended, and the choice with any keys that only both files together show."""
    if reading.keys is None and choice.target and (new := _new_keys(records, more, choice)):
        both = append(records, more, name, choice.target, [*choice.keys, *new])
        keys = find_keys(both.columns, time_codes(both), choice.target, both.spread is not None)
        if set(keys) & set(new):
            return both, replace(choice, keys=keys)
    return append(records, more, name, choice.target, choice.keys), choice


def _new_keys(records: Records, more: Records, choice: Choice) -> list[str]:
    """The columns that tell apart rows of `more` which the keys leave together, or that name another shop or item."""
    theirs, times = more.columns[[name for name in records.columns if name in more.columns]], time_codes(more)
    found = []
    if count_distinct([*(codes_of(theirs[key]) for key in choice.keys if key in theirs), times]) < len(times):
        found = find_keys(theirs, times, choice.target, more.spread is not None)
    named = [name for name in theirs if says(KEY, name) or words_of(name) == "sku"]
    lone = [name for name in named if records.columns[name].nunique() == 1]
    other = [name for name in lone if not theirs[name].dropna().isin(records.columns[name].dropna()[:1]).all()]
    return [name for name in dict.fromkeys((*found, *other)) if name not in (choice.target, *choice.keys)]


def _named_target(records: Records, wanted: str | None) -> str | None:
    if wanted is None:
        return None
    if wanted in records.found["time"]:
        raise LagwiseError(f"{quoted(wanted)} is the time. Choose another column as the target.")
    wanted = wanted if wanted in records.columns else records.aliases.get(wanted, wanted)
    name = matching(wanted, list(records.columns), "column of values")
    if name not in records.numeric:
        choices = f"Choose {listed(map(quoted, records.numeric), last='or')}" if records.numeric else "Count the rows"
        raise LagwiseError(
            f"{quoted(name)} holds text, such as {quoted(records.columns[name].dropna().iloc[0])}. {choices}."
        )
    return name


def time_codes(records: Records) -> np.ndarray:
    """Each row's place among the distinct instants."""
    ticks = records.stamps["clock"].to_numpy().view("i8")
    if "offset" in records.stamps:
        ticks = ticks - records.stamps["offset"].to_numpy().astype("i8") * 10**6
    return np.arange(len(ticks)) if (np.diff(ticks) > 0).all() else np.asarray(pd.factorize(ticks, sort=True)[0])
