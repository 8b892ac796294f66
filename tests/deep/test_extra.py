"""With the extra and without it."""

import json
import subprocess
import sys

import pytest

import core
from core.models.deep import MODELS as DEEP
from core.models.deep.shared import device
from tests.support import ROOT

from .helpers import needs_extra

HEAVY = ("torch", "neuralforecast", "chronos", "transformers", "huggingface_hub", "pytorch_lightning")
WITHOUT = f"""
import json, sys
sys.modules.update(dict.fromkeys({HEAVY}))  # Importing any of them now fails.
import core
import components.compare.picker, components.compare.standings
from core.command.main import run

data = core.sample("airline")
board = core.compare(data, 3, ["naive", *{[kind.name for kind in DEEP]}]).leaderboard
print(json.dumps([core.to_csv(core.forecast(data)), dict(zip(board["model"], board["status"]))]))
run(["models"])
"""


@pytest.fixture(scope="module")
def without():
    done = subprocess.run([sys.executable, "-c", WITHOUT], cwd=ROOT, capture_output=True, text=True, check=True)
    first, *listing = done.stdout.splitlines()
    return *json.loads(first), {line.split()[0]: line for line in listing}


def test_without_the_extra_each_model_is_listed_and_fails_with_the_command_that_installs_it(without):
    _, status, listing = without
    assert status["naive"] == "ok"
    for kind in DEEP:
        assert 'pip install ".[deep]"' in status[kind.name]
        assert "not installed" in listing[kind.name] and 'pip install ".[deep]"' in listing[kind.name]


@needs_extra
def test_auto_gives_the_same_numbers_with_the_extra_as_without(without):
    assert core.to_csv(core.forecast(core.sample("airline"))) == without[0]


@needs_extra
def test_a_gpu_is_chosen_only_when_torch_sees_one(monkeypatch):
    import torch

    for seen, chosen in ((torch.device("cuda"), "cuda"), (None, "cpu")):
        monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda check_available, seen=seen: seen)
        assert device().type == chosen
