"""Parse a command, run it, and report what the user can put right."""

import argparse
import errno
import os
import sys
from collections.abc import Sequence

from ..errors import LagwiseError
from . import comparing, forecasting, inspecting, listing

COMMANDS = {"inspect": inspecting, "compare": comparing, "forecast": forecasting, "models": listing}


def run(arguments: Sequence[str]) -> int:
    """The exit status: 2 for something that the user can put right."""
    parser = argparse.ArgumentParser(prog="lagwise")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        module.add_options(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    options = parser.parse_args(arguments)
    try:
        COMMANDS[options.command].run(options)
        sys.stdout.flush()
    except LagwiseError as error:
        print(f"lagwise: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        _drop_output()  # The reader, such as `head`, has all it wants.
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        _drop_output()
        print("lagwise: The disk is full, so the output is incomplete.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _drop_output() -> None:
    """Python would complain again when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
