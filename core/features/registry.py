"""Every kind of feature, one line each."""

from typing import Annotated

from pydantic import BeforeValidator, SerializeAsAny

from ..spec import Registry
from .contract import Feature


def _features() -> tuple[type[Feature], ...]:
    from .kinds import calendar, cluster, columns, extracted, history, holidays, lags, patterns, windows

    return (
        calendar.Calendar,
        calendar.Fourier,
        calendar.Kernel,
        columns.Interaction,
        holidays.Holidays,
        holidays.EventDistance,
        lags.Lags,
        lags.SeasonalLags,
        lags.NestedLags,
        lags.LagPair,
        lags.YearBefore,
        windows.Rolling,
        windows.Tiled,
        windows.Expanding,
        windows.SeasonalWindow,
        windows.Weighted,
        windows.SeasonalProfile,
        history.LifeSoFar,
        patterns.Regime,
        patterns.Anomaly,
        extracted.Traits,
        extracted.Catch22,
        extracted.Tsfresh,
        cluster.Cluster,
        columns.PastColumns,
        columns.KnownColumns,
    )


FEATURES = Registry("feature", _features)
AnyFeature = Annotated[SerializeAsAny[Feature], BeforeValidator(FEATURES.parse), FEATURES]
