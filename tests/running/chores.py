"""Tasks that misbehave on request."""

import os
import subprocess
import sys
import time
import uuid
from pathlib import Path

from core.running.tasks import Task, Work
from core.spec import Spec
from tests.support import dataset, dated


class Chore(Spec):
    folder: str
    tag: str = ""
    until: str = ""
    """A file to wait for."""
    child: bool = False


def chore(data, settings):
    """Leave a mark with this process's id, then do what the series' names say."""
    asked = Chore.parse(settings)
    pids = [os.getpid()]
    if asked.child:
        pids.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"]).pid)
    Path(asked.folder, f"{asked.tag}.{'-'.join(map(str, pids))}.{uuid.uuid4().hex}.mark").touch()
    if "dies" in data.names:
        os._exit(9)
    if "greedy" in data.names:
        bytearray(2**60)
    if "raises" in data.names:
        raise ValueError("no good")
    deadline = time.monotonic() + 300
    while ("hangs" in data.names or (asked.until and not Path(asked.until).exists())) and time.monotonic() < deadline:
        time.sleep(0.02)
    return {"total": float(data.frame["value"].sum())}


def work(folder, *names, divisible=False, **settings):
    data = dataset({name: dated([1, 2, 3]) for name in names or ["fine"]})
    return Work([Task(chore, data, Chore(folder=str(folder), **settings), divisible)], lambda results: results[0])


def marks(folder, tag="*"):
    """The process ids of each run so far, oldest first."""
    found = sorted(Path(folder).glob(f"{tag}.*.mark"), key=lambda path: path.stat().st_mtime_ns)
    return [[int(pid) for pid in path.name.split(".")[1].split("-")] for path in found]
