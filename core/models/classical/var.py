"""Vector autoregression (Lütkepohl, 2005), estimated by statsmodels."""

from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from ...arrays import Floats, waves
from ...errors import LagwiseError
from ...spec import Column
from ...wording import counted, listed
from ..contract import Abilities, Request
from ..history import History
from ..prediction import Prediction
from .arima import seasonal_waves
from .harmonics import least_squares
from .orders import choose_differences
from .window import Estimate, Statistical, Window, linear_errors

LONGEST = 5_000
MOST_COLUMNS = 4
MOST_LAGS = 8


class Var(Statistical):
    """Forecasts the series and other columns together, each from the recent past of all."""

    name = "var"
    title = "VAR (vector autoregression)"
    abilities = Abilities("Regression", complexity=36, shortest=12)

    columns: Annotated[tuple[str, ...], Column("numeric")] = Field(
        (),
        max_length=20,
        title="Columns",
        description=f"Past-only columns. Empty takes the {MOST_COLUMNS} that best lead the series.",
    )
    lags: int | None = Field(
        None, ge=1, le=12, title="Lags", description="How many past steps of each column are used."
    )
    differenced: bool | None = Field(
        None, title="Model the changes", description="For columns that wander. Empty decides by the KPSS test."
    )

    def check(self, history: History) -> None:
        super().check(history)
        usable = _numbers(history).columns
        if lacking := [name for name in self.columns if name not in usable]:
            raise LagwiseError(
                f"'{lacking[0]}' is not a past-only column of numbers. Give it that role or choose another."
            )
        if usable.empty:
            raise LagwiseError("VAR needs another column of numbers that is past-only. Add one, or choose ARIMA.")

    def estimate(self, history: History, request: Request) -> Prediction:
        from statsmodels.tsa.vector_ar.var_model import VAR

        window = Window.of(history, history.periods).with_waves_in_reach(LONGEST)
        length, horizon = window.length, history.horizon
        others, table, parts = _adjusted(window)
        chosen = self._choose(others, table)
        table, others = table[:, [0, *chosen]], others.iloc[:, np.array(chosen) - 1]
        names, sizes = ["The series", *others], np.append(window.scale, others.std())
        differenced = self.differenced
        if differenced is None:
            differenced = choose_differences(table[:, 0], np.empty((length, 0)), 1, {}).d > 0
        modelled = np.diff(table, axis=0) if differenced else table
        room = (len(modelled) - len(names) - 2) // (len(names) + 1)
        if (self.lags or 1) > room:
            raise LagwiseError(f"{length:,} values are too few for these columns and lags. Use fewer, or add history.")
        model = VAR(modelled)
        lags = self.lags or _choose_lags(model, min(max(room // 3, 1), MOST_LAGS))
        fit = model.fit(lags)

        ahead = fit.forecast(modelled[-lags:], horizon)[:, 0]
        strengths, directions = np.linalg.eigh(fit.sigma_u)
        responses = fit.ma_rep(horizon)[:horizon, 0] @ directions * np.sqrt(np.maximum(strengths, 0))
        if differenced:
            ahead, responses = table[-1, 0] + ahead.cumsum(), responses.cumsum(axis=0)
        spread, deviations = linear_errors(responses, request)
        errors = np.append(np.full(lags + differenced, np.nan), fit.resid[:, 0])
        effects = fit.coefs[:, 0] * window.scale / sizes
        what = "changes" if differenced else "values"
        estimate = Estimate(
            np.append(table[:, 0] - errors, ahead) + sum(parts.values(), np.zeros(1)),
            spread,
            fit.df_resid,
            f"VAR({lags}): forecasts from {counted(lags, 'step')} of past {what} of {listed(['the series', *others])}.",
            {
                f"{name}, lag {lag}": effect
                for lag, row in enumerate(effects, 1)
                for name, effect in zip(names, row, strict=True)
            },
            parts,
            deviations=deviations,
        )
        left = [name for name in self.columns if name not in others]
        notes = [f"Left out {listed(left)}, which the other columns already account for."] if left else []
        return window.prediction(estimate, request, *notes)

    def _choose(self, others: pd.DataFrame, table: Floats) -> list[int]:
        """The table's columns to use beside the first, less any that is a sum of the series and the others."""
        changes, names = np.diff(table, axis=0), list(others.columns)
        if self.columns:
            order, most = [names.index(name) + 1 for name in self.columns if name in names], len(self.columns)
        else:
            leads = np.abs(np.corrcoef(changes[1:, 0], changes[:-1].T)[0, 2:])
            order, most = (1 + np.argsort(-leads, kind="stable")).tolist(), min(MOST_COLUMNS, len(table) // 10)
        kept: list[int] = []
        for column in order:
            if len(kept) < most and np.linalg.eigvalsh(_likeness(changes[:, [0, *kept, column]]))[0] > 1e-6:
                kept.append(column)
        if not kept:
            raise LagwiseError("No other column moves apart from the series. Add one that does, or choose ARIMA.")
        return kept


def _adjusted(window: Window) -> tuple[pd.DataFrame, Floats, dict[str, Floats]]:
    """The other columns, gaps filled; the series and those, scaled and less their seasons; and the series' seasons."""
    history, length = window.history, window.length
    others = _numbers(history).iloc[window.start :].interpolate(limit_direction="both").dropna(axis=1)
    others = others.loc[:, others.diff().std() > 1e-9 * others.std()]
    table, parts = np.column_stack([window.values, (others - others.mean()) / others.std()]), {}
    for period, multiples in seasonal_waves(window, window.periods).items():
        season = waves(np.arange(length + history.horizon, dtype=float), period, multiples)
        changes = np.column_stack([np.diff(season[:length], axis=0), np.ones(length - 1)])
        seasons = season @ least_squares(changes, np.diff(table, axis=0))[0][:-1]
        table, parts[history.season_name(period)] = table - seasons[:length], seasons[:, 0]
    return others, table, parts


def _likeness(changes: Floats) -> Floats:
    """The columns' correlations, with zeros for a column that never moves."""
    unit = (changes - changes.mean(axis=0)) / np.maximum(changes.std(axis=0), 1e-6)
    return np.asarray(unit.T @ unit / len(unit))


def _choose_lags(model: Any, most: int) -> int:
    """By Hannan and Quinn's criterion, which has no value when one column is another's exact lag."""
    try:
        return max(int(model.select_order(most).hqic), 1)
    except np.linalg.LinAlgError:
        return 1


def _numbers(history: History) -> pd.DataFrame:
    return pd.DataFrame() if history.past is None else history.past.select_dtypes(["number", "bool"]).astype(float)
