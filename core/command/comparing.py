"""Backtest models on the same folds, and rank them."""

import argparse

from ..evaluation.compare import compare
from ..reading.read import load
from .opening import add_file_options, open_file
from .working import add_work_options


def add_options(parser: argparse.ArgumentParser) -> None:
    add_file_options(parser)
    add_work_options(parser)
    parser.add_argument("--models", metavar="A,B", help="names from `lagwise models`, with commas between")


def run(options: argparse.Namespace) -> None:
    sources, recipe = open_file(options)
    models = options.models and options.models.split(",")
    print(compare(load(sources, recipe.reading), options.horizon, models, recipe=recipe).leaderboard.to_string())
