"""The FILE argument, and the options that say how to read it."""

import argparse

from ..reading.read import to_source
from ..recipe import Recipe
from ..source import Source
from .reading_options import add_reading_options, reading_overrides


def add_file_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a data file")
    add_reading_options(parser)


def open_file(options: argparse.Namespace) -> tuple[tuple[Source, ...], Recipe]:
    """The files and the recipe that a command works on."""
    recipe = Recipe()
    reading = recipe.reading.replace(**reading_overrides(options))
    return (to_source(options.file),), recipe.replace(reading=reading)
