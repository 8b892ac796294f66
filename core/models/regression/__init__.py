"""Models that learn from the table of features."""

from ..contract import Model
from .linear import ElasticNet, Linear, Ridge
from .nonlinear import Boosting, Forest, Perceptron

MODELS: tuple[type[Model], ...] = (Linear, Ridge, ElasticNet, Forest, Boosting, Perceptron)
