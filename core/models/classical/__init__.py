"""Baselines and statistical models."""

from ..contract import Model
from .arfima import Arfima
from .arima import Ar, Arima, Arma, Armax, Harmonic, Ma, Sarima, Sarimax
from .baselines import Drift, Mean, MovingAverage, Naive, SeasonalNaive
from .ces import Ces
from .ets import Ets, Holt, HoltWinters, Ses
from .gam import Gam
from .intermittent import Adida, Croston, Tsb
from .mstl import Mstl
from .prophet import Prophet
from .theta import Theta
from .var import Var
from .varying import TimeVarying

MODELS: tuple[type[Model], ...] = (
    *(Mean, Naive, SeasonalNaive, Drift, MovingAverage),
    *(Ses, Holt, HoltWinters, Ets, Theta, Ces),
    *(Ar, Ma, Arma, Armax, Arima, Sarima, Sarimax, Harmonic, Arfima),
    *(Mstl, Gam, Prophet),
    *(TimeVarying, Var),
    *(Croston, Tsb, Adida),
)
