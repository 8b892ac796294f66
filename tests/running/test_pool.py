import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from core.running.pool import Pool
from core.running.tasks import Priority
from tests.running.chores import marks, work
from tests.support import ROOT, eventually, is_gone


@pytest.fixture(scope="module")
def pool():
    with Pool(1) as pool:
        yield pool


def test_a_task_runs_in_another_process_and_its_result_is_reused(pool, tmp_path):
    assert pool.run(work(tmp_path)) == pool.run(work(tmp_path)) == {"total": 6}
    [[pid]] = marks(tmp_path)
    assert pid != psutil.Process().pid


def test_a_failure_comes_back_as_data_and_is_not_kept(pool, tmp_path):
    assert pool.run(work(tmp_path, "raises")) == pool.run(work(tmp_path, "raises")) == {"error": "ValueError: no good"}
    assert len(marks(tmp_path)) == 2


def test_running_out_of_memory_is_explained(pool, tmp_path):
    assert "ran out of memory" in pool.run(work(tmp_path, "greedy"))["error"]


def test_a_shared_task_goes_on_while_anyone_waits(pool, tmp_path):
    gate = tmp_path / "gate"
    first, second = (pool.start(work(tmp_path, until=str(gate))) for _ in range(2))
    eventually(lambda: marks(tmp_path))
    first.cancel()
    gate.touch()
    assert (first.result(), second.result()) == ({"error": "Cancelled."}, {"total": 6})
    assert len(marks(tmp_path)) == 1


def test_urgent_work_goes_first_and_cancelled_work_never_starts(pool, tmp_path):
    gate = tmp_path / "gate"
    busy = pool.start(work(tmp_path, tag="busy", until=str(gate)))
    eventually(lambda: marks(tmp_path))
    jobs = [pool.start(work(tmp_path, tag=priority.name), priority) for priority in reversed(Priority)]
    pool.start(work(tmp_path, tag="unwanted")).cancel()
    order = []
    for job, priority in zip(jobs, reversed(Priority), strict=True):
        job.when_done(lambda priority=priority: order.append(priority))
    gate.touch()
    eventually(lambda: len(order) == 3)
    assert busy.done
    assert order == list(Priority)
    assert marks(tmp_path, "unwanted") == []


def test_dropping_a_job_ends_its_worker_and_the_workers_children(pool, tmp_path):
    job = pool.start(work(tmp_path, "hangs", child=True))
    [pids] = eventually(lambda: marks(tmp_path))
    del job
    eventually(lambda: all(map(is_gone, pids)))
    assert pool.run(work(tmp_path)) == {"total": 6}


def test_a_worker_killed_while_idle_is_replaced(pool, tmp_path):
    pool.run(work(tmp_path))
    [[pid]] = marks(tmp_path)
    psutil.Process(pid).kill()
    eventually(lambda: is_gone(pid))
    assert pool.run(work(tmp_path, tag="next")) == {"total": 6}


@pytest.mark.parametrize(("fault", "message"), [("dies", "worker process stopped"), ("hangs", "stopped after 2 s")])
def test_one_series_that_dies_or_hangs_does_not_take_the_rest(pool, tmp_path, monkeypatch, fault, message):
    monkeypatch.setenv("LAGWISE_TASK_SECONDS", "2")
    pieces = pool.run(work(tmp_path, "a", "b", fault, divisible=True))["pieces"]
    assert pieces["a"] == pieces["b"] == {"total": 6}
    assert message in pieces[fault]["error"]


def test_a_first_forecast_does_not_wait_for_busy_workers(tmp_path):
    with Pool(1, serving=True) as serving:
        slow = serving.start(work(tmp_path, "hangs", tag="slow"))
        eventually(lambda: marks(tmp_path, "slow"))
        assert serving.run(work(tmp_path, tag="first"), Priority.FIRST_FORECAST) == {"total": 6}
        assert not slow.done
    assert slow.result() == {"error": "Cancelled."}
    assert all(is_gone(pid) for [pid] in marks(tmp_path))


@pytest.mark.skipif(not os.access("/proc/self/autogroup", os.W_OK), reason="Sessions have no niceness here.")
def test_a_serving_worker_yields_to_other_sessions_and_leaves_its_parent_alone(tmp_path):
    own = Path("/proc/self/autogroup").read_text()
    with Pool(1, serving=True) as serving:
        slow = serving.start(work(tmp_path, "hangs", tag="slow"))
        [[pid]] = eventually(lambda: marks(tmp_path, "slow"))
        assert Path(f"/proc/{pid}/autogroup").read_text().split()[-2:] == ["nice", "10"]
        slow.cancel()
    assert Path("/proc/self/autogroup").read_text() == own


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no process groups to end.")
def test_a_killed_parent_leaves_no_process_behind(tmp_path):
    script = (
        "import sys; from core.running.pool import Pool; from tests.running.chores import work;"
        "Pool(1).run(work(sys.argv[1], 'hangs', child=True))"
    )
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], cwd=ROOT, stderr=subprocess.DEVNULL) as parent:
        try:
            [pids] = eventually(lambda: marks(tmp_path))
        finally:
            parent.kill()
    eventually(lambda: all(map(is_gone, pids)))
