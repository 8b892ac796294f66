"""The options that overrule how a file is read: one for each field of `Reading`."""

import argparse
from typing import Any, get_args

from ..errors import LagwiseError
from ..reading.read import to_source
from ..reading.settings import Attachment, Reading
from ..source import Source

_LISTS = {"time": "COL", "keys": "COL", "missing": "CODE"}
_NOT_FLAGS = ("roles", "attached")
_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "\\t": "tab", "|": "bar", " ": "spaces"}


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("how the file is read", "Whatever is not given is worked out from the file.")
    for name, field in Reading.model_fields.items():
        if name in _NOT_FLAGS:
            continue
        flag, about = f"--{name.replace('_', '-')}", str(field.description)
        if field.annotation is bool:
            group.add_argument(flag, action="store_true", default=None, help=about)
        elif name in _LISTS:
            group.add_argument(flag, action="append", metavar=_LISTS[name], help=f"{about} Repeat it for several.")
        else:
            choices = [word for word in get_args(get_args(field.annotation)[0]) if isinstance(word, str)]
            group.add_argument(flag, metavar="|".join(choices) or ("COL" if name == "target" else None), help=about)
    group.add_argument("--role", action="append", metavar="COL=ROLE", help=Reading.model_fields["roles"].description)
    group.add_argument("--append", action="append", metavar="FILE", help="A file of newer rows.")
    group.add_argument("--join", action="append", metavar="FILE", help="A file of further columns, or of events.")


def with_options(
    sources: tuple[Source, ...], reading: Reading, options: argparse.Namespace
) -> tuple[tuple[Source, ...], Reading]:
    """The files and their reading, with the options that were given laid over them."""
    further = [(how, file) for how in ("append", "join") for file in getattr(options, how) or ()]
    changes = reading_overrides(options)
    if "roles" in changes:
        changes["roles"] = reading.roles | changes["roles"]
    if further:
        changes["attached"] = [*reading.attachments(len(sources) - 1), *(Attachment(how=how) for how, _ in further)]
    return (*sources, *(to_source(file) for _, file in further)), reading.replace(**changes)


def reading_overrides(options: argparse.Namespace) -> dict[str, Any]:
    """The fields of `Reading` that were given."""
    given = {name: value for name in Reading.model_fields if (value := getattr(options, name, None)) is not None}
    for name in _LISTS.keys() & given.keys():
        given[name] = [item for item in given[name] if item]
    for name, marks in (("separator", _SEPARATORS), ("decimal", {".": "point", ",": "comma"}), ("date_order", {})):
        if name in given:
            given[name] = marks.get(given[name], given[name].replace("-", "_"))
    if options.role:
        if bare := [pair for pair in options.role if "=" not in pair]:
            raise LagwiseError(f"--role {bare[0]} names no role. Write it as --role '{bare[0]}=known'.")
        given["roles"] = dict(pair.rsplit("=", 1) for pair in options.role)
    return given
