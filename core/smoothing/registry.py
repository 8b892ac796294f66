"""Every smoother."""

from typing import Annotated

from pydantic import BeforeValidator, SerializeAsAny

from ..spec import Registry
from .averages import MovingAverage, MovingMedian, WeightedAverage
from .contract import Smoother
from .exponential import Exponential, Holt, HoltWinters, Kalman
from .filters import Butterworth, HodrickPrescott, SavitzkyGolay
from .loess import Loess
from .splines import RegressionSpline, SmoothingSpline

SMOOTHERS: Registry[Smoother] = Registry(
    "smoother",
    (
        Loess,
        MovingAverage,
        WeightedAverage,
        MovingMedian,
        Exponential,
        Holt,
        HoltWinters,
        RegressionSpline,
        SmoothingSpline,
        SavitzkyGolay,
        HodrickPrescott,
        Butterworth,
        Kalman,
    ),
)

AnySmoother = Annotated[SerializeAsAny[Smoother], BeforeValidator(SMOOTHERS.parse), SMOOTHERS]
