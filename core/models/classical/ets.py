"""The exponential smoothing models, and the choice among their forms."""

from functools import cache
from itertools import product
from typing import Annotated, Literal

from pydantic import Field

from ...errors import LagwiseError
from ..contract import Abilities, Request
from ..history import History
from ..prediction import Prediction
from .smoother import Form, Smoother
from .window import Estimate, Statistical, Window, shocks

SHORTLIST = 2
"""How many of the first fold's best forms are fitted again on later folds."""

Error = Literal["additive", "multiplicative"]
Trend = Literal["none", "linear", "damped"]
Season = Literal["none", "additive", "multiplicative"]

Alpha = Annotated[
    float | None,
    Field(ge=0.001, le=0.999, title="Level smoothing (α)", description="Near 1, the level follows the latest values."),
]
Beta = Annotated[
    float | None,
    Field(ge=0.001, le=0.999, title="Trend smoothing", description="How fast the slope changes; at most α."),
]
Gamma = Annotated[
    float | None,
    Field(ge=0.001, le=0.999, title="Season smoothing (γ)", description="How fast the season changes; at most 1 − α."),
]
Damped = Annotated[bool, Field(title="Damped trend", description="The slope fades away over the horizon.")]


def fit_ets(
    window: Window,
    request: Request,
    error: Error | None = None,
    trend: Trend | None = None,
    season: Season | Literal["any"] | None = None,
    **given: float | None,
) -> Estimate:
    """Choose by AICc among the forms that are left open, once for all folds, and fit the best."""
    history, period = window.history, window.period
    rates = {name: rate for name, rate in given.items() if rate is not None}
    _check_rates(**rates)
    if "multiplicative" in (error, season) and history.values.min() <= 0:
        raise LagwiseError("A multiplicative model needs values above zero. Choose the additive one.")
    kinds = ["additive", "multiplicative"][: 1 + window.positive]
    errors = [error] if error in kinds else kinds
    seasons = (
        ["none"] if period == 1 else [season] if season in ("none", *kinds) else kinds if season else ["none", *kinds]
    )
    forms = [Form(*form) for form in product(errors, [trend] if trend else ["none", "linear", "damped"], seasons)]
    # Additive errors on a multiplicative season have no finite variance.
    forms = [form for form in forms if (form.error, form.season) != ("additive", "multiplicative")]
    if not forms:
        raise LagwiseError("A multiplicative season needs multiplicative errors. Leave the errors on automatic.")
    fitted = cache(lambda form: Smoother.fit(window.values, period, form, rates))

    def best(among: list[Form]) -> list[Smoother]:
        return sorted(filter(None, map(fitted, among)), key=lambda fit: fit.aicc)

    shortlist = history.remember(
        ("ets", tuple(forms), period, rates), lambda: [fit.form for fit in best(forms)[:SHORTLIST]]
    )
    if not (ranked := best(shortlist) or best(forms)):
        raise LagwiseError(f"{window.length:,} values are too few for this kind of smoothing. Choose a simpler model.")
    fit, horizon = ranked[0], history.horizon
    level, growth, whole = fit.curves(horizon)
    sigma, freedom = window.spread_of(fit.errors, fit.count - 1)
    parts, coefficients = {}, {"Level smoothing": fit.alpha, "Last level": window.shift + window.scale * level[-1]}
    if fit.form.trend != "none":
        parts["Trend"] = growth
        coefficients |= {"Trend smoothing": fit.beta, "Last slope": window.scale * fit.slopes[-1], "Damping": fit.phi}
    if fit.form.season != "none":
        parts[history.season_name(period)] = whole - level - growth
        coefficients["Season smoothing"] = fit.gamma
    deviations = fit.simulate(sigma * shocks(request, horizon)) - whole[-horizon:] if request.detail else None
    spread, relative = fit.spread(sigma, horizon), fit.form.error == "multiplicative"
    return Estimate(whole, spread, freedom, _describe(fit), coefficients, parts, "Level", deviations, relative)


def _check_rates(alpha: float | None = None, beta: float = 0, gamma: float = 0) -> None:
    if not beta <= (beta if alpha is None else alpha) <= 1 - gamma:
        raise LagwiseError("The level smoothing must lie between the trend's and 1 less the season's. Lower those two.")


def _describe(fit: Smoother) -> str:
    pace = "quickly" if fit.alpha > 0.5 else "steadily" if fit.alpha > 0.1 else "slowly"
    trend = {"none": "no trend", "linear": "a straight trend", "damped": "a trend that fades"}[fit.form.trend]
    season = {
        "none": "",
        "additive": " and a season of fixed size",
        "multiplicative": " and a season that grows with the level",
    }
    return f"ETS({','.join(fit.form.letters)}): a level that adapts {pace}, with {trend}{season[fit.form.season]}."


class Ses(Statistical):
    """A flat forecast: an average in which recent values count the most."""

    name = "ses"
    title = "Simple exponential smoothing"
    abilities = Abilities("Exponential smoothing", complexity=8, shortest=5)
    continues_lines = False

    alpha: Alpha = None

    def estimate(self, history: History, request: Request) -> Prediction:
        window = Window.with_one_season(history, ())
        return window.prediction(fit_ets(window, request, "additive", "none", alpha=self.alpha), request)


class Holt(Statistical):
    """A level and a slope, each following the recent values."""

    name = "holt"
    title = "Holt"
    abilities = Abilities("Exponential smoothing", complexity=12, shortest=8)

    damped: Damped = False
    alpha: Alpha = None
    beta: Beta = None

    def estimate(self, history: History, request: Request) -> Prediction:
        window = Window.with_one_season(history, ())
        trend: Trend = "damped" if self.damped else "linear"
        return window.prediction(fit_ets(window, request, "additive", trend, alpha=self.alpha, beta=self.beta), request)


class HoltWinters(Holt):
    """A level, a slope and a season, each following the recent values."""

    name = "holt_winters"
    title = "Holt-Winters"
    abilities = Abilities("Exponential smoothing", complexity=20, shortest=8)

    season: Error | None = Field(None, title="Season", description="A multiplicative season grows with the level.")
    gamma: Gamma = None

    def estimate(self, history: History, request: Request) -> Prediction:
        window = Window.with_one_season(history, history.periods)
        trend: Trend = "damped" if self.damped else "linear"
        estimate = fit_ets(
            window, request, None, trend, self.season or "any", alpha=self.alpha, beta=self.beta, gamma=self.gamma
        )
        return window.prediction(
            estimate, request, *(() if history.periods else ("No season was found, so this is Holt's method.",))
        )


class Ets(Statistical):
    """Exponential smoothing that chooses its own kind of trend, season and error."""

    name = "ets"
    title = "ETS"
    abilities = Abilities("Exponential smoothing", complexity=22, shortest=5)

    error: Error | None = Field(None, title="Errors", description="Multiplicative errors grow with the level.")
    trend: Trend | None = Field(None, title="Trend", description="A damped trend fades away over the horizon.")
    season: Season | None = Field(None, title="Season", description="A multiplicative season grows with the level.")

    def estimate(self, history: History, request: Request) -> Prediction:
        window = Window.with_one_season(history, () if self.season == "none" else history.periods)
        return window.prediction(fit_ets(window, request, self.error, self.trend, self.season), request)
