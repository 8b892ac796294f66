"""Lesson 5: an ARMA process, as a shop's stock."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..charts.theme import ACCENT, ACTUAL, FORECAST, PALETTE, line
from ..models.classical.arma import Orders, Process, minimised
from ..recipe import Recipe
from ..wording import percent
from .contract import Lesson, Quiz, Scene, slider
from .drawing import Panel, bars, side_by_side
from .processes import WARM_UP, arma, predictions, rmse

TRAINING, TEST, SHOWN = 2_000, 1_000, 40
STRAYED = 15
"""An estimate that is off by more points than this needs explaining."""
SPANS = {"Training": slice(TRAINING), "Test": slice(TRAINING, None)}


@dataclass(frozen=True)
class Fit:
    stock: Floats
    mean: float
    shares: Floats
    """The three sliders, as estimated from the training span."""
    next_day: Floats
    """Each day's stock as forecast the day before."""
    ahead: Floats
    """The first days of the test, as forecast from the end of training."""

    def errors(self, span: str) -> tuple[float, float]:
        """The RMSE of the mean, and of the model one day ahead."""
        return rmse((self.stock - self.mean)[SPANS[span]]), rmse((self.stock - self.next_day)[SPANS[span]])


class ShopStock(Lesson):
    """A shop makes about 100 items a day. Most of yesterday's stock carries over: the AR part. Set shares of each
    day's production leave on the next two days: the MA part. Can a model that sees only the stock work out the rules?
    """

    name = "arma"
    title = "ARMA: a shop's stock"
    terms = ("ARMA", "AR order", "MA order", "Shock", "Coefficient", "Training", "RMSE")
    opens = ("compare", "Errors in detail")
    guide = (
        "An ARMA(1, 2) is fitted to 2,000 days of stock, and tested on the next 1,000. The chart shows the join.",
        "The shares that leave are the MA coefficients, with their sign turned. The fit keeps each within 0% to 100%.",
        "If the AR and MA parts nearly cancel, many sets of shares fit equally well, and the estimates stray.",
    )

    carried: int = slider("Stock that carries over, %", 85, 0, 95, 5)
    first: int = slider("Production gone next day, %", 40, 0, 60, 5)
    second: int = slider("And the day after, %", 20, 0, 30, 5)

    def fit(self) -> Fit:
        production = self.random().normal(100, 10, WARM_UP + TRAINING + TEST)
        stock = arma(production, [self.carried / 100], [-self.first / 100, -self.second / 100])[WARM_UP:]
        seen = stock[:TRAINING]
        process, mean = _fit_shares(seen), float(seen.mean())
        shares = 100 * np.array(list(process.coefficients.values())) * [1, -1, -1]
        ahead = predictions(process, seen, mean, SHOWN)[TRAINING:]
        return Fit(stock, mean, shares, predictions(process, stock, mean), ahead)

    def scene(self) -> Scene:
        fit, days = self.fit(), np.arange(-SHOWN, SHOWN)
        traces = [
            line(days, fit.stock[TRAINING + days], "Actual"),
            line(days, np.full(len(days), fit.mean), "Mean", PALETTE[1]),
            line(days, fit.next_day[TRAINING + days], "ARMA", FORECAST, width=2),
            line(days[SHOWN:], fit.ahead, "ARMA, all from day 0", ACCENT, width=2.5, dash="dot"),
        ]
        rules, labels = ["Carried", "Next day", "Day after"], {"texttemplate": "%{y:.0f}", "textangle": 0}
        shares = [
            bars(rules, [self.carried, self.first, self.second], "Actual", ACTUAL, **labels),
            bars(rules, fit.shares, "ARMA", FORECAST, **labels),
        ]
        by_mean, by_model = zip(*map(fit.errors, SPANS), strict=True)
        errors = [
            bars(list(SPANS), by_mean, "Mean", PALETTE[1], texttemplate="%{y:.1f}"),
            bars(list(SPANS), by_model, "ARMA", texttemplate="%{y:.1f}"),
        ]
        chart = side_by_side(
            [Panel("Stock, and forecasts of it", traces, "Days from the start of the test")],
            [Panel("The rules, %", shares), Panel("RMSE, a day ahead", errors)],
            widths=(3, 2),
        )
        training, test = (percent(model / mean) for mean, model in zip(by_mean, by_model, strict=True))
        found = "The fit finds {:.0f}%, {:.0f}% and {:.0f}%.".format(*fit.shares)
        if np.abs(fit.shares - [self.carried, self.first, self.second]).max() > STRAYED:
            found += " The AR and MA parts nearly cancel here, so other shares fit as well."
        return Scene(chart, f"{found} Its error is {training} of the mean's in training, and {test} in the test.")

    def quiz(self) -> Quiz:
        return Quiz(
            "The model beats the mean a day ahead. How does it do 30 days ahead?",
            ("Better still", "The same as the mean", "Much worse"),
            "The same as the mean",
            "Today's surprises have all but drained away by then, so even the true model can only forecast the mean. "
            "The dotted line shows it getting there.",
        )

    def applied(self, recipe: Recipe) -> Recipe:
        return recipe.replace(comparing=recipe.comparing.adding("arma").adding("mean"))


def _fit_shares(stock: Floats) -> Process:
    """The most likely ARMA(1, 2) that a shop could have.

    Its partial autocorrelations are kept from 0 to 0.98, so no share is negative and no more leaves than was made.
    """
    centred = stock - stock.mean()

    def shop(angles: Floats) -> Process:
        return Process(Orders(p=1, q=2), np.arctanh(0.98) * np.sin(angles) ** 2)

    return shop(minimised(lambda angles: shop(angles).errors(centred), np.array([0.6, 0.4, 0.2]), 1e-4))
