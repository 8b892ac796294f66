"""Features extracted from a trailing window: its shape, memory and roughness."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from importlib.util import find_spec
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from ...arrays import Floats
from ...errors import LagwiseError, needs_extra
from ..contract import Column, PastFeature, whole_steps
from ..stack import Reach, Rows, Stack
from ..traits import LONGEST, SHORTEST, TRAITS, Trait, describe, traits_of

WHOLE_WINDOWS = 60


class Extraction(PastFeature):
    """Numbers that describe the window before the origin. They are costly, so they are refreshed at intervals."""

    family = "extracted"
    windows: ClassVar[int]
    """About how many windows are described when the interval is left open."""

    width: int | None = Field(default=None, ge=SHORTEST, le=LONGEST, title="Width", description="In steps.")
    whole: bool = Field(default=False, title="All history", description="Widen the window to the start of the series.")
    every: int | None = Field(default=None, ge=1, title="Refresh every", description="In steps.")

    def names(self) -> Sequence[str]:
        raise NotImplementedError

    def measure(self, stretches: Floats, period: int) -> Floats:
        """Stretches × names."""
        raise NotImplementedError

    def past_columns(self, stack: Stack) -> Iterator[Column]:
        if missing := self.missing_extra():
            raise LagwiseError(missing)
        period = whole_steps(stack, None) or 1
        width = self.width or max(SHORTEST, min(max(24, 4 * period), stack.clock.seen // 3, LONGEST))
        every = self.every or max(1, len(stack.values) // (WHOLE_WINDOWS if self.whole else self.windows))
        reach = Reach(count=None if self.whole else width + every - 1)
        where = "so far" if self.whole else f"of last {stack.timeline.span(width)}"

        @lru_cache(maxsize=1)
        def table(rows: Rows) -> Floats:
            return self._table(rows, width, every, period)

        def pick(place: int, rows: Rows) -> Floats:
            return table(rows)[:, place]

        for place, name in enumerate(self.names()):
            yield Column(self.named(f"{name.replace('_', ' ')} {where}"), partial(pick, place), (reach,), self.column)

    def _table(self, rows: Rows, width: int, every: int, period: int) -> Floats:
        stack = rows.stack
        age = stack.slots - stack.born[stack.series] + 1
        stale = (age - width) % every
        latest = np.where(stack.depth + 1 - stale >= width, np.arange(len(age)) - stale, np.nan)
        place, ends = pd.factorize(rows.behind(latest))
        ends = ends.astype(np.int64)
        lengths = np.minimum(stack.depth[ends] + 1, LONGEST) if self.whole else np.full(len(ends), width)
        count = len(self.names())
        found = describe(self.values(stack), ends + 1, lengths, partial(self.measure, period=period), count)
        return np.asarray(np.vstack([found, np.full(count, np.nan)])[place])


class Traits(Extraction):
    """Strength of trend and season, entropy, autocorrelation, stability, shifts and more, as in R's tsfeatures."""

    name = "tsfeatures"
    title = "Extracted traits"
    windows = 2_000

    traits: tuple[Trait, ...] = Field(default=tuple(TRAITS), title="Traits")

    def names(self) -> Sequence[str]:
        return self.traits

    def measure(self, stretches: Floats, period: int) -> Floats:
        return traits_of(stretches, period, self.traits)


class FromExtra(Extraction):
    """An extraction by a library of the `patterns` extra."""

    module: ClassVar[str]

    @classmethod
    def missing_extra(cls) -> str | None:
        return None if find_spec(cls.module) else needs_extra(cls.title, "patterns")

    def measure(self, stretches: Floats, period: int) -> Floats:
        result = np.full((len(stretches), len(self.names())), np.nan)
        if (usable := np.ptp(stretches, axis=1) > 0).any():
            result[usable] = self.extract(stretches[usable])
        return np.where(np.isfinite(result), result, np.nan)

    def extract(self, stretches: Floats) -> pd.DataFrame:
        raise NotImplementedError

    def names(self) -> Sequence[str]:
        return _names(self)


@lru_cache(maxsize=8)
def _names(extraction: FromExtra) -> list[str]:
    return list(extraction.extract(np.sin(np.arange(32.0))[None]))


class Catch22(FromExtra):
    """The 22 features of Lubba et al. (2019), chosen from thousands to differ from each other. Its library is GPL."""

    name = "catch22"
    title = "catch22"
    module = "pycatch22"
    windows = 1_000

    def extract(self, stretches: Floats) -> pd.DataFrame:
        import pycatch22

        found = [pycatch22.catch22_all(stretch.tolist()) for stretch in stretches]
        return pd.DataFrame([one["values"] for one in found], columns=found[0]["names"])


class Tsfresh(FromExtra):
    """The features of tsfresh (Christ et al., 2018): ten in its minimal set, and over 700 in its efficient one."""

    name = "tsfresh"
    title = "tsfresh"
    module = "tsfresh"
    windows = 200

    settings: Literal["minimal", "efficient"] = Field(default="minimal", title="Set")

    def extract(self, stretches: Floats) -> pd.DataFrame:
        from tsfresh import feature_extraction as library

        chosen = library.MinimalFCParameters() if self.settings == "minimal" else library.EfficientFCParameters()
        long = pd.DataFrame({"id": np.repeat(range(len(stretches)), stretches.shape[1]), "x": stretches.ravel()})
        found = library.extract_features(long, chosen, column_id="id", n_jobs=0, disable_progressbar=True)
        return found.sort_index().rename(columns=lambda name: name.removeprefix("x__").replace("__", " "))
