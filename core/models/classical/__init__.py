"""Baselines and statistical models."""

from ..contract import Model
from .baselines import Naive, SeasonalNaive

MODELS: tuple[type[Model], ...] = (Naive, SeasonalNaive)
