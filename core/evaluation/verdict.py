"""A leaderboard, read out."""

from collections.abc import Collection, Mapping

import pandas as pd

from ..dataset import Dataset
from ..models.contract import Model
from ..models.deep.networks import Network
from ..wording import listed, number, percent
from .scores import METRICS

BEST = "best"
TIED = "no clear difference"
TOO_FEW = "too few folds to tell"
WORSE = "clearly worse"
SMOOTHING = ("ets", "ses", "holt", "holt_winters")


def model_title(model: Model) -> str:
    """A model as a page names it: its title, then any changed settings."""
    return f"{model.title} {model.label.removeprefix(model.name)}".strip()


def verdict_in_words(
    board: pd.DataFrame,
    models: Mapping[str, Model],
    recommended: str | None,
    metric: str,
    data: Dataset,
    swept: Collection[str],
) -> str:
    """Who won and by how much, which rivals the test can tell from the winner, and the model to use.

    `swept` are the rivals that lost in every fold, and yet are not proved worse.
    """
    if recommended is None:
        return "No model could be scored. Each row gives its reason."
    best = board.iloc[0]

    def named(verdict: str, always_beaten: bool = False) -> str:
        labels = board.loc[(board["verdict"] == verdict) & (board["model"].isin(swept) == always_beaten), "model"]
        return listed((model_title(models[label]) for label in labels), most=4)

    lead = f"{named(BEST)} did best by {METRICS[metric][0]}"
    if len(data.rows) == 1:
        lead += f", with a typical miss of {number(best['mae'])} in {data.target}"
    sentences = [lead + (f": {percent(best['gain'])} better than naive." if best["gain"] > 0.0005 else ".")]
    if worse := named(WORSE):
        others = (board["verdict"] == WORSE).sum()
        sentences.append(f"It is clearly better than {'all the rest' if 1 < others == len(board) - 1 else worse}.")
    if tied := named(TIED):
        sentences.append(f"There is no clear difference from {tied}.")
    if beaten := named(TOO_FEW, always_beaten=True):
        sentences.append(f"It beat {beaten} in every fold, but by margins too uneven for so few folds to prove it.")
    if unsure := named(TOO_FEW):
        sentences.append(f"Its lead over {unsure} could be luck: there are too few folds to tell.")
    if recommended != best["model"]:
        sentences.append(f"{model_title(models[recommended])} is the simplest of those that come close.")
    if recommended != "auto" and board.loc[board["model"] == "auto", "verdict"].isin([TIED, TOO_FEW]).any():
        sentences.append("The test does not rule out Auto, the default.")
    return " ".join([*sentences, *_smoothing_against_networks(board, models, metric)])


def _smoothing_against_networks(board: pd.DataFrame, models: Mapping[str, Model], metric: str) -> list[str]:
    """A sentence if exponential smoothing did better than a trained network, which people seldom expect."""
    errors = board.loc[board["status"] == "ok"].set_index("model")[metric].dropna()
    smoothing = errors[[label for label in errors.index if models[label].name in SMOOTHING]].min()
    beaten = errors[[label for label in errors.index if isinstance(models[label], Network)]]
    if (beaten := beaten[beaten > smoothing]).empty:
        return []
    lead = f"{'at least ' if len(beaten) > 1 else ''}{percent(1 - smoothing / beaten.min())}"
    names = listed((model_title(models[label]) for label in beaten.index), most=4)
    return [f"Exponential smoothing beat {names} here, with {lead} less error."]
