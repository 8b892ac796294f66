"""Show how a file is read."""

import argparse
import json

from ..reading.read import load
from .opening import add_file_options, open_file


def add_options(parser: argparse.ArgumentParser) -> None:
    add_file_options(parser)
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")


def run(options: argparse.Namespace) -> None:
    sources, recipe = open_file(options)
    summary = load(sources, recipe.reading).summary()
    print(json.dumps(summary, indent=2) if options.json else "\n".join(f"{k}: {v}" for k, v in summary.items()))
