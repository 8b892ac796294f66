"""Linear models on the features."""

from functools import partial

import numpy as np
from pydantic import Field

from ...arrays import Floats
from ..contract import Abilities
from .base import OnFeatures
from .learners import BLOCKS, PENALTIES, Learn, Predictor, Weights, least_squares, standardised

FAMILY = "On the features"
PENALTY_HELP = "On standardised features. Left empty, it is chosen on held-out stretches of the training span."


class Additive(OnFeatures):
    additive = True
    budget = 90_000


class Linear(Additive):
    """Least squares on the features: each one adds a fixed amount per unit."""

    name = "linear"
    title = "Linear regression"
    abilities = Abilities(FAMILY, 45, shortest=8, regressors=True, features=True)

    def learn(self, table: Floats, target: Floats, seed: int) -> Predictor:
        return least_squares(table, target)

    def learner(self, values_a_feature: float, suggested: bool, seed: int) -> tuple[Learn, tuple[str, ...]]:
        # Someone who picked the features expects the textbook fit, for as long as there is one.
        if values_a_feature >= (15 if suggested else 2):
            return super().learner(values_a_feature, suggested, seed)
        note = "There are few values for so many features, so the slopes are shrunk as in ridge regression."
        return partial(least_squares, penalty=None), (note,)


class Ridge(Additive):
    """Linear regression with its slopes shrunk towards zero, which steadies many or similar features.

    Hoerl and Kennard (1970).
    """

    name = "ridge"
    title = "Ridge regression"
    abilities = Abilities(FAMILY, 47, shortest=8, regressors=True, features=True)

    penalty: float | None = Field(default=None, ge=0, title="Penalty", description=PENALTY_HELP)

    def learn(self, table: Floats, target: Floats, seed: int) -> Predictor:
        return least_squares(table, target, self.penalty)


class ElasticNet(Additive):
    """Linear regression that shrinks its slopes, and sets those of useless features to exactly zero.

    Zou and Hastie (2005).
    """

    name = "elastic_net"
    title = "Elastic net"
    abilities = Abilities(FAMILY, 49, shortest=8, regressors=True, features=True)

    penalty: float | None = Field(default=None, gt=0, title="Penalty", description=PENALTY_HELP)
    lasso_share: float = Field(default=0.5, ge=0.05, le=1, title="Lasso share", description="At 1 this is the lasso.")

    def learn(self, table: Floats, target: Floats, seed: int) -> Predictor:
        from sklearn import linear_model

        scaled, centre, spread = standardised(table)
        mean, unit = float(target.mean()), float(target.std())
        if unit == 0:
            return Weights(centre, np.zeros(len(centre)), mean)
        shared = {"l1_ratio": self.lasso_share, "fit_intercept": False, "precompute": True}
        if self.penalty is None:
            method = linear_model.ElasticNetCV(alphas=PENALTIES[:-2], cv=min(BLOCKS, len(target)), tol=1e-3, **shared)
        else:
            method = linear_model.ElasticNet(self.penalty, **shared)
        return Weights(centre, method.fit(scaled, (target - mean) / unit).coef_ * unit / spread, mean)
