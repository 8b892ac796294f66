"""Amazon's Chronos models, which forecast with no training. Sources are in docs/deep.md."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from ...arrays import Floats
from ...errors import LagwiseError, reason
from ...wording import counted, listed
from ..batched import Batched, refusal
from ..contract import Abilities, Outcome, Panel, Request
from ..history import History
from ..prediction import Prediction
from .shared import Units, device, latest, numeric_past, on_grid, prediction_from
from .weights import FOLDER_SETTING, PUBLIC_DATA, Pretrained, Weights

PATCH = 16
"""Both models read a series in patches of this many steps."""
BATCH_PATCHES = 4_096
"""This bounds the memory of one pass."""
GROUP_SERIES = 100
"""Series that inform each other in one pass. The library's guide advises about this many."""
MOST_COLUMNS = 16
"""Each column costs as much as a series."""


@lru_cache(maxsize=2)
def _pipeline(folder: Path, network: str, pipeline: str) -> Any:
    """A model, loaded once a process. The classes are named here, so that no file can choose what code is run."""
    import chronos
    from chronos import chronos2, chronos_bolt
    from transformers.utils import logging

    logging.disable_progress_bar()
    kind = getattr(chronos2, network, None) or getattr(chronos_bolt, network)
    try:
        # By default the library may swap layers for compiled kernels, which it fetches from the hub.
        loaded, report = kind.from_pretrained(
            folder, use_safetensors=True, local_files_only=True, use_kernels=False, output_loading_info=True
        )
        if report["missing_keys"]:
            raise ValueError("they belong to another model")
    except Exception as error:
        raise LagwiseError(
            f"The weights in '{folder}' could not be read ({reason(error)}). "
            f"Delete that folder and download them again, or check {FOLDER_SETTING}."
        ) from error
    return getattr(chronos, pipeline)(loaded.to(device()))


@dataclass(frozen=True)
class _Case:
    """One series at one origin, in standard units, with NaN for all that is not known."""

    history: History
    units: Units
    rows: Floats
    """The target, the past-only columns and the known-ahead ones × the steps read and the horizon."""
    columns: tuple[str, ...]
    known: int

    @property
    def length(self) -> int:
        return len(self.history.values)


