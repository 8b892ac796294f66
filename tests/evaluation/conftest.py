import pytest

from core.models.registry import MODELS
from core.running.cache import RESULTS


@pytest.fixture
def register(monkeypatch):
    """Add models to the registry for one test."""

    def add(*kinds):
        for kind in kinds:
            monkeypatch.setitem(MODELS._kinds, kind.name, kind)

    yield add
    RESULTS.clear()
