"""Lagwise's engine: plain functions of a `Dataset` and a `Recipe`.

Each name is imported on first use, so that a command pays only for what it calls.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import LagwiseError
from .version import VERSION as __version__

if TYPE_CHECKING:
    from .dataset import Dataset as Dataset
    from .diagnostics.explore import explore as explore
    from .evaluation.compare import compare as compare
    from .export.csv import to_csv as to_csv
    from .export.export import save as save
    from .features.build import build_features as build_features
    from .forecasting.forecast import forecast as forecast
    from .forecasting.forecast import outlook as outlook
    from .patterns.find import find_patterns as find_patterns
    from .preparation.prepare import prepare as prepare
    from .reading.read import read as read
    from .recipe import Recipe as Recipe
    from .samples.catalogue import sample as sample
    from .saving.project import read_project as read_project
    from .smoothing.smooth import smooth as smooth
else:
    _HOMES = {
        "Dataset": "dataset",
        "Recipe": "recipe",
        "read": "reading.read",
        "read_project": "saving.project",
        "sample": "samples.catalogue",
        "prepare": "preparation.prepare",
        "explore": "diagnostics.explore",
        "smooth": "smoothing.smooth",
        "build_features": "features.build",
        "compare": "evaluation.compare",
        "forecast": "forecasting.forecast",
        "outlook": "forecasting.forecast",
        "find_patterns": "patterns.find",
        "save": "export.export",
        "to_csv": "export.csv",
    }

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)


__all__ = [
    "Dataset",
    "LagwiseError",
    "Recipe",
    "__version__",
    "build_features",
    "compare",
    "explore",
    "find_patterns",
    "forecast",
    "outlook",
    "prepare",
    "read",
    "read_project",
    "sample",
    "save",
    "smooth",
    "to_csv",
]
