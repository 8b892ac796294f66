"""The options that overrule how a file is read."""

import argparse
from typing import Any


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--target", metavar="COL", help="the column to forecast")


def reading_overrides(options: argparse.Namespace) -> dict[str, Any]:
    """The fields of `Reading` that were given."""
    return {"target": options.target} if options.target else {}
