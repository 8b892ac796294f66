"""Baselines and statistical models."""

from ..contract import Model
from .arima import Ar, Arima, Arma, Armax, Harmonic, Ma, Sarima, Sarimax
from .baselines import Naive, SeasonalNaive
from .ets import Ets, Holt, HoltWinters, Ses
from .prophet import Prophet
from .theta import Theta

MODELS: tuple[type[Model], ...] = (
    *(Naive, SeasonalNaive),
    *(Ses, Holt, HoltWinters, Ets, Theta),
    *(Ar, Ma, Arma, Armax, Arima, Sarima, Sarimax, Harmonic),
    Prophet,
)
