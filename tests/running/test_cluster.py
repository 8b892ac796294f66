import json
import subprocess
import sys

import pandas as pd
import psutil
import pytest

import core
from core.running.cache import RESULTS
from core.running.cluster import Cluster
from core.running.tasks import Work
from tests.running.chores import marks, work
from tests.support import ROOT, dataset, dated, eventually, seasonal

pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """A real scheduler and two workers, on loopback."""
    folder = tmp_path_factory.mktemp("dask")
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    shared += ["--scheduler-file", str(folder / "scheduler.json")]
    worker = ["worker", "--no-nanny", "--nthreads", "1", "--local-directory", str(folder)]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *command, *shared], cwd=ROOT, stderr=subprocess.DEVNULL)
        for command in (["scheduler", "--port", "0"], worker, worker)
    ]
    try:
        text = eventually(lambda: "".join(path.read_text() for path in folder.glob("scheduler.json")))
        yield json.loads(text)["address"]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_results_equal_the_local_ones(address):
    panel = dataset({f"s{seed}": dated(seasonal(48, seed=seed)) for seed in range(60)})
    local = core.forecast(panel)
    RESULTS.clear()
    with Cluster(address) as cluster:
        pd.testing.assert_frame_equal(core.forecast(panel, executor=cluster), local)


def test_the_command_takes_a_scheduler(address):
    command = [sys.executable, "cli.py", "forecast", "core/samples/data/airline.csv", "--model", "naive"]
    printed = subprocess.run([*command, "--scheduler", address], cwd=ROOT, capture_output=True, text=True, check=True)
    assert printed.stdout.splitlines()[1].startswith("Passengers,1961-01-01,432")


def test_a_worker_killed_midway_loses_nothing(address, tmp_path):
    gate = tmp_path / "gate"
    tasks = [work(tmp_path, tag=str(number), until=str(gate)).tasks[0] for number in range(6)]
    with Cluster(address) as cluster:
        job = cluster.start(Work(tasks, list))
        [pid], *_ = eventually(lambda: marks(tmp_path))
        psutil.Process(pid).kill()
        gate.touch()
        assert job.wait(120)
        assert job.result() == [{"total": 6}] * 6
    assert len(marks(tmp_path)) == 7
