import pytest

from core.models.registry import MODELS
from core.running.cache import RESULTS


@pytest.fixture
def register(monkeypatch):
    """Add models to the registry for one test."""

    def add(*kinds):
        known = {kind.name: kind for kind in (*MODELS, *kinds)}
        monkeypatch.setattr(MODELS, "_kinds", known.values)

    yield add
    RESULTS.clear()
