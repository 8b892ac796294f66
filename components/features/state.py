"""The shown series' features, and changes to them."""

from collections.abc import Sequence

import streamlit as st

from core.errors import LagwiseError
from core.features.contract import Feature
from core.features.overview import Overview, overview, periods_in_use
from core.inputs import horizon_of
from core.models.registry import MODELS
from core.models.regression.base import OnFeatures
from core.recipe import Recipe

from ..workspace import current

JUDGES = {kind.name: kind for kind in MODELS if issubclass(kind, OnFeatures)}
JUDGE_KEY, FIRST_JUDGE = "features:judge", "boosting"


def judge() -> OnFeatures:
    """The model that the page encodes the table for, and tests the features with."""
    return JUDGES[current().view.get(JUDGE_KEY, FIRST_JUDGE)]()


def with_periods() -> Recipe:
    """The recipe with the seasons that the models find in the shown series, so that the page shows their features."""
    data, recipe = current().shown, current().recipe
    return recipe.replace(periods=periods_in_use(data, recipe.preparation, recipe.periods))


def shown_overview() -> Overview:
    with st.spinner("Computing the features", show_time=True):
        data, recipe = current().shown, with_periods()
        return overview(data, horizon_of(data, recipe), recipe.features, recipe.events, recipe.periods, judge().style)


def save_features(features: Sequence[Feature], **more: object) -> None:
    """Keep these features, unless one of them is not installed."""
    workspace = current()
    if missing := next(filter(None, (feature.missing_extra() for feature in features)), None):
        raise LagwiseError(missing)
    workspace.change("features", workspace.recipe.features.replace(features=tuple(features), **more))
