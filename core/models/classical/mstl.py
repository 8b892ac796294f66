"""Forecasting by decomposition (Bandara, Hyndman and Bergmeir, 2021)."""

from typing import Literal

from pydantic import Field

from ..contract import Abilities, Request
from ..history import History
from ..prediction import Prediction
from .arima import fit_arima
from .ets import fit_ets
from .window import Statistical, Window


class Mstl(Statistical):
    """Takes out each season by STL and repeats it, and forecasts what is left with ETS or ARIMA."""

    name = "mstl"
    title = "MSTL"
    abilities = Abilities("Curves", complexity=26, shortest=6)

    rest: Literal["ets", "arima"] = Field(
        "ets", title="Model for the rest", description="Forecasts the series less its seasons."
    )
    cycles: int | None = Field(
        None,
        ge=7,
        le=101,
        title="Season window",
        description="Cycles that a season is averaged over. Fewer let it change faster.",
    )
    robust: bool = Field(False, title="Robust", description="Keeps outliers out of the seasons.")

    def estimate(self, history: History, request: Request) -> Prediction:
        window = Window.without_seasons(history, self.cycles, self.robust)
        estimate = fit_ets(window, request, "additive") if self.rest == "ets" else fit_arima(window, request, {})
        notes = () if history.periods else ("No season was found, so there is none to take out.",)
        return window.prediction(estimate, request, *notes)
