"""The `read` verb."""

import io
from os import PathLike
from pathlib import Path
from typing import IO, Any

import pandas as pd

from ..dataset import About, Dataset
from ..errors import LagwiseError
from ..recipe import Recipe
from ..running.cache import cached
from ..source import Source
from ..timeline import infer_timeline
from .settings import Reading


def read(
    path_or_buffer: str | PathLike[str] | IO[Any] | Source,
    target: str | None = None,
    *,
    recipe: Recipe | None = None,
    **overrides: Any,
) -> Dataset:
    """Read a file. `overrides` are the fields of `Reading`."""
    reading = (recipe or Recipe()).reading.replace(**overrides, **({"target": target} if target else {}))
    return load((to_source(path_or_buffer),), reading)


def to_source(given: str | PathLike[str] | IO[Any] | Source) -> Source:
    """The name and bytes of a path or an open file."""
    if isinstance(given, Source):
        return given
    if isinstance(given, str | PathLike):
        return Source(Path(given).name, Path(given).read_bytes())
    return Source("data", given.read())


@cached
def load(sources: tuple[Source, ...], reading: Reading) -> Dataset:
    """The dataset in the first of `sources`, with any others appended or joined."""
    table = pd.read_csv(io.BytesIO(sources[0].content))
    texts = list(table.select_dtypes(exclude="number"))
    if not texts:
        raise LagwiseError("No column holds dates. Add one, such as 2024-01-31.")
    time_name, *keys = texts
    target = reading.target or table.columns[-1]
    others = [name for name in table if name not in (time_name, target, *keys)]
    names = table[keys].agg(" / ".join, axis=1) if keys else pd.Series(target, table.index)
    own = {"series": names.astype("category"), "time": pd.to_datetime(table[time_name]), "value": table[target] * 1.0}
    frame = pd.concat([pd.DataFrame(own), table[others]], axis=1).sort_values(["series", "time"], ignore_index=True)
    roles = {name: reading.roles.get(name, "past") for name in others}
    timeline = infer_timeline(pd.DatetimeIndex(frame["time"]))
    about = About(target=target, time_name=time_name, timeline=timeline, roles=roles)
    return Dataset(frame, about, table[keys].groupby(names).first() if keys else pd.DataFrame())
