"""Every `core` verb and every command, each in a fresh process, on small and large inputs."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from .harness import PeakMemory, Row
from .inputs import written

ROOT = Path(__file__).resolve().parents[1]
FAST_MODELS = ["naive", "seasonal_naive", "theta"]

_VERB = """
import statistics, sys, time, core
from core.running.cache import RESULTS
def call(path):
    data = None if "{verb}" == "read" else core.read(path)
    RESULTS.clear()
    started = time.perf_counter()
    {call}
    return time.perf_counter() - started
call(sys.argv[1])
spent = [call(sys.argv[2])]
while len(spent) < 5 and sum(spent) < 5:
    spent.append(call(sys.argv[2]))
print(statistics.median(spent))
"""
_CALLS = {
    "read": "core.read(path)",
    "prepare": "core.prepare(data)",
    "explore": "core.explore(data).findings",
    "smooth": "core.smooth(data, 'loess', span=0.3)",
    "build_features": "core.build_features(data, 12)",
    "compare": f"core.compare(data, models={FAST_MODELS}).leaderboard",
    "forecast": "core.forecast(data)",
}
_FLOOR = """
import gc, os
os.environ["OPENBLAS_NUM_THREADS"] = "1"
gc.disable()
import pandas
from pydantic import BaseModel, Field
gc.freeze()
"""
_PROPHET = """
import sys, pandas as pd
from prophet import Prophet
model = Prophet().fit(pd.read_csv(sys.argv[1], names=["ds", "y"], header=0))
print(model.predict(model.make_future_dataframe(12, "MS", include_history=False)).to_csv())
"""


def _process(*arguments: object) -> tuple[float, float, str]:
    """The seconds, the peak memory and the output of one Python process."""
    started = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, *map(str, arguments)], cwd=ROOT, text=True, **pipes) as process,
        PeakMemory(process.pid) as peak,
    ):
        printed, complaints = process.communicate()
    if process.returncode:
        raise RuntimeError(complaints)
    return time.perf_counter() - started, peak.mb, printed


def _medians(*commands: tuple[object, ...], turns: int = 3) -> list[tuple[float, float, str]]:
    """Each command's middle run. They take turns, because the machine's speed drifts."""
    runs = [[_process(*command) for command in commands] for _ in range(turns)]
    return [sorted(own)[turns // 2] for own in zip(*runs, strict=True)]


def run(quick: bool) -> Iterator[Row]:
    (helping, _, _), (listing, _, _) = _medians(("cli.py", "--help"), ("cli.py", "models"))
    yield Row("`lagwise --help`", helping, goal="0.3 s")
    yield Row("`lagwise models`", listing)
    airline = ROOT / "core" / "samples" / "data" / "airline.csv"
    rivals = [("cli.py", "forecast", airline), ("-c", _FLOOR), ("-c", _PROPHET, airline)]
    (seconds, memory, _), (floor, _, _), (peer, _, _) = _medians(*rivals, turns=1 if quick else 9)
    yield Row("`lagwise forecast`, airline sample", seconds, "a plain Prophet script", peer, memory, "ratio 2")
    yield Row("Importing pandas and pydantic alone", floor, "a plain Prophet script", peer)
    sizes = ["150 months", "17,500 hours", "100,000 points", "1,000,000 points", "100 series", "1,000 series"]
    with tempfile.TemporaryDirectory() as folder:
        warm_up = written("730 days", folder)
        for size in sizes[:1] if quick else sizes:
            path = written(size, folder)
            for verb, call in _CALLS.items():
                _, memory, printed = _process("-c", _VERB.format(verb=verb, call=call), warm_up, path)
                yield Row(f"`core.{verb}`, {size}", float(printed), peak_mb=memory)
            for command, *more in (["inspect"], ["compare", "--models", ",".join(FAST_MODELS)], ["forecast"]):
                seconds, memory, _ = _process("cli.py", command, path, *more)
                yield Row(f"`lagwise {command}`, {size}", seconds, peak_mb=memory)
