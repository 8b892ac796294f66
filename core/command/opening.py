"""The FILE argument, and the options that say how to read it."""

import argparse
from dataclasses import replace

from ..forecasting.recommendation import without_stale
from ..reading.read import to_source
from ..recipe import Recipe
from ..saving.project import Project, is_project, read_project
from ..source import Source
from .reading_options import add_reading_options, with_options


def add_file_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a data file, or a .lagwise project")
    add_reading_options(parser)


def open_project(options: argparse.Namespace) -> Project:
    """FILE as a project, with the reading options laid over its recipe."""
    source = to_source(options.file)
    project = read_project(source) if is_project(source) else Project((source,))
    sources, reading = with_options(project.sources, project.recipe.reading, options)
    return replace(
        project, sources=sources, recipe=without_stale(project.recipe.replace(reading=reading), project.recipe)
    )


def open_file(options: argparse.Namespace) -> tuple[tuple[Source, ...], Recipe]:
    """The files and the recipe that a command works on."""
    project = open_project(options)
    return project.sources, project.recipe
