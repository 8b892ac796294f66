"""A line that shows that a command is still at work."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

TICK_SECONDS = 1.0


@contextmanager
def progress(label: str, share: Callable[[], float] = lambda: 0.0) -> Iterator[None]:
    """On a terminal, show the seconds spent in this block and any `share` done, and wipe the line at the end."""
    if not sys.stderr.isatty():
        yield
        return
    began, ended = time.monotonic(), Event()

    def tick() -> None:
        line = ""
        while not ended.wait(TICK_SECONDS):
            done = share()
            line = f"{label}: {f'{done:.0%}, ' if 0 < done < 1 else ''}{time.monotonic() - began:.0f} s".ljust(
                len(line)
            )
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)

    # On a thread of its own, since reading and a lone task keep the main thread busy.
    ticker = Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        ended.set()
        ticker.join()
