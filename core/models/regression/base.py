"""What every model on the features does, whatever its learner."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from ...arrays import Floats, Ints
from ...errors import LagwiseError, reason
from ...features.contract import FAMILIES, Column, Family, Style
from ...features.settings import FeatureSet
from ...features.stack import Stack
from ...features.suggest import main_period
from ...features.table import columns_of, periods_of
from ...wording import counted, listed
from ..contract import Model, Outcome, Panel, Request
from ..history import History
from ..prediction import Prediction
from .bands import Bands, Errors
from .design import Baseline, Design, Sample, step_groups, training_rows
from .explaining import coefficients_of, parts_of
from .learners import Predictor
from .pooling import with_series_traits
from .scaling import Scaling, Shape
from .selection import helpful
from .training import Trained

LONGEST = 100_000
"""Values of one series that are read. Earlier ones add time and little else."""
MOST_POSITIONS = 4_000_000
MOST_FITTED = 300_000
MOST_CELLS = 20_000_000
INTERMITTENT = 0.3


@dataclass(frozen=True)
class Setup:
    """A panel made ready for a learner."""

    design: Design
    sample: Sample
    groups: Ints
    scalings: Sequence[Scaling]
    notes: tuple[str, ...]


class OnFeatures(Model):
    """A model that learns the target from the table of features."""

    style: ClassVar[Style] = "linear"
    additive: ClassVar[bool] = False
    """Linear in the features: cheap enough for a fit to each group of steps, and with exact parts."""
    budget: ClassVar[int] = 30_000
    """Rows to train on, for one series."""

    strategy: Literal["direct", "recursive"] = Field(
        default="direct",
        title="Strategy",
        description="Direct learns each step ahead. Recursive learns one step, and feeds its forecasts back in.",
    )
    baseline: Baseline | None = Field(
        default=None,
        title="Measure from",
        description="What is subtracted before learning, so that forecasts can leave the range of the history.",
    )
    scale: Shape | None = Field(
        default=None, title="Scale", description="Left empty, a root or a log is taken if swings grow with the level."
    )
    pooled: bool = Field(
        default=False, title="One model for all series", description="Short series then learn from the others."
    )

    @property
    def pools_series(self) -> bool:
        return self.pooled

    def learn(self, table: Floats, target: Floats, seed: int) -> Predictor:
        """Fit the learner. The rows are in order of time, and have no gaps."""
        raise NotImplementedError

    def check(self, history: History) -> None:
        if not self.pooled:
            super().check(history)
        low = history.values.min()
        if (self.scale == "log" and low <= 0) or (self.scale == "square_root" and low < 0):
            need = "above zero" if self.scale == "log" else "of zero or more"
            raise LagwiseError(f"That scale needs values {need}. Leave the model's scale empty.")

    def fit(self, history: History, request: Request) -> Prediction:
        return self._forecast([history], request)[0]

    def predict(self, panel: Panel, request: Request) -> list[Outcome]:
        if not self.pooled:
            return super().predict(panel, request)
        outcomes: dict[int, Outcome] = {}
        for place, history in enumerate(panel):
            try:
                self.check(history)
            except LagwiseError as error:
                outcomes[place] = reason(error)
        if usable := [place for place in range(len(panel)) if place not in outcomes]:
            try:
                outcomes |= dict(zip(usable, self._forecast([panel[place] for place in usable], request), strict=True))
            except LagwiseError as error:
                outcomes |= dict.fromkeys(usable, reason(error))
        return [outcomes[place] for place in range(len(panel))]

    def set_up(self, panel: Panel, chosen: FeatureSet, seed: int = 0, screen: bool = True) -> Setup:
        """Scale the panel and tabulate the rows to train on. `screen` tests suggested past-only columns first."""
        horizon, many = max(history.horizon for history in panel), len(panel) > 1
        stack = Stack.of_histories(panel, periods_of(panel), min(LONGEST, max(MOST_POSITIONS // len(panel), 120)))
        stack = with_series_traits(stack, panel) if many else stack
        described = columns_of(chosen, stack, horizon, self.style)
        if not described:
            raise LagwiseError("No feature applies to this data. Tick a family on the Features page.")
        levels = any(column.units == "level" for _, column in described)
        baseline = self.baseline or ("recent_level" if levels else "none" if self.additive and not many else "trend")
        period, shape = main_period(stack), self.scale or (None if levels else "none")
        scalings = [Scaling.of(history.values, shape, period, many) for history in panel]
        pieces = np.split(stack.values, stack.edges[1:-1])
        stack = replace(stack, values=np.concatenate(list(map(Scaling.apply, scalings, pieces))))
        families: list[Family | None] = [family for family, _ in described]
        design = Design(stack, [column for _, column in described], families, baseline, period, chosen.gap)
        reach = max(1, min(horizon, stack.clock.seen // 3)) if self.strategy == "direct" and design.reads_past else 1
        if reach > 1:
            design = replace(design, columns=[*design.columns, STEPS_AHEAD], families=[*families, None])
        groups = step_groups(reach, self.additive)
        budget = min(self.budget * (8 if many else 1), MOST_CELLS // len(design.columns))
        sample = design.sample(*training_rows(design, groups, budget, seed))
        if len(sample) < 2:
            raise LagwiseError("The history is too short to learn from. Shorten the gap or choose a simpler model.")
        # Filled-in features teach less than real ones, but a pooled model has to learn to forecast young series.
        gaps = np.isnan(sample.table)
        complete = ~gaps[:, gaps.mean(axis=0) < 0.5].any(axis=1)
        if not many and complete.mean() >= 0.5:
            sample = sample.where(complete)
        doubted: list[Family] = ["past_columns"] if screen and chosen.features is None else []
        kept = helpful(design, sample, FAMILIES if chosen.choose else doubted, doubted)
        notes: tuple[str, ...] = ()
        if not kept.all():
            dropped = {
                FAMILIES[family].lower() for family, keep in zip(families, kept, strict=False) if family and not keep
            }
            notes = (f"Left out for not helping within the training span: {listed(sorted(dropped))}.",)
            design, sample = design.keeping(kept), replace(sample, table=sample.table[:, kept])
        return Setup(design, sample, groups, scalings, notes)

    def _forecast(self, panel: Panel, request: Request) -> list[Prediction]:
        setup = self.set_up(panel, request.features, request.seed)
        design, stack, learn = setup.design, setup.design.stack, partial(self.learn, seed=request.seed)
        horizons = np.array([history.horizon for history in panel])
        origins, horizon = stack.edges[1:] - horizons - 1, int(horizons.max())
        trained = Trained.on(design, setup.sample, setup.groups, learn)
        errors = Errors.held_out(trained, setup.sample, learn, 3 if self.additive else 1, horizon)
        bands = Bands.of(errors, design, horizon)
        points, ahead = trained.forecast(origins, horizons)

        at = np.flatnonzero(origins[stack.series] - np.arange(len(stack.values)) >= 0)
        recent = origins[stack.series[at]] - at < max(
            1, min(MOST_FITTED, MOST_CELLS // len(design.columns)) // len(panel)
        )
        at = at[recent & (stack.depth[at] > (design.gap if design.reads_past else -1))]
        behind = design.sample(at, np.ones_like(at))
        fits = behind.base + trained.predict(behind)
        fit_edges, edges = np.searchsorted(at, stack.edges), np.concatenate([[0], np.cumsum(horizons)])
        explained = [parts_of(trained, rows) for rows in (behind, ahead)] if request.detail and self.additive else []
        coefficients = coefficients_of(trained) if self.additive and len(panel) <= 100 else {}
        predictions = []
        for place, (history, scaling) in enumerate(zip(panel, setup.scalings, strict=True)):
            past, future = slice(*fit_edges[place : place + 2]), slice(*edges[place : place + 2])
            length = len(history.values)
            positions = at[past] - origins[place] - 1 + length
            fitted = np.full(length, np.nan)
            fitted[positions] = scaling.undo(fits[past])
            parts = {}
            if explained:
                pieces = {
                    name: np.concatenate([part[past], explained[1][name][future]])
                    for name, part in explained[0].items()
                }
                for name, part in scaling.undo_parts(pieces).items():
                    parts[name] = np.full(length + history.horizon, np.nan)
                    parts[name][np.concatenate([positions, length + np.arange(history.horizon)])] = part
            predictions.append(
                Prediction(
                    scaling.undo(points[future]),
                    scaling.undo(bands.around(points[future], place)),
                    fitted,
                    is_mean=scaling.shape == "none" and bool(np.mean(history.values == 0) >= INTERMITTENT),
                    description=self._description(setup, scaling, len(panel), horizon),
                    notes=setup.notes,
                    coefficients=coefficients,
                    parts=parts,
                )
            )
        return predictions

    def _description(self, setup: Setup, scaling: Scaling, count: int, horizon: int) -> str:
        design, span, reach = setup.design, setup.design.stack.timeline.span, int(setup.groups[-1]) - 1
        families = listed([FAMILIES[family].lower() for family in dict.fromkeys(design.families) if family], most=8)
        shared = f", shared by {count:,} series" if count > 1 else ""
        target = {"none": "the value", "square_root": "the square root", "log": "the log"}[scaling.shape]
        level = "the last value" if design.level_width == 1 else f"the mean of the last {span(design.level_width)}"
        measured = {"recent_level": f", measured from {level}", "trend": ", measured from a straight line", "none": ""}
        how = ""
        if design.reads_past and reach < horizon:
            how = f", {span(reach)} at a time, feeding its forecasts back in"
        elif design.reads_past:
            how = ", directly for each step ahead"
        features = counted(len(design.columns), "feature")
        return f"{self.title} on {features} ({families}){shared}. It predicts {target}{measured[design.baseline]}{how}."


STEPS_AHEAD = Column("steps ahead", lambda rows: rows.step)
