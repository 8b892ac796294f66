"""Neural and pretrained models, in the `deep` extra. Nothing here imports torch until a model runs."""

from ..contract import Model
from .auto_max import AutoMax
from .chronos import Chronos2, ChronosBolt
from .networks import LSTM, NHITS, TCN, Autoformer

MODELS: tuple[type[Model], ...] = (LSTM, TCN, Autoformer, NHITS, Chronos2, ChronosBolt, AutoMax)
