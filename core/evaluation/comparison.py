"""Several models' backtests on the same folds: who won, and whether that means anything."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..dataset import Dataset
from ..errors import LagwiseError
from ..models.contract import Model
from ..models.deep.weights import PUBLIC_DATA, weights_of
from ..recipe import Recipe
from ..wording import counted
from .checks import untested_seasons
from .fairness import intermittent, on_same_cases
from .folds import Design, design_of
from .residuals import Residuals, residuals_of
from .run import Run
from .scores import METRICS, Key, score
from .significance import diebold_mariano, holm
from .verdict import BEST, TIED, TOO_FEW, WORSE, verdict_in_words

LEVEL = 0.05
"""The chance of calling a model clearly worse when none is."""
MARGIN = 0.05
"""How far a model may trail the best and still be tied with it. A few folds seldom prove even a wide gap, and a
model with twice the error is no tie for that."""
SPARSE_MARGIN = 0.01
"""The same for intermittent demand, where noise is nearly all of the error: even a far wrong rate adds little."""
MOST_FAILED = 0.01
"""A model that failed on a larger share of the series and folds ranks below all that did not."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """The backtests of several models on the same folds."""

    data: Dataset
    """Arranged."""
    recipe: Recipe
    runs: Mapping[str, Run]
    """By label, for all of the recipe's models or for those that have finished."""

    @cached_property
    def models(self) -> dict[str, Model]:
        return self.recipe.comparing.chosen

    @cached_property
    def design(self) -> Design:
        return design_of(self.data, self.recipe)

    @cached_property
    def ranked_by(self) -> str:
        """The metric that orders the leaderboard. Where the one wanted is undefined, its unscaled kin."""
        totals = [row[self._wanted] for row in self._totals.values() if row["count"]]
        if totals and np.isnan(totals).all():
            return "rmse" if self._wanted == "rmsse" else "mae"
        return self._wanted

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """A row a model, best first: `model`, each metric, `gain` over naive, `p_value`, `verdict` and `status`."""
        rows = [self._totals.get(label, {}) for label in self.runs]
        table = pd.DataFrame(rows, pd.Index(self.runs, name="model"), list(METRICS), float)
        loss = table[self.ranked_by]
        table["gain"] = 1 - loss / (loss.get("naive") or np.nan)
        # Losses that differ only by rounding count as equal, and the simpler model goes first.
        rounded = (loss / (loss.max() or 1)).round(9).fillna(np.inf)
        order = sorted(
            self.runs, key=lambda label: (not self._reliable(label), rounded[label], self._complexity(label), label)
        )
        table = table.loc[order]
        table["p_value"], table["verdict"] = self._tests(table[self.ranked_by])
        table["status"] = [self._status(label) for label in order]
        return table.reset_index()

    def scores(self, by: Key | Sequence[Key], weights: Mapping[str, float] | None = None) -> pd.DataFrame:
        """Each model's metrics by `"fold"`, `"step"`, `"series"` or several of them, as `score` gives them."""
        keys = [by] if isinstance(by, str) else list(by)
        tables = [score(run, by, weights).assign(model=label) for label, run in self._levelled.items()]
        return (pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()).reindex(
            columns=["model", *keys, *METRICS, "count"]
        )

    def residuals(self, label: str) -> Residuals:
        """What one model left unexplained. The comparison must be of one series."""
        if len(self.data.rows) > 1:
            raise LagwiseError("Residuals are checked a series at a time. Compare data.select(name) instead.")
        return residuals_of(self.data, self.runs[label])

    @cached_property
    def recommended(self) -> str | None:
        """The label of the simplest model among the best and those tied with it. None if no model could be scored."""
        board = self.leaderboard
        near = board[self.ranked_by] <= (1 + self._margin) * board[self.ranked_by].head(1).min()
        tied = board.loc[near & board["verdict"].isin([BEST, TIED, TOO_FEW]), "model"]
        return min(tied, key=self._complexity, default=None)

    @cached_property
    def verdict(self) -> str:
        """Who won, whether clearly, and what to use, in plain words."""
        board = self.leaderboard
        unproved = list(board.loc[(board["verdict"] == TOO_FEW) & board["p_value"].notna(), "model"])
        gaps = self._gaps(board["model"][0], unproved) if unproved else []
        swept = [label for label, gap in zip(unproved, gaps, strict=True) if (gap > 0).all()]
        return verdict_in_words(board, self.models, self.recommended, self.ranked_by, self.data, swept)

    @cached_property
    def notes(self) -> list[str]:
        """What limits this test."""
        notes = untested_seasons(self.data, self.recipe, self.design)
        asked, made = self.recipe.validation, len(self.design.folds)
        if asked.scheme != "holdout" and made < asked.folds:
            notes.append(f"The history has room for {made} of the {asked.folds} folds. A shorter horizon gives more.")
        if self.ranked_by != self._wanted:
            notes.append(
                f"{METRICS[self._wanted][0]} is undefined here, so {METRICS[self.ranked_by][0]} ranks instead."
            )
        elif self.ranked_by == "rmsse" and not self.recipe.comparing.rank_by:
            notes.append("RMSSE ranks the models here. It rewards the right average, where MASE can reward zeros.")
        for run in list(self._levelled.values())[:1]:
            if missing := int(run.forecasts["actual"].isna().sum()):
                notes.append(f"Not scored, since no value was observed: {counted(missing, 'test step')}.")
            if (flat := int((~(run.successes["scale"] > 0)).sum())) and self.ranked_by == self._wanted:
                notes.append(f"MASE and RMSSE leave out {counted(flat, 'fit')} whose training values never change.")
        if any(run is not self.runs[label] for label, run in self._levelled.items()):
            notes.append("Where a model failed, it is charged the worst forecast that any other model made there.")
        if weights_of(self.models[label] for label in self._levelled):
            notes.append(PUBLIC_DATA)
        return notes

    @cached_property
    def _wanted(self) -> str:
        means = [run.successes["is_mean"].all() for run in self.runs.values() if len(run.forecasts)]
        squared = self._sparse or (means and all(means))
        return self.recipe.comparing.rank_by or ("rmsse" if squared else "mase")

    @cached_property
    def _sparse(self) -> bool:
        return bool(intermittent(self.data).mean() >= 0.25)

    @property
    def _margin(self) -> float:
        return SPARSE_MARGIN if self._sparse else MARGIN

    @cached_property
    def _levelled(self) -> dict[str, Run]:
        return on_same_cases(self.runs, self._wanted)

    @cached_property
    def _totals(self) -> dict[str, dict[str, float]]:
        return {label: score(run).iloc[0].to_dict() for label, run in self._levelled.items()}

    def _complexity(self, label: str) -> int:
        return self.models[label].abilities.complexity

    def _reliable(self, label: str) -> bool:
        """Whether the model forecast nearly all that any model could."""
        levelled = self._levelled.get(label)
        return levelled is not None and len(self.runs[label].forecasts) >= (1 - MOST_FAILED) * len(levelled.forecasts)

    def _tests(self, loss: pd.Series) -> tuple[pd.Series, pd.Series]:
        """Each model against the first: its adjusted p-value and its verdict."""
        p_values, verdicts = pd.Series(np.nan, loss.index), pd.Series("", loss.index)
        scored = list(loss.dropna().index)
        if not scored:
            return p_values, verdicts
        best, rivals = scored[0], [label for label in scored[1:] if self._reliable(label)]
        gaps = self._gaps(best, rivals)
        adjusted = holm(np.array([diebold_mariano(gap, self.design.overlap) for gap in gaps]))
        verdicts[best] = BEST
        for label, gap, p_value in zip(rivals, gaps, adjusted, strict=True):
            near = not np.isnan(p_value) and loss[label] <= (1 + self._margin) * loss[best]
            p_values[label] = p_value
            verdicts[label] = WORSE if p_value < LEVEL and gap.mean() > 0 else TIED if near else TOO_FEW
        return p_values, verdicts

    def _gaps(self, best: str, rivals: Sequence[str]) -> list[Floats]:
        """How much more each rival missed by than the best, in each fold that scored both."""
        own, *others = (score(self._levelled[label], "fold")[self.ranked_by].to_numpy() for label in (best, *rivals))
        gaps = [np.where(np.isclose(each, own, rtol=1e-9, atol=0), 0, each - own) for each in others]
        return [gap[~np.isnan(gap)] for gap in gaps]

    def _status(self, label: str) -> str:
        run = self.runs[label]
        if run.failures.empty:
            scored = self._totals.get(label, {}).get("count")
            return "ok" if scored else "not scored: no value was observed in the test spans"
        name, _, why = run.failures.iloc[0]
        if run.forecasts.empty:
            return f"failed: {why}"
        if len(self.data.rows) == 1:
            return f"failed on {len(run.failures)} of {len(run.fits)} folds: {why}"
        return f"failed on {run.failures['series'].nunique():,} of {len(self.data.rows):,} series, as on {name}: {why}"
