"""What every model on the features does, whatever its learner."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from ...arrays import Floats, Ints
from ...errors import LagwiseError, reason
from ...features.contract import Column, Family, Style
from ...features.settings import FeatureSet
from ...features.stack import Stack
from ...features.suggest import main_period
from ...features.table import columns_of, periods_of
from ..contract import Model, Outcome, Panel, Request
from ..history import History
from ..prediction import Prediction
from ..spikes import without_spikes
from .bands import Bands, Errors
from .design import MOST_CELLS, STEPS_AHEAD, Baseline, Design, Sample, recent_level, step_groups, training_rows
from .learners import Learn, Predictor
from .pooling import with_series_traits
from .reporting import Report
from .scaling import Scaling, Shape, scalings_of
from .selection import helpful
from .training import Trained

LONGEST = 100_000
"""Values of one series that are read. Earlier ones add time and little else."""
MOST_POSITIONS = 4_000_000
COPIES = 5
FEW = 100
"""With fewer values than this, all steps ahead share one fit, and no return to a long-run mean is looked for."""


@dataclass(frozen=True)
class Setup:
    """A panel made ready for a learner."""

    design: Design
    sample: Sample
    groups: Ints
    scalings: Sequence[Scaling]
    learn: Learn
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

    def learner(self, values_a_feature: float, suggested: bool, seed: int) -> tuple[Learn, tuple[str, ...]]:
        """What learns in every fit of one forecast, with any notes on it."""
        return partial(self.learn, seed=seed), ()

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

    def set_up(self, panel: Panel, chosen: FeatureSet, seed: int = 0) -> Setup:
        """Scale the panel, describe its columns, and tabulate the rows to train on."""
        many = len(panel) > 1
        notes: tuple[str, ...] = ()
        if not many:
            history, notes = without_spikes(panel[0])
            panel = [history]
        horizon = int(np.median([history.horizon for history in panel]))
        stack = Stack.of_histories(panel, periods_of(panel), min(LONGEST, max(MOST_POSITIONS // len(panel), 120)))
        stack = with_series_traits(stack, panel) if many else stack
        described = columns_of(chosen, stack, horizon, self.style)
        if not described:
            raise LagwiseError("No feature applies to this data. Tick a family on the Features page.")
        levels = any(column.units == "level" for _, column in described)
        baseline = self.baseline or ("recent_level" if levels else "none" if self.additive and not many else "trend")
        period, shape = main_period(stack), self.scale or (None if baseline == "recent_level" else "none")
        scalings = scalings_of([history.values for history in panel], shape, period)
        pieces = np.split(stack.values, stack.edges[1:-1])
        stack = replace(stack, values=np.concatenate(list(map(Scaling.apply, scalings, pieces, strict=True))))
        families: list[Family | None] = [family for family, _ in described]
        design = Design(stack, [column for _, column in described], families, baseline, period, chosen.gap)
        reach = max(1, min(horizon, stack.clock.seen // 3)) if self.strategy == "direct" and design.reads_past else 1
        design = design.with_recent_causes() if baseline == "recent_level" else design
        design = design.adding(STEPS_AHEAD) if reach > 1 else design
        if baseline == "recent_level" and not many and stack.clock.seen >= FEW:
            # With the level itself as a feature, forecasts can return to a long-run mean, if the series does.
            design = design.adding(Column("recent level", partial(recent_level, period), on_trial=True))
        groups = step_groups(reach, self.additive and int(stack.observed.sum()) >= FEW)
        budget = min(self.budget * (8 if many else 1), MOST_CELLS // len(design.columns))
        if not self.additive:
            # Copies of a target at every step ahead would let a tree give one value a leaf of its own.
            budget = min(budget, COPIES * int(stack.observed.sum()))
        sample = design.sample(*training_rows(design, groups, budget, seed))
        if len(sample) < 2:
            raise LagwiseError("The history is too short to learn from. Shorten the gap or choose a simpler model.")
        # Filled-in features teach less than real ones, but a pooled model has to learn to forecast young series.
        gaps = np.isnan(sample.table)
        complete = ~gaps[:, gaps.mean(axis=0) < 0.5].any(axis=1)
        if not many and complete.mean() >= 0.5:
            sample = sample.where(np.flatnonzero(complete))
        kept, left_out = helpful(design, sample, chosen.choose)
        if not kept.all():
            design, sample = design.keeping(kept), replace(sample, table=sample.table[:, kept])
        evidence = len(np.unique(sample.at)) / len(design.columns)
        learn, remarks = self.learner(evidence, chosen.features is None, seed)
        return Setup(design, sample, groups, scalings, learn, (*notes, *left_out, *remarks))

    def _forecast(self, panel: Panel, request: Request) -> list[Prediction]:
        setup = self.set_up(panel, request.features, request.seed)
        horizon = max(history.horizon for history in panel)
        trained = Trained.on(setup.design, setup.sample, setup.groups, setup.learn)
        errors = Errors.held_out(trained, setup.sample, setup.learn, 3 if self.additive else 1, horizon)
        report = Report(self.title, trained, Bands.of(errors, setup.design, horizon), self.additive)
        return [replace(one, notes=setup.notes) for one in report.predictions(panel, setup.scalings, request.detail)]
