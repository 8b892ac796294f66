"""Reading a clean CSV file beside pandas, how the cost grows, and a file that needs every step."""

import io
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import core

from .harness import Row, timed

_PEAK = """
import sys, threading, time, psutil, core
core.read(b"t,y\\n2020-01-01,1\\n2020-01-02,2\\n")
process = psutil.Process()
before = peak = process.memory_info().rss
reader = threading.Thread(target=core.read, args=(sys.argv[1],))
reader.start()
while reader.is_alive():
    peak = max(peak, process.memory_info().rss)
    time.sleep(0.001)
print((peak - before) / 2**20)
"""


def _table(rows: int, series: int = 1) -> pd.DataFrame:
    times = pd.date_range("2020-01-01", periods=rows // series, freq="min" if series == 1 else "D")
    table = pd.DataFrame(
        {"time": np.tile(times, series), "y": np.random.default_rng(0).normal(5e3, 1e3, rows).round(2)}
    )
    return table if series == 1 else table.assign(item=np.repeat([f"item {n}" for n in range(series)], len(times)))


def _peak_mb(content: bytes) -> float:
    """The memory that one reading adds to a fresh process."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "data.csv").write_bytes(content)
        root = Path(__file__).resolve().parents[1]
        return float(
            subprocess.run([sys.executable, "-c", _PEAK, path], cwd=root, capture_output=True, check=True).stdout
        )


def _beside_pandas(what: str, content: bytes, goal: str = "", **options: object) -> Row:
    peer = timed(lambda: pd.read_csv(io.BytesIO(content), parse_dates=["time"], **options))
    return Row(what, timed(partial(core.read, content)), "pandas.read_csv", peer, _peak_mb(content), goal)


def run(quick: bool) -> Iterator[Row]:
    rows = 10_000 if quick else 1_000_000
    goals = {rows // 10: "", rows: "at most twice pandas; at most 12 times the time and memory of the row above"}
    for count, goal in goals.items():
        yield _beside_pandas(f"Read a clean CSV of {count:,} rows", _table(count).to_csv(index=False).encode(), goal)
    panel = _table(rows, rows // 100).to_csv(index=False).encode()
    yield _beside_pandas(f"Read a panel of {rows // 100:,} series, {rows:,} rows", panel)
    local = _table(rows // 10).to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M").encode()
    told = {"sep": ";", "decimal": ",", "dayfirst": True}
    yield _beside_pandas(f"Read {rows // 10:,} rows of day-first dates and decimal commas", local, **told)
