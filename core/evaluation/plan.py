"""What one backtest depends on, and nothing else: a plan is its cache key."""

from collections.abc import Sequence
from typing import Self

from pydantic import Field

from ..features.settings import Events, FeatureSet
from ..models.contract import Model
from ..models.registry import AnyModel
from ..preparation.settings import Preparation
from ..recipe import Recipe
from ..spec import Spec


class Fold(Spec):
    """One cut of a panel, counted from its end, where every series ends."""

    back: int = Field(default=0, ge=0)
    """Steps after the origin. The final forecast has none."""
    window: int | None = Field(default=None, ge=1)
    """Steps of history up to the origin; None for all."""


class Plan(Spec):
    model: AnyModel
    folds: tuple[Fold, ...]
    """Earliest origin first."""
    horizon: int
    gap: int = 0
    preparation: Preparation = Field(default_factory=Preparation)
    periods: tuple[float, ...] | None = None
    events: Events = Field(default_factory=Events)
    features: FeatureSet = Field(default_factory=FeatureSet)
    floor_at_zero: bool = True
    detail: bool = False
    """Keep the last fold's fitted values and tables, and a final forecast's parts and paths."""
    fallback: bool = False
    """A series that fails gets a labelled seasonal naive forecast."""

    @classmethod
    def of(cls, recipe: Recipe, model: Model, folds: Sequence[Fold], horizon: int, **more: object) -> Self:
        """The part of `recipe` that `model` depends on."""
        can = model.abilities
        return cls.parse(
            {
                "model": model,
                "folds": sorted(folds, key=lambda fold: -fold.back),
                "horizon": horizon,
                "preparation": recipe.preparation,
                "periods": recipe.periods,
                "events": recipe.events if can.regressors or can.features else Events(),
                "features": recipe.features if can.features else FeatureSet(),
                "floor_at_zero": recipe.floor_at_zero,
                **more,
            }
        )
