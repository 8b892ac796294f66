"""Every smoother."""

from typing import Annotated

from pydantic import BeforeValidator, SerializeAsAny

from ..spec import Registry
from .contract import Smoother


def _smoothers() -> tuple[type[Smoother], ...]:
    from .averages import MovingAverage, MovingMedian, WeightedAverage
    from .exponential import Exponential, Holt, HoltWinters, Kalman
    from .filters import Butterworth, HodrickPrescott, SavitzkyGolay
    from .loess import Loess
    from .splines import RegressionSpline, SmoothingSpline

    return (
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
    )


SMOOTHERS = Registry("smoother", _smoothers)
AnySmoother = Annotated[SerializeAsAny[Smoother], BeforeValidator(SMOOTHERS.parse), SMOOTHERS]
