"""What a workbook or a report holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ..dataset import Dataset
from ..errors import LagwiseError
from ..evaluation.compare import Comparison, comparison_works
from ..forecasting.adjusting import described
from ..forecasting.forecast import Forecast, chosen_model, forecast_work, needed_for, scenario_works, uses_columns
from ..forecasting.headline import model_choice
from ..inputs import horizon_of
from ..recipe import Recipe
from ..running.tasks import Work
from ..running.together import together
from ..version import VERSION
from ..wording import listed

FEATURED = 6
"""A report draws this many series of a panel in full."""
MOST_TESTED = 300
"""A download shows no progress, so it starts no backtest of more series than this unasked."""


@dataclass(frozen=True)
class Handover:
    """A forecast, and the test that stands behind it."""

    forecast: Forecast
    comparison: Comparison | str
    """The comparison, or the reason why there is none."""
    files: tuple[str, ...] = ()
    scenarios: Mapping[str, Forecast] = field(default_factory=dict)
    """A lone series' forecast under each scenario, where there are several."""

    @property
    def featured(self) -> list[str]:
        """The series that was on the page, then those with the largest forecasts."""
        table, shown = self.forecast.table, self.forecast.recipe.shown_series
        sizes = table["forecast"].abs().groupby(table["series"], sort=False).sum()
        return list(
            dict.fromkeys([*([shown] if shown is not None and shown in sizes else []), *sizes.nlargest(FEATURED).index])
        )[:FEATURED]

    @property
    def leaderboard(self) -> pd.DataFrame:
        if isinstance(self.comparison, str):
            return pd.DataFrame({"model": [self.forecast.model.label], "status": [self.comparison]})
        return self.comparison.leaderboard

    @property
    def assumptions(self) -> list[tuple[str, str]]:
        """Everything that the numbers rest on, as topics and sentences."""
        result = self.forecast
        data, recipe, timeline = result.data, result.recipe, result.data.timeline
        first, last = (timeline.label(time) for time in data.frame["time"].agg(["min", "max"]))
        source = f", from {listed(self.files)}" if self.files else ""
        rows = [("Data", f"{data.target}, {first} to {last}{source}."), *(("Data", note) for note in data.notes)]
        rows += [("Horizon", f"{timeline.span(result.horizon)}."), ("Model", model_choice(result))]
        if len(result.rows) == 1 and result.description:
            rows.append(("Model", result.description))
        for topic, part in (("Preparation", "preparation"), ("Holidays", "events"), ("Features", "features")):
            changed = recipe.get(part).model_dump(mode="json", exclude_defaults=True)
            rows += [
                (topic, f"{key.replace('_', ' ').capitalize()}: {_words(value)}.") for key, value in changed.items()
            ]
        if not result.known_ahead.empty:
            rows.append(("Scenario", f"{recipe.forecasting.chosen_scenario.name}."))
        for each in recipe.forecasting.adjustments:
            if each.series is None or each.series in result.rows:
                rows.append(("Adjustment", f"{described(each)}{f', for {each.series}' if each.series else ''}."))
        rows += [("Note", note) for note in result.notes]
        return [*rows, ("Made with", f"Lagwise {VERSION}.")]


def _words(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key.replace('_', ' ')} {_words(item)}" for key, item in value.items())
    if isinstance(value, list):
        return "; ".join(map(_words, value)) or "none"
    return "yes" if value is True else "no" if value is False else str(value)


def handover_work(data: Dataset, recipe: Recipe, name: str | None = None, files: Sequence[str] = ()) -> Work[Handover]:
    """The forecast of arranged data, or of one of its series, and a comparison that includes its model.

    That is the recipe's comparison if one was set up or run. Otherwise the model meets the two naive forecasts.
    """
    model, forecast = chosen_model(recipe), forecast_work(data, recipe, name)
    asked = recipe.comparing.models or recipe.forecasting.recommended
    rivals = recipe.comparing if asked else recipe.comparing.replace(models=("seasonal_naive", "naive"))
    tested = recipe.replace(horizon=horizon_of(data, recipe), comparing=rivals.adding(model))
    scope = needed_for(data, model, name)
    try:
        if not asked and len(scope.rows) > MOST_TESTED:
            raise LagwiseError(f"Not tested, since there are over {MOST_TESTED} series. Run a comparison first.")
        works, obstacle = comparison_works(scope, tested), ""
    except LagwiseError as error:
        works, obstacle = {}, str(error)

    def combine(answers: dict[str, Any]) -> Handover:
        comparison = obstacle or Comparison(scope, tested, answers["runs"])
        return Handover(answers["forecast"], comparison, tuple(files), answers["scenarios"])

    alone = name is not None or len(data.rows) == 1
    varied = alone and len(recipe.forecasting.scenarios) > 1 and uses_columns(model) and data.columns("known")
    scenarios = scenario_works(data, recipe, name) if varied else {}
    parts: dict[str, Work[Any]] = {"forecast": forecast, "runs": together(works), "scenarios": together(scenarios)}
    return together(parts).then(combine)
