"""The lessons, in order."""

from ..spec import Registry
from .ageing import BandsAndAge
from .contract import Lesson
from .exponential import ThreeWeights
from .fancy import SimpleOrFancy
from .guessing import GuessTheOrder
from .lag_table import SeriesToTable
from .leakage import ShuffledOrByTime
from .partial import DirectOrPassedOn
from .parts import BuildASeries
from .removing import TakeAway
from .shop import ShopStock
from .smoothing import Neighbourhood
from .stationary import StayOrWander

LESSONS: Registry[Lesson] = Registry(
    "lesson",
    lambda: (
        BuildASeries,
        StayOrWander,
        TakeAway,
        DirectOrPassedOn,
        ShopStock,
        GuessTheOrder,
        Neighbourhood,
        ThreeWeights,
        SeriesToTable,
        ShuffledOrByTime,
        BandsAndAge,
        SimpleOrFancy,
    ),
)
