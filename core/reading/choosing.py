"""What is to be forecast: the target, and the keys that tell its series apart."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..errors import LagwiseError
from ..wording import listed
from .keys import find_keys
from .limits import check_shape
from .questions import Question, quoted
from .records import Records
from .settings import Reading
from .table import distinct, matching
from .targets import choose_target, is_measure
from .words import words_of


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
