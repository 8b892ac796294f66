"""What all the tests share."""

import os
import sys

# Tests run side by side, one a core, as the workers do.
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(name, "1")

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

MAIN = sys.modules["__main__"]


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """Keep saved work out of the user's own data folder."""
    monkeypatch.setenv("LAGWISE_HOME", str(tmp_path / "lagwise-home"))


@pytest.fixture(autouse=True)
def real_main():
    """AppTest leaves its script as `__main__`, which each worker spawned by a later test would run, and die of."""
    yield
    sys.modules["__main__"] = MAIN
