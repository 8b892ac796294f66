"""Run the benchmarks, all or some, and print a Markdown table for each."""

import argparse
import compileall
import os
from importlib import import_module
from pathlib import Path

for _name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(_name, "1")


def _seconds(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.2f} s" if seconds < 10 else f"{seconds:.0f} s"


def main() -> None:
    names = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if "\ndef run(" in path.read_text("utf-8"))
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
    parser.add_argument("--quick", action="store_true", help="tiny inputs, only to prove that they run")
    options = parser.parse_args()
    for package in ("core", "components"):  # As pip does when it installs.
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    for name in options.names or names:
        print(f"\n## {name}\n\n| What | Time | Peak memory | Peer | Peer's time | Peer ÷ Lagwise | Goal |")
        print("|---|--:|--:|---|--:|--:|---|", flush=True)
        for row in import_module(f"benchmarks.{name}").run(options.quick):
            memory = "" if row.peak_mb is None else f"{row.peak_mb:,.0f} MB"
            peer = ("", "")
            if row.peer_seconds is not None:
                peer = (_seconds(row.peer_seconds), f"{row.peer_seconds / row.seconds:.2f}")
            cells = (row.what, _seconds(row.seconds), memory, row.peer, *peer, row.goal)
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
