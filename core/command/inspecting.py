"""Show how a file is read."""

import argparse
import json
import textwrap

from ..reading.describe import facts
from ..reading.read import examine
from .opening import add_file_options, open_file
from .progress import progress


def add_options(parser: argparse.ArgumentParser) -> None:
    add_file_options(parser)
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")


def run(options: argparse.Namespace) -> None:
    with progress("Reading"):
        sources, recipe = open_file(options)
        data = examine(sources, recipe.reading).data
    if options.json:
        print(json.dumps(data.summary(), indent=2))
        return
    roles = {role.capitalize(): ", ".join(data.columns(role)) for role in ("known", "past", "static")}
    for label, text in (facts(data) | roles).items():
        if text:
            print(textwrap.fill(text, 100, initial_indent=f"{label + ':':12}", subsequent_indent=" " * 12))
    for note in data.notes:
        print(textwrap.fill(note, 100, initial_indent="- ", subsequent_indent="  "))
