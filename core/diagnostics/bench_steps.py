"""The transforms of the stationarity bench. They see the whole series, so they are for looking, not for scoring."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import BeforeValidator, Field, SerializeAsAny

from ..arrays import Floats
from ..errors import LagwiseError
from ..smoothing.filters import HodrickPrescott
from ..spec import Kind, Registry
from .profiles import detrended, least_squares, running_mean, without_season

Period = Annotated[float | None, Field(ge=2, title="Period", description="In steps.")]


class Step(Kind):
    """One transform."""

    def apply(self, values: Floats, periods: Sequence[float]) -> Floats:
        """The transformed values. If there are fewer, the first were lost."""
        raise NotImplementedError

    def treats(self, period: float, periods: Sequence[float]) -> bool:
        """Whether it sets out to remove the season of this period."""
        return False


class Log(Step):
    """Turns percentage changes into even steps, which steadies swings that grow with the level."""

    name: ClassVar[str] = "log"
    title: ClassVar[str] = "Log"

    def apply(self, values: Floats, periods: Sequence[float]) -> Floats:
        return np.log(_positive(values, self))


class BoxCox(Step):
    """A power between a log (0) and no change (1), chosen to make the swings most even."""

    name: ClassVar[str] = "box_cox"
    title: ClassVar[str] = "Box-Cox"

    power: float | None = Field(default=None, ge=-2, le=2, title="Power")

    def apply(self, values: Floats, periods: Sequence[float]) -> Floats:
        # Imported here, since the recipe loads this module and the transforms load the models.
        from ..preparation.transforms import box_cox, guerrero

        values, block = _positive(values, self), round(periods[0]) if periods else len(values) // 20
        return box_cox(values, guerrero(values, block) if self.power is None else self.power)[0]


class Detrend(Step):
    """Takes away a fitted line or parabola."""

    name: ClassVar[str] = "detrend"
    title: ClassVar[str] = "Detrend"

    shape: Literal["linear", "quadratic"] = Field(default="linear", title="Shape")

    def apply(self, values: Floats, periods: Sequence[float]) -> Floats:
        return detrended(values, 1 if self.shape == "linear" else 2)


class HodrickPrescottCycle(Step):
    """Takes away a flexible trend. What is left passes the tests almost whatever the series, so read it with care."""

    name: ClassVar[str] = "hodrick_prescott"
    title: ClassVar[str] = "Hodrick-Prescott"

    penalty: float = Field(default=1600, gt=0, le=1e12, title="Penalty (lambda)")

    def apply(self, values: Floats, periods: Sequence[float]) -> Floats:
        return values - HodrickPrescott(penalty=self.penalty).apply(np.arange(len(values), dtype=float), values)


class Difference(Step):
    """The change from each step to the next."""

    name: ClassVar[str] = "difference"
    title: ClassVar[str] = "Difference"

    def lag(self, periods: Sequence[float]) -> int:
        return 1

    def apply(self, values: Floats, periods: Sequence[float]) -> Floats:
        lag = self.lag(periods)
        if len(values) < lag + 3:
            raise LagwiseError(f"Too few values are left to take a difference of {lag:,}. Remove a step.")
        return values[lag:] - values[:-lag]


class SeasonalDifference(Difference):
    """The change from the same point in the cycle before."""

    name: ClassVar[str] = "seasonal_difference"
    title: ClassVar[str] = "Seasonal difference"

    period: Period = None

    def lag(self, periods: Sequence[float]) -> int:
        # A week's difference removes the day's season too.
        chosen = _periods(self, self.period, periods)
        return round(max(period for period in chosen if (period / chosen[0]).is_integer()))

    def treats(self, period: float, periods: Sequence[float]) -> bool:
        return self.lag(periods) % round(period) == 0


class SeasonRemoval(Step):
    """Takes away a fixed seasonal shape: of its own period, or else of each of the series' periods."""

    period: Period = None

    def treats(self, period: float, periods: Sequence[float]) -> bool:
        return ((self.period or period) / period).is_integer()


class SeasonalMeans(SeasonRemoval):
    """Takes away the average effect of each point in the cycle."""

    name: ClassVar[str] = "seasonal_means"
    title: ClassVar[str] = "Remove seasonal means"

    def apply(self, values: Floats, periods: Sequence[float]) -> Floats:
        for period in _periods(self, self.period, periods, len(values)):
            values = without_season(values, period)
        return values


class FourierTerms(SeasonRemoval):
    """Takes away a smooth seasonal wave made of a few sines and cosines."""

    name: ClassVar[str] = "fourier"
    title: ClassVar[str] = "Remove Fourier terms"

    pairs: int = Field(default=3, ge=1, le=12, title="Pairs", description="More pairs allow a sharper shape.")

    def apply(self, values: Floats, periods: Sequence[float]) -> Floats:
        for period in _periods(self, self.period, periods, len(values)):
            angles = 2 * np.pi * np.arange(len(values)) / period
            pairs = range(1, min(self.pairs, int(period / 2)) + 1)
            waves = [wave(k * angles) for k in pairs for wave in (np.cos, np.sin) if wave is np.cos or 2 * k < period]
            trend = running_mean(values, period)
            values = trend + least_squares(waves, values - trend)[2]
        return values


def _positive(values: Floats, step: Step) -> Floats:
    if values.min() <= 0:
        raise LagwiseError(f"{step.title} needs values above zero. Put it first in the chain, or remove it.")
    return values


def _periods(step: Step, own: float | None, periods: Sequence[float], length: float = np.inf) -> Sequence[float]:
    if not own and not periods:
        raise LagwiseError(f"'{step.title}' needs a period, and none was found. Type one, or remove the step.")
    if own and own > length / 2:
        raise LagwiseError(f"A period of {own:g} does not fit twice in {length:,} values. Type a shorter one.")
    return [own] if own else periods


STEPS: Registry[Step] = Registry(
    "bench step",
    lambda: (Log, BoxCox, Detrend, HodrickPrescottCycle, Difference, SeasonalDifference, SeasonalMeans, FourierTerms),
)
AnyStep = Annotated[SerializeAsAny[Step], BeforeValidator(STEPS.parse), STEPS]
