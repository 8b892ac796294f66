"""The `lagwise` command: start the app, or run a verb."""

import argparse
import atexit
import os
import sys
from importlib import import_module
from pathlib import Path

USAGE = """\
Lagwise: a time-series workbench.

  lagwise [--server.port N ...]    start the app; takes Streamlit's options, and --scheduler for Dask
  lagwise inspect FILE             how the file is read
  lagwise compare FILE             backtest models, and rank them
  lagwise forecast FILE [-o OUT]   forecast, as CSV or in the format of OUT's suffix
  lagwise models                   every model, and whether it is installed

`lagwise COMMAND --help` lists a command's options."""

_CORE = f"{__package__}.core" if __package__ else "core"


def _run_verb(arguments: list[str]) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status: list[int] = []
    # Registered first, so that it runs after every library's own clean-up.
    atexit.register(_leave, status)
    import_module(f"{_CORE}.running.importing").import_for_good(command := f"{_CORE}.command.main")
    status.append(import_module(command).run(arguments))
    return status[0]


def _leave(status: list[int]) -> None:
    """After a verb that returned, skip taking the interpreter apart: that is a twentieth of a short command."""
    if status:
        sys.stdout.flush()
        os._exit(status[0])


def main() -> None:
    # pydantic would search every installed package for plugins, and show them each setting.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    arguments = sys.argv[1:]
    if arguments[:1] in (["-h"], ["--help"]):
        print(USAGE)
    elif arguments == ["--version"]:
        print(import_module(_CORE).__version__)
    elif arguments and not arguments[0].startswith("-"):
        sys.exit(_run_verb(arguments))
    else:
        parser = argparse.ArgumentParser(prog="lagwise", add_help=False, allow_abbrev=False)
        parser.add_argument("--scheduler")
        own, arguments = parser.parse_known_args(arguments)
        if own.scheduler:
            os.environ["LAGWISE_SCHEDULER"] = own.scheduler
        # The app imports `core` under that name, so this process must not have imported it under another.
        from streamlit.web.cli import main as streamlit

        streamlit(["run", str(Path(__file__).with_name("app.py")), *arguments], prog_name="streamlit")


if __name__ == "__main__":
    main()
