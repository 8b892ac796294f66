"""Trees and a small neural network on the features."""

from typing import Any

import numpy as np
from pydantic import Field

from ...arrays import Floats
from ..contract import Abilities
from .base import OnFeatures
from .learners import Predictor, least_squares, standardised
from .linear import FAMILY


class Flexible(OnFeatures):
    """A scikit-learn estimator, on standardised numbers."""

    linear_start: bool = Field(
        default=True,
        title="Start from a linear fit",
        description="Learn only what a ridge regression misses, which needs far less data and follows trends.",
    )

    def estimator(self, rows: int, seed: int) -> Any:
        raise NotImplementedError

    def learn(self, table: Floats, target: Floats, seed: int) -> Predictor:
        start = least_squares(table, target, None if self.linear_start else np.inf)
        missed = target - start(table)
        unit = float(missed.std())
        if unit <= 1e-9 * target.std() or unit == 0:
            return start
        scaled, centre, spread = standardised(table)
        # Rounded, so that a change of units cannot tip a split between values that differ only in their last digits.
        method = self.estimator(len(table), seed).fit(scaled.round(6), (missed / unit).round(6))
        return lambda rows: start(rows) + unit * method.predict(((rows - centre) / spread).round(6))


class Forest(Flexible):
    """The average of many decision trees, each grown on a sample of the rows and the features.

    Breiman (2001).
    """

    name = "forest"
    title = "Random forest"
    abilities = Abilities(FAMILY, 70, shortest=12, regressors=True, features=True)
    style = "trees"

    trees: int = Field(default=60, ge=10, le=500, title="Trees")
    leaf_size: int = Field(default=5, ge=1, le=200, title="Fewest rows in a leaf")
    feature_share: float = Field(default=0.33, ge=0.05, le=1, title="Share of features tried at a split")

    def estimator(self, rows: int, seed: int) -> Any:
        from sklearn.ensemble import RandomForestRegressor

        return RandomForestRegressor(
            self.trees,
            min_samples_leaf=self.leaf_size,
            max_features=float(self.feature_share),
            max_samples=min(rows, max(5_000, rows // 8)),
            random_state=seed,
        )


class Boosting(Flexible):
    """Small decision trees added one by one, each correcting those before. It finds thresholds and interactions.

    Friedman (2001), on binned features.
    """

    name = "boosting"
    title = "Gradient boosting"
    abilities = Abilities(FAMILY, 75, shortest=12, regressors=True, features=True)
    style = "trees"

    trees: int | None = Field(
        default=None, ge=1, le=5_000, title="Trees", description="Left empty, more for more rows."
    )
    learning_rate: float = Field(default=0.1, ge=0.01, le=1, title="Learning rate")
    leaves: int | None = Field(default=None, ge=2, le=1_000, title="Leaves in a tree")
    leaf_size: int = Field(default=20, ge=1, le=200, title="Fewest rows in a leaf")

    def estimator(self, rows: int, seed: int) -> Any:
        from sklearn.ensemble import HistGradientBoostingRegressor

        return HistGradientBoostingRegressor(
            learning_rate=self.learning_rate,
            max_iter=self.trees or int(np.clip(np.sqrt(rows) * 0.6, 20, 200)),
            max_leaf_nodes=self.leaves or int(np.clip(np.sqrt(rows) / 6, 4, 48)),
            min_samples_leaf=self.leaf_size,
            max_features=0.5,
            max_bins=127,
            early_stopping=False,
            random_state=seed,
        )


class Perceptron(Flexible):
    """A small neural network on the features."""

    name = "mlp"
    title = "Neural network (MLP)"
    abilities = Abilities(FAMILY, 85, shortest=24, regressors=True, features=True)

    units: int = Field(default=48, ge=2, le=256, title="Units in a layer")
    layers: int = Field(default=1, ge=1, le=4, title="Hidden layers")
    epochs: int = Field(default=20, ge=1, le=500, title="Passes over the rows")
    penalty: float = Field(default=1.0, ge=0, title="Weight penalty")

    def estimator(self, rows: int, seed: int) -> Any:
        from sklearn.neural_network import MLPRegressor

        return MLPRegressor(
            hidden_layer_sizes=(self.units,) * self.layers,
            alpha=self.penalty,
            batch_size=min(rows, int(np.clip(rows // 40, 16, 512))),
            learning_rate_init=0.003,
            max_iter=self.epochs,
            random_state=seed,
        )
