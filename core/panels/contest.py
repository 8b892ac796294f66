"""One model for each series against one model for all, on the same folds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..dataset import Data, Dataset
from ..errors import LagwiseError
from ..evaluation.compare import Comparison, comparison_works
from ..evaluation.scores import METRICS
from ..evaluation.verdict import WORSE, model_title
from ..inputs import resolve
from ..models.contract import Model
from ..models.registry import MODELS
from ..recipe import Recipe
from ..running.executor import Executor, InProcess
from ..running.tasks import Work
from ..running.together import together
from ..wording import percent
from .settings import Contest

USUAL_LOCAL = ("seasonal_naive", "auto", "linear")
USUAL_SHARED = ("linear", "boosting")


def can_share(kind: type[Model]) -> bool:
    """Whether one fit of this model can serve a whole panel."""
    return "pooled" in kind.model_fields


def entrants(choice: Contest) -> tuple[list[Model], list[Model]]:
    """The local models and the shared ones."""
    local = map(MODELS.parse, USUAL_LOCAL if choice.local is None else choice.local)
    shared = [MODELS.parse(model) for model in (USUAL_SHARED if choice.shared is None else choice.shared)]
    for model in shared:
        if not can_share(type(model)):
            raise LagwiseError(f"{model.title} fits one series at a time. List it among the local models.")
    return list(local), [model.replace(pooled=True) for model in shared]


@dataclass(frozen=True)
class Standings:
    """A comparison on a whole panel, read by series and by size."""

    comparison: Comparison

    @cached_property
    def titles(self) -> dict[str, str]:
        """Each model's name, with whether it is global."""
        titles = {}
        for label, model in self.comparison.models.items():
            plain = model.replace(pooled=False) if can_share(type(model)) else model
            titles[label] = f"{model_title(plain)}, {'global' if model.pools_series else 'local'}"
        return titles

    @cached_property
    def sizes(self) -> pd.Series:
        """Each series' mean absolute value."""
        frame = self.comparison.data.frame
        return frame["value"].abs().groupby(frame["series"], observed=True).mean().rename(str)

    @cached_property
    def by_series(self) -> pd.DataFrame:
        """The ranking metric, with a row a series and a column a model."""
        scores = self.comparison.scores("series")
        table = scores.pivot(index="series", columns="model", values=self.comparison.ranked_by)
        models = [label for label in self.comparison.leaderboard["model"] if label in table]
        return table.reindex(index=self.comparison.data.names, columns=models).dropna(how="all")

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """The comparison's, with `shared`, the ranking metric `weighted` by size, and `wins`, a count of series."""
        board, metric = self.comparison.leaderboard, self.comparison.ranked_by
        weighted = self.comparison.scores((), self.sizes.to_dict()).set_index("model")[metric]
        wins = self.by_series.idxmin(axis=1).value_counts() if len(self.by_series) else pd.Series()
        return board.assign(
            shared=[self.comparison.models[label].pools_series for label in board["model"]],
            weighted=board["model"].map(weighted),
            wins=board["model"].map(wins).fillna(0).astype(int),
        )

    @property
    def verdict(self) -> str:
        metric = self.comparison.ranked_by
        board = self.leaderboard.dropna(subset=metric)
        if board.empty:
            return "No model could be scored. Each row gives its reason."
        best = board.iloc[0]
        sentences = [f"The best model by {METRICS[metric][0]} is {self.titles[best['model']]}."]
        if len(others := board[board["shared"] != best["shared"]]) and (rival := others.iloc[0])[metric] > 0:
            ahead = int((self.by_series[best["model"]] < self.by_series[rival["model"]]).sum())
            sentences.append(
                f"Its error is {percent(1 - best[metric] / rival[metric])} below that of {self.titles[rival['model']]}"
                f", and it is ahead on {ahead:,} of {len(self.by_series):,} series."
            )
            sentences.append("The lead is clear." if rival["verdict"] == WORSE else "The lead could be luck.")
        if board["weighted"].min() < best["weighted"]:
            sentences.append(
                f"Weighted by size, the best is {self.titles[board.at[board['weighted'].idxmin(), 'model']]}."
            )
        return " ".join(sentences)

    def worst_misses(self, label: str, count: int = 20) -> pd.DataFrame:
        """Each series' largest miss by one model, worst first: `series, time, actual, forecast, miss, times_usual`.

        `times_usual` divides the miss by the seasonal naive's usual one in training.
        """
        run = self.comparison.runs[label]
        scale = np.repeat(run.successes["scale"].to_numpy(float), self.comparison.design.horizon)
        table = run.forecasts[["series", "time", "actual", "forecast"]]
        table = table.assign(miss=table["actual"] - table["forecast"])
        table = table.assign(times_usual=table["miss"].abs() / np.where(scale > 0, scale, np.nan)).dropna()
        return table.sort_values("times_usual", ascending=False).drop_duplicates("series").head(count)


def contest_work(data: Dataset, recipe: Recipe) -> Work[Standings]:
    """The backtests of every entrant on arranged data."""
    local, shared = entrants(recipe.many.contest)
    recipe = recipe.replace(comparing=recipe.comparing.holding([*local, *shared]))
    return together(comparison_works(data, recipe)).then(lambda runs: Standings(Comparison(data, recipe, runs)))


def contest(
    data: Data, horizon: int | None = None, *, recipe: Recipe | None = None, executor: Executor | None = None
) -> Standings:
    """Backtest local and global models on every series."""
    return (executor or InProcess()).run(contest_work(*resolve(data, recipe, horizon=horizon)))
