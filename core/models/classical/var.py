"""Vector autoregression (Lütkepohl, 2005), estimated by statsmodels."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from ...errors import LagwiseError
from ...spec import Column
from ...wording import counted, listed
from ..contract import Abilities, Request
from ..history import History
from ..prediction import Prediction
from .arima import seasonal_waves
from .harmonics import least_squares, waves
from .orders import choose_differences
from .window import Estimate, Statistical, Window, linear_errors

LONGEST = 5_000
MOST_COLUMNS = 4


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
        None, ge=1, le=24, title="Lags", description="How many past steps of each column are used."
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
        others = self._others(window)
        names, sizes = ["The series", *others], np.append(window.scale, others.std())
        table = np.column_stack([window.values, (others - others.mean()) / others.std()])
        parts = {}
        for period, multiples in seasonal_waves(window, window.periods).items():
            season = waves(np.arange(length + horizon, dtype=float), period, multiples)
            changes = np.column_stack([np.diff(season[:length], axis=0), np.ones(length - 1)])
            seasons = season @ least_squares(changes, np.diff(table, axis=0))[0][:-1]
            table, parts[history.season_name(period)] = table - seasons[:length], seasons[:, 0]
        differenced = self.differenced
        if differenced is None:
            differenced = choose_differences(table[:, 0], np.empty((length, 0)), 1, {}).d > 0
        modelled = np.diff(table, axis=0) if differenced else table
        room = (len(modelled) - len(names) - 2) // (len(names) + 1)
        if (self.lags or 1) > room:
            raise LagwiseError(f"{length:,} values are too few for these columns and lags. Use fewer, or add history.")
        model = VAR(modelled)
        lags = self.lags or max(int(model.select_order(min(max(room // 3, 1), 8)).hqic), 1)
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

    def _others(self, window: Window) -> pd.DataFrame:
        """The columns to use, gaps filled, less any that is a straight line or a sum of the series and the others."""
        table = _numbers(window.history).iloc[window.start :].interpolate(limit_direction="both").dropna(axis=1)
        changes, own = table.diff().iloc[1:], np.diff(window.values)
        leads = (
            changes.iloc[:-1]
            .corrwith(pd.Series(own[1:], changes.index[:-1]))
            .abs()
            .sort_values(ascending=False, kind="stable")
        )
        kept: list[str] = []
        for name in self.columns or leads.index:
            if name in table and changes[name].std() > 1e-9 * table[name].std():
                independent = np.linalg.eigvalsh(np.corrcoef(own, changes[[*kept, name]].T))[0] > 1e-6
                kept += (
                    [name]
                    if independent and (self.columns or len(kept) < min(MOST_COLUMNS, window.length // 10))
                    else []
                )
        if not kept:
            raise LagwiseError("No other column moves apart from the series. Add one that does, or choose ARIMA.")
        return table[kept]


def _numbers(history: History) -> pd.DataFrame:
    return pd.DataFrame() if history.past is None else history.past.select_dtypes(["number", "bool"]).astype(float)
