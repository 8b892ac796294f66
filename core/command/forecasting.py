"""Forecast every series in a file."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from ..export.export import MEDIA_TYPES, check_destination, export_work, write_file
from ..forecasting.forecast import asking
from ..forecasting.recommendation import without_stale
from ..inputs import resolve
from ..saving.project import Project
from ..wording import listed
from .opening import add_file_options, open_project
from .progress import progress
from .working import add_work_options, perform

MOST_ALERTS = 10


def add_options(parser: argparse.ArgumentParser) -> None:
    add_file_options(parser)
    add_work_options(parser)
    parser.add_argument("--model", metavar="NAME", help="a name from `lagwise models`; auto unless given")
    parser.add_argument("--levels", metavar="A,B", help="the bands, in percent; 80,95 unless given")
    parser.add_argument("--scenario", metavar="NAME", help="one of a project's scenarios")
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, help=f"write {listed(MEDIA_TYPES, last='or')}")


def run(options: argparse.Namespace) -> None:
    paths = [Path(given) for given in (options.file, *(options.append or ()), *(options.join or ()))]
    if options.output:
        check_destination(options.output, paths)
    project = open_project(options)
    recipe = asking(project.recipe, options.model, options.levels and options.levels.split(","))
    if options.horizon is not None:
        recipe = without_stale(recipe.replace(horizon=options.horizon), recipe)
    if options.scenario:
        recipe = recipe.replace(forecasting=recipe.forecasting.choosing(options.scenario))
    project = replace(project, recipe=recipe)
    if options.append and project.issued:
        _review(project)
    suffix = options.output.suffix if options.output else ".csv"
    with progress("Reading"):
        work = export_work(suffix, project, paths=paths)
    [content] = perform([work], "Forecasting", options)
    if options.output:
        write_file(options.output, content)
    else:
        print(content.decode(), end="")


def _review(project: Project) -> None:
    """Score the last issued forecast against the rows that have been added, on standard error."""
    from ..forecasting.rolling import Review

    review = Review.of(project.issued[-1], resolve(project.data, project.recipe)[0], project.recipe.forecasting.alert)
    alerts = [f"Alert for {name}: {why}" for name, why in review.alerts.items()]
    more = [f"{len(alerts) - MOST_ALERTS:,} more series have an alert."] if len(alerts) > MOST_ALERTS else []
    print(review.sentence, *alerts[:MOST_ALERTS], *more, sep="\n", file=sys.stderr)
