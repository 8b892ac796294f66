import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import core
from core.command import progress
from core.command.main import run
from core.models.registry import MODELS
from core.running.cache import RESULTS
from tests.support import ROOT

AIRLINE = str(ROOT / "core" / "samples" / "data" / "airline.csv")


def test_inspect_prints_the_summary_as_json(capsys):
    assert run(["inspect", AIRLINE, "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert (summary["count"], summary["sum"], summary["n_series"]) == (144, 40_363, 1)


def test_forecast_prints_what_core_returns(capsys):
    assert run(["forecast", AIRLINE, "--model", "theta", "--horizon", "3", "--levels", "50"]) == 0
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out))
    expected = core.forecast(core.read(AIRLINE), 3, "theta", (50,))
    assert list(printed["time"]) == ["1961-01-01", "1961-02-01", "1961-03-01"]
    pd.testing.assert_frame_equal(printed.iloc[:, 2:], expected.iloc[:, 2:])


def test_compare_ranks_the_models_in_worker_processes():
    command = [sys.executable, "cli.py", "compare", AIRLINE, "--models", "naive,seasonal_naive"]
    lines = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [line.split()[0] for line in lines[:3]] == ["model", "seasonal_naive", "naive"]


@pytest.mark.parametrize(("file", "status", "lines"), [(AIRLINE, 0, 4), ("absent.csv", 2, 0)])
def test_the_quick_exit_keeps_the_status_the_output_and_the_libraries_clean_up(file, status, lines):
    script = """
import atexit, cli
from core.command import main
run = main.run
main.run = lambda arguments: (atexit.register(print, "cleaned up"), run(arguments))[1]
cli.main()
"""
    command = [sys.executable, "-c", script, "forecast", file, "--horizon", "3"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == status and done.stdout.splitlines()[lines:] == ["cleaned up"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no device that is always full")
def test_output_to_a_full_disk_ends_in_a_message():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "cli.py", "forecast", AIRLINE]
        done = subprocess.run(command, cwd=ROOT, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "lagwise: The disk is full, so the output is incomplete.\n")


@pytest.mark.parametrize("terminal", [True, False])
def test_a_lone_forecast_shows_progress_on_a_terminal_and_none_in_a_pipe(terminal, capsys, monkeypatch):
    monkeypatch.setattr(progress, "TICK_SECONDS", 0.001)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    RESULTS.clear()
    assert run(["forecast", AIRLINE]) == 0
    printed = capsys.readouterr()
    assert printed.out.startswith("series,time") and "\r" not in printed.out
    assert re.search(r"\rForecasting: \d+ s\r +\r$", printed.err) if terminal else printed.err == ""


def test_models_lists_every_model(capsys):
    assert run(["models"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == [model.name for model in MODELS]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["inspect", "absent.csv"], "absent.csv"),
        (["forecast", AIRLINE, "--target", "profit"], "profit"),
        (["forecast", AIRLINE, "--model", "oracle"], "oracle"),
        (["forecast", AIRLINE, "--horizon", "0"], "horizon"),
        (["forecast", AIRLINE, "--levels", "80,high"], "levels"),
        (["forecast", AIRLINE, "-o", "plan.doc"], ".xlsx"),
        (["forecast", AIRLINE, "-o", AIRLINE], "airline.csv"),
        (["compare", AIRLINE, "--models", "naive,oracle"], "oracle"),
    ],
)
def test_what_the_user_can_put_right_is_named_and_exits_with_2(arguments, cause, capsys):
    assert run(arguments) == 2
    printed = capsys.readouterr()
    assert printed.out == "" and cause in printed.err and "Traceback" not in printed.err
