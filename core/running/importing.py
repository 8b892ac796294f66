"""Importing large packages as a process starts."""

import gc
from importlib import import_module


def import_for_good(*modules: str, package: str | None = None) -> None:
    """Imports leave little garbage, and looking for some among them, then and ever after, only costs time."""
    gc.disable()
    try:
        for module in modules:
            import_module(module, package)
    finally:
        gc.freeze()
        gc.enable()
