"""A blend of models that the user picks."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from ...arrays import Floats
from ...wording import listed, percent
from ..contract import Model, Outcome, Panel, Request
from ..history import History
from ..prediction import Prediction
from .members import Combined, Member, for_member, member


class Blend(Combined):
    """Averages the forecasts of the models you pick. Their errors partly cancel, so a blend often beats them all.

    The bands are averaged quantile by quantile (Lichtendahl, Grushka-Cockayne and Winkler 2013).
    """

    name = "blend"
    title = "Blend"

    members: tuple[Member, ...] = Field(
        default_factory=lambda: (member("ets"), member("theta")), min_length=1, max_length=12
    )
    method: Literal["mean", "median"] = Field(
        default="mean", title="Average", description="The median ignores one wild member, and takes no weights."
    )
    weights: tuple[Annotated[float, Field(gt=0)], ...] | None = None
    """One for each member, in any units; None for equal weights."""

    @model_validator(mode="after")
    def _weights_fit(self) -> Self:
        if self.weights is not None and (len(self.weights) != len(self.members) or self.method == "median"):
            raise ValueError("Give a blend one weight for each member, and none if it takes the median")
        return self

    @property
    def inside(self) -> tuple[Model, ...]:
        return self.members

    def predict(self, panel: Panel, request: Request) -> list[Outcome]:
        plain = Request(request.features, request.seed)
        each = [inner.predict(for_member(panel, inner), plain) for inner in self.members]
        return [self._blend(history, outcomes, request) for history, *outcomes in zip(panel, *each, strict=True)]

    def _blend(self, history: History, outcomes: Sequence[Outcome], request: Request) -> Outcome:
        labels = [inner.label for inner in self.members]
        for label, outcome in zip(labels, outcomes, strict=True):
            if isinstance(outcome, str):
                return f"Its member {label} failed. {outcome}"
        made = [outcome for outcome in outcomes if isinstance(outcome, Prediction)]
        shares = np.array(self.weights or [1.0] * len(made))
        shares /= shares.sum()

        def average(arrays: list[Floats]) -> Floats:
            return np.asarray(np.median(arrays, axis=0) if self.method == "median" else np.tensordot(shares, arrays, 1))

        fitted = [one.fitted for one in made if one.fitted is not None]
        weighted = [f"{label} ({percent(share)})" for label, share in zip(labels, shares, strict=True)]
        told = [one.description for one in made]
        points = {"time": history.future} | {label: one.point for label, one in zip(labels, made, strict=True)}
        return Prediction(
            average([one.point for one in made]),
            average([np.sort(one.quantiles) for one in made]),
            average(fitted) if len(fitted) == len(made) else None,
            is_mean=any(one.is_mean for one in made),
            description=" ".join([f"The {self.method} of {listed(weighted if self.weights else labels, 12)}.", *told]),
            notes=tuple(dict.fromkeys(note for one in made for note in one.notes)),
            tables={"Each member's forecast, before any transform is undone or floor applied": pd.DataFrame(points)}
            if request.detail
            else {},
        )
