"""Backtest models on the same folds, and rank them."""

import argparse
import textwrap

from ..errors import LagwiseError
from ..inputs import resolve
from ..reading.read import load
from ..wording import number, percent
from .opening import add_file_options, open_file
from .progress import progress
from .working import add_work_options, perform


def add_options(parser: argparse.ArgumentParser) -> None:
    add_file_options(parser)
    add_work_options(parser)
    parser.add_argument("--models", metavar="A,B", help="names from `lagwise models`, with commas between")


def run(options: argparse.Namespace) -> None:
    from ..evaluation.compare import Comparison, comparison_works, with_models

    with progress("Reading"):
        sources, recipe = open_file(options)
        data, recipe = resolve(load(sources, recipe.reading), recipe, horizon=options.horizon)
        recipe = with_models(recipe, options.models)
        works = comparison_works(data, recipe)
    runs = perform(list(works.values()), "Comparing", options)
    comparison = Comparison(data, recipe, dict(zip(works, runs, strict=True)))
    board = comparison.leaderboard
    failures = [f"{row.model} {row.status}" for row in board.itertuples() if row.status != "ok"]
    if comparison.recommended is None:
        raise LagwiseError("\n".join(["No model could be scored.", *failures]))
    metrics = list(dict.fromkeys([comparison.ranked_by, "mae", "rmse", "mape", "me"]))
    table = board[["model"]].assign(
        **{name: board[name].map(number) for name in metrics},
        coverage_80=board["coverage_80"].map(percent),
        verdict=board["verdict"],
        status=board["status"].str.split(":").str[0],
    )
    print(table.to_string(index=False), end="\n\n")
    for text in (comparison.design.summary, comparison.verdict, *failures, *comparison.notes):
        print(textwrap.fill(text, 100))
