"""What all the tests share."""

import os

# Tests run side by side, one a core, as the workers do.
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(name, "1")

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """Keep saved work out of the user's own data folder."""
    monkeypatch.setenv("LAGWISE_HOME", str(tmp_path / "lagwise-home"))
