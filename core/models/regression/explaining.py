"""What a linear fit says: its coefficients, and its forecast split by family of features."""

import numpy as np

from ...arrays import Floats
from ...features.contract import FAMILIES
from .design import Sample
from .learners import Weights
from .training import Trained


def coefficients_of(trained: Trained) -> dict[str, float]:
    """The intercept and slopes for the first step ahead."""
    weights = trained.predictors[0]
    assert isinstance(weights, Weights)
    named = zip(trained.design.columns, trained.design.families, weights.slopes.tolist(), strict=True)
    return {"intercept": weights.intercept, **{column.name: slope for column, family, slope in named if family}}


def parts_of(trained: Trained, sample: Sample) -> dict[str, Floats]:
    """The level, and each family's effect as against its average in training. They add up to the prediction."""
    titles = np.array([FAMILIES[family] if family else "Level" for family in trained.design.families])
    parts = {"Level": sample.base.copy()} | {str(title): np.zeros(len(sample)) for title in titles if title != "Level"}
    for weights, rows, table in trained.each(sample):
        assert isinstance(weights, Weights)
        parts["Level"][rows] += weights.mean
        for title, part in parts.items():
            own = titles == title
            part[rows] += (table[:, own] - weights.centre[own]) @ weights.slopes[own]
    return parts
