"""The settings that a search may try, read from a model's own fields."""

import math
from collections.abc import Callable
from types import NoneType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import numpy as np
from pydantic.fields import FieldInfo

from ..contract import Model

Draw = Callable[[Any, np.random.Generator], Any]
"""A value to try, given the best one so far."""

FIXED = ("seed", "seconds", "edition")
"""Luck, a time budget and which weights to download are not for a search to choose."""
FEW = 12
"""Up to this many whole numbers are orders, where the low ones are the likely ones."""


def search_space(model: Model) -> dict[str, Draw]:
    """Each switch, list of options and number with a lower bound that `model` has, and how to vary it."""
    draws = {name: _draw_for(info) for name, info in type(model).model_fields.items() if name not in FIXED}
    return {name: draw for name, draw in draws.items() if draw is not None}


def _draw_for(info: FieldInfo) -> Draw | None:
    kind, marks = info.annotation, list(info.metadata)
    if get_origin(kind) is Union:
        kind = next(argument for argument in get_args(kind) if argument is not NoneType)
    if get_origin(kind) is Annotated:
        kind, *more = get_args(kind)
        marks += [mark for each in more for mark in getattr(each, "metadata", [each])]
    if kind is bool or get_origin(kind) is Literal:
        options = get_args(kind) or (False, True)
        return lambda best, random: options[random.integers(len(options))]
    low, high = (
        next((float(getattr(mark, name)) for mark in marks for name in names if hasattr(mark, name)), None)
        for names in (("ge", "gt"), ("le", "lt"))
    )
    if kind not in (int, float) or low is None:
        return None
    return _number(kind is int, low, math.inf if high is None else high)


def _number(whole: bool, low: float, high: float) -> Draw:
    def draw(best: float | None, random: np.random.Generator) -> float:
        if whole and high - low <= FEW:
            return int(min(high, low + random.geometric(0.4) - 1))
        if not whole and high - low <= 1 and (not best or random.random() < 0.5):
            value = random.uniform(low, high)
        elif best:
            # Penalties and rates matter by their order of magnitude; counts cost time, so they move less.
            value = best * math.exp(random.normal(0, 0.7 if whole else 1.5))
        else:
            value = low + math.exp(random.uniform(0, 3.5))
        return int(np.clip(round(value), low, high)) if whole else float(np.clip(float(f"{value:.2g}"), low, high))

    return draw
