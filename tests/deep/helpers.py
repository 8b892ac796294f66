"""What the tests of the deep extra share."""

import os
from functools import cache

import pytest

from core.errors import LagwiseError
from core.models.deep.weights import weights_of
from core.models.registry import MODELS

needs_extra = pytest.mark.skipif(
    any(MODELS[name].missing_extra() for name in ("lstm", "chronos2")), reason="the deep extra is missing"
)
TINY_BOLT = MODELS.parse({"kind": "chronos_bolt", "edition": "tiny"})


def with_weights(model):
    """`model`, once any weights are here. Only CI must be able to fetch them; elsewhere the test is skipped."""
    for weights in weights_of([model]):
        if failure := _fetch(weights):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(failure)
    return model


@cache
def _fetch(weights):
    try:
        weights.fetch()
    except LagwiseError as error:
        return str(error)
    return None
