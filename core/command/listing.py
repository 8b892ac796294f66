"""List every model, and whether it is installed."""

import argparse

from ..models.registry import MODELS


def add_options(parser: argparse.ArgumentParser) -> None:
    """This command has none."""


def run(options: argparse.Namespace) -> None:
    width = max(len(model.name) for model in MODELS)
    for model in MODELS:
        missing = model.missing_extra()
        print(f"{model.name:<{width}}  {'not installed' if missing else 'installed':<13}  {missing or model.about()}")
