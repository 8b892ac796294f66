"""Forecast every series in a file."""

import argparse
from pathlib import Path

from ..export.csv import to_csv
from ..forecasting.forecast import forecast_work
from ..inputs import resolve
from ..reading.read import load
from .opening import add_file_options, open_file
from .working import add_work_options, perform


def add_options(parser: argparse.ArgumentParser) -> None:
    add_file_options(parser)
    add_work_options(parser)
    parser.add_argument("--model", metavar="NAME", help="a name from `lagwise models`; auto unless given")
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, help="write this file")


def run(options: argparse.Namespace) -> None:
    sources, recipe = open_file(options)
    data, recipe = resolve(load(sources, recipe.reading), recipe, horizon=options.horizon)
    if options.model:
        recipe = recipe.set("forecasting.model", options.model)
    [result] = perform([forecast_work(data, recipe)], "Forecasting", options)
    if options.output:
        options.output.write_text(to_csv(result.table), encoding="utf-8")
    else:
        print(to_csv(result.table), end="")
