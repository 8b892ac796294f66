"""The app, writing a line to the file in WATCH_LOG whenever a task is queued or ends."""

import os
from pathlib import Path

import cli
from core.running.cache import RESULTS
from core.running.pool import Pool


def watch(name):
    original = getattr(Pool, name)

    def watched(pool, call, *more):
        with Path(os.environ["WATCH_LOG"]).open("a") as log:
            print(name, call.task.key, call.priority.name, call.task.data.fingerprint, RESULTS.currsize, file=log)
        return original(pool, call, *more)

    setattr(Pool, name, watched)


if __name__ == "__main__":
    for method in ("_begin", "finish", "_stop"):
        watch(method)
    cli.main()
