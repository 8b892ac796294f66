import pytest

from core.models.classical import window


@pytest.fixture
def textbook_bands(monkeypatch):
    """The bands of the model alone, as another library would give them."""
    monkeypatch.setattr(window, "widening", lambda *_: 1.0)