class _Chronos(Pretrained, Batched):
    classes: ClassVar[tuple[str, str]]
    longest: ClassVar[int]
    """The most steps that it reads."""
    direct: ClassVar[int]
    """The most steps that it forecasts in one go."""

    context: int | None = Field(
        default=None, ge=16, title="Steps to read", description="As many as the model takes, unless given."
    )

    def check(self, history: History) -> None:
        super().check(history)
        if history.horizon > (most := 16 * self.direct):
            raise LagwiseError(f"{self.title} looks at most {most:,} steps ahead. Choose a shorter horizon.")

    def predict_folds(self, folds: Sequence[Panel], requests: Sequence[Request]) -> list[list[Outcome]]:
        outcomes: list[list[Outcome]] = [[refusal(self, history) for history in panel] for panel in folds]
        cases = {
            (fold, place): self._case(history)
            for fold, panel in enumerate(folds)
            for place, history in enumerate(panel)
            if not outcomes[fold][place]
        }
        for keys in self._batches(cases):
            pipeline, batch = _pipeline(self.weights.found(), *self.classes), [cases[key] for key in keys]
            for (fold, place), case, raw in zip(keys, batch, self._run(pipeline, batch), strict=True):
                quantiles = on_grid(np.asarray(raw, float).T[: case.history.horizon], pipeline.quantiles)
                outcomes[fold][place] = self._prediction(case, quantiles, len(batch) - 1 if self.pools_series else 0)
        return outcomes

    def _columns(self, history: History) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The past-only and the known-ahead columns to read."""
        return pd.DataFrame(), pd.DataFrame()

    def _run(self, pipeline: Any, batch: Sequence[_Case]) -> Any:
        """Quantiles × steps for each case."""
        raise NotImplementedError

    def _case(self, whole: History) -> _Case:
        history = latest(whole, min(self.context or self.longest, self.longest))
        past, known = self._columns(history)
        units, length = Units.of(history.values), len(history.values)
        rows = np.full((1 + past.shape[1] + known.shape[1], length + history.horizon), np.nan)
        # The model was trained on series with gaps, so it gets the gaps rather than our guesses.
        rows[0, :length] = np.where(history.observed | ~history.observed.any(), units.standard(history.values), np.nan)
        for row, (_, column) in zip(rows[1:], (*past.items(), *known.items()), strict=True):
            row[: len(column)] = Units.of(column.iloc[:length].dropna().to_numpy()).standard(column.to_numpy())
        return _Case(history, units, rows, (*past, *known), known.shape[1])

    def _batches(self, cases: dict[tuple[int, int], _Case]) -> Iterator[list[tuple[int, int]]]:
        """Cases of one horizon and about one length. Where a batch shares what it sees, it holds a single fold."""
        alike = defaultdict(list)
        for key, case in cases.items():
            alike[key[0] if self.pools_series else (case.history.horizon, case.length.bit_length())].append(key)
        for keys in alike.values():
            size = max(len(cases[key].rows) for key in keys) * max(cases[key].rows.shape[1] for key in keys)
            most = min(GROUP_SERIES, max(1, (4 if self.pools_series else 1) * BATCH_PATCHES * PATCH // size))
            count = -(-len(keys) // most)
            yield from (keys[part * len(keys) // count : (part + 1) * len(keys) // count] for part in range(count))

    def _prediction(self, case: _Case, quantiles: Floats, others: int) -> Prediction:
        history, notes = case.history, [PUBLIC_DATA]
        read = [f"the last {history.timeline.span(case.length)}", *case.columns]
        read += [counted(others, "other series", "other series")] if others else []
        if history.horizon > self.direct:
            notes.append(f"Beyond {self.direct:,} steps, {self.title} builds on its own forecasts, and is less sure.")
        description = f"{self.weights.title}, with no training on this data. It read {listed(read, 8)}."
        return prediction_from(case.units.restored(quantiles), history, description=description, notes=tuple(notes))


class Chronos2(_Chronos):
    """A transformer that was trained on millions of series, and forecasts a new one with no training. It reads
    known-ahead columns and holidays, and can let the series of a panel inform each other."""

    name = "chronos2"
    title = "Chronos-2"
    abilities = Abilities("Pretrained", 95, shortest=3, regressors=True, extra="deep", modules=("torch", "chronos"))
    classes = ("Chronos2Model", "Chronos2Pipeline")
    longest = 8_192
    direct = 1_024

    past_columns: bool = Field(
        default=False, title="Read past-only columns", description="Each takes as long as the series itself."
    )
    pooled: bool = Field(
        default=False, title="Let series inform each other", description="Short series then learn from the others."
    )

    @property
    def weights(self) -> Weights:
        return Weights("Chronos-2", "amazon/chronos-2", 478)

    @property
    def pools_series(self) -> bool:
        return self.pooled

    def _columns(self, history: History) -> tuple[pd.DataFrame, pd.DataFrame]:
        known, length = history.regressors, len(history.values)
        # One column for all holidays: a named one comes too seldom for the model to learn it from the context.
        if len(holidays := known.columns.intersection(history.holidays.columns)) > 1:
            special = history.holidays.to_numpy(float).max(axis=1)
            known = known.drop(columns=holidays).assign(**{"holidays and events": special})
        past = numeric_past(history) if self.past_columns else pd.DataFrame()
        if known.shape[1] + past.shape[1] > MOST_COLUMNS:
            # Those that move most with the target stay, and known-ahead ones come first.
            target = pd.Series(history.values)
            known = known[known.iloc[:length].corrwith(target).abs().nlargest(MOST_COLUMNS).index]
            past = past[past.corrwith(target).abs().astype(float).nlargest(MOST_COLUMNS - known.shape[1]).index]
        return past, known

    def _run(self, pipeline: Any, batch: Sequence[_Case]) -> Any:
        import torch

        horizon, inputs = max(case.history.horizon for case in batch), []
        for case in batch:
            padded = np.pad(case.rows, ((0, 0), (0, horizon - case.history.horizon)), "edge")
            rows = torch.tensor(padded, dtype=torch.float32)
            counts = {"n_targets": 1, "n_covariates": len(case.columns), "n_future_covariates": case.known}
            inputs.append({"context": rows[:, : case.length], "future_covariates": rows[:, case.length :], **counts})
        everything = sum(len(case.rows) for case in batch)
        answers = pipeline.predict(inputs, horizon, batch_size=everything, cross_learning=self.pooled)
        return [answer[0].numpy() for answer in answers]


_BOLT_MEGABYTES = {"tiny": 35, "small": 191, "base": 821}


class ChronosBolt(_Chronos):
    """A smaller and quicker pretrained transformer. It reads each series alone, with no other column."""

    name = "chronos_bolt"
    title = "Chronos-Bolt"
    abilities = Abilities("Pretrained", 92, shortest=3, extra="deep", modules=("torch", "chronos"))
    classes = ("ChronosBoltModelForForecasting", "ChronosBoltPipeline")
    longest = 2_048
    direct = 64

    edition: Literal["tiny", "small", "base"] = Field(
        default="small", title="Size", description="Their weights take 35, 191 and 821 MB."
    )

    @property
    def weights(self) -> Weights:
        edition = self.edition
        return Weights(f"Chronos-Bolt {edition}", f"amazon/chronos-bolt-{edition}", _BOLT_MEGABYTES[edition])

    def _run(self, pipeline: Any, batch: Sequence[_Case]) -> Any:
        import torch

        contexts = [torch.tensor(case.rows[0, : case.length], dtype=torch.float32) for case in batch]
        return pipeline.predict(contexts, batch[0].history.horizon).numpy()
