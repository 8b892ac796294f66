"""From a trained model to each series' prediction, in that series' own units."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...features.contract import FAMILIES
from ...wording import counted, listed
from ..contract import Panel
from ..prediction import Prediction
from .bands import Bands
from .design import MOST_CELLS, STEPS_AHEAD, Sample
from .learners import Weights
from .scaling import Scaling
from .training import Trained

MOST_FITTED = 300_000
"""Fitted values over a whole panel. Each series gets its share, for its latest steps."""
MOST_WITH_COEFFICIENTS = 100
INTERMITTENT = 0.3
"""The share of zeros from which a least-squares forecast is called a mean, since the median would be far below it."""
_TARGETS = {"none": "the value", "square_root": "the square root", "log": "the log"}


@dataclass(frozen=True)
class Report:
    title: str
    trained: Trained
    bands: Bands
    additive: bool

    def predictions(self, panel: Panel, scalings: Sequence[Scaling], detail: bool) -> Iterator[Prediction]:
        trained, stack = self.trained, self.trained.design.stack
        horizons = np.array([history.horizon for history in panel])
        origins = stack.edges[1:] - horizons - 1
        points, ahead = trained.forecast(origins, horizons)
        behind = self._one_step_rows(origins)
        fits = behind.base + trained.predict(behind)
        split = [self._parts(rows) for rows in (behind, ahead)] if detail and self.additive else [{}, {}]
        coefficients = self._coefficients() if self.additive and len(panel) <= MOST_WITH_COEFFICIENTS else {}
        descriptions = {shape: self._description(shape, len(panel), int(horizons.min())) for shape in _TARGETS}
        pasts, futures = np.searchsorted(behind.at, stack.edges), np.searchsorted(ahead.at, stack.edges)
        for place, (history, scaling) in enumerate(zip(panel, scalings, strict=True)):
            past, future = slice(*pasts[place : place + 2]), slice(*futures[place : place + 2])
            length = len(history.values)
            steps = np.concatenate([behind.at[past], ahead.at[future]]) - origins[place] - 1 + length
            parts = {name: np.concatenate([part[past], split[1][name][future]]) for name, part in split[0].items()}
            parts = scaling.undo_parts(parts) if parts else {}
            yield Prediction(
                scaling.undo(points[future]),
                scaling.undo(self.bands.around(points[future], place)),
                _placed(scaling.undo(fits[past]), steps[: -history.horizon], length),
                is_mean=scaling.shape == "none" and bool(np.mean(history.values == 0) >= INTERMITTENT),
                description=descriptions[scaling.shape],
                coefficients=coefficients,
                parts={name: _placed(part, steps, length + history.horizon) for name, part in parts.items()},
            )

    def _one_step_rows(self, origins: Ints) -> Sample:
        design, stack = self.trained.design, self.trained.design.stack
        share = max(1, min(MOST_FITTED, MOST_CELLS // len(design.columns)) // len(origins))
        back = origins[stack.series] - np.arange(len(stack.values))
        at = np.flatnonzero((back >= 0) & (back < share) & (stack.depth > (design.gap if design.reads_past else -1)))
        return design.sample(at, np.ones_like(at))

    def _coefficients(self) -> dict[str, float]:
        """The intercept and the slopes for the first step ahead."""
        design, weights = self.trained.design, self.trained.predictors[0]
        assert isinstance(weights, Weights)
        slopes = dict(zip((column.name for column in design.columns), weights.slopes.tolist(), strict=True))
        intercept = weights.intercept + slopes.pop(STEPS_AHEAD.name, 0) * (1 + design.gap)
        return {"intercept": intercept, **{name: slope for name, slope in slopes.items() if slope}}

    def _parts(self, sample: Sample) -> dict[str, Floats]:
        """The level, and each family's effect as against its average in training. They add up to the prediction."""
        titles = np.array([FAMILIES[family] if family else "Level" for family in self.trained.design.families])
        parts = {title: np.zeros(len(sample)) for title in ("Level", *titles.tolist())}
        for weights, rows, table in self.trained.each(sample):
            assert isinstance(weights, Weights)
            for title, part in parts.items():
                own = titles == title
                part[rows] = (table[:, own] - weights.centre[own]) @ weights.slopes[own]
        parts["Level"] += sample.base + self.trained.predict(sample) - sum(parts.values())
        return parts

    def _description(self, shape: str, count: int, horizon: int) -> str:
        design, reach = self.trained.design, self.trained.reach
        span = design.stack.timeline.span
        families = listed([FAMILIES[family].lower() for family in dict.fromkeys(design.families) if family], most=8)
        features = counted(sum(map(bool, design.families)), "feature")
        shared = f", shared by {count:,} series" if count > 1 else ""
        level = "the last value" if design.level_width == 1 else f"the mean of the last {span(design.level_width)}"
        measured = {"recent_level": f", measured from {level}", "trend": ", measured from a straight line", "none": ""}
        how = f", {span(reach)} at a time, feeding its forecasts back in" if reach < horizon else ", directly"
        predicts = f"{_TARGETS[shape]}{measured[design.baseline]}{how if design.reads_past else ''}"
        return f"{self.title} on {features} ({families}){shared}. It predicts {predicts}."


def _placed(values: Floats, steps: Ints, length: int) -> Floats:
    result = np.full(length, np.nan)
    result[steps] = values
    return result
