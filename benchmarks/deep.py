"""The models of the `deep` extra: their time on the bike sample, and `python -m benchmarks.deep SUITE` for accuracy.

Any weights that are missing are downloaded.
"""

import argparse
import warnings
from collections.abc import Iterator
from functools import cache, partial

import numpy as np

import core
from core.models.deep import MODELS
from core.models.deep.chronos import Chronos2
from core.models.deep.networks import Network

from .accuracy import BANDS, Case, competition_cases, dated_cases, table
from .harness import Row, timed


def run(quick: bool) -> Iterator[Row]:
    """Five folds of the bike sample in this process, once the libraries and any weights are loaded."""
    data = core.sample("bikes")
    for kind in MODELS:
        if kind.missing_extra():
            continue
        trained = issubclass(kind, Network)
        brief = kind(training_steps=2) if trained else kind()
        core.forecast(data, model=brief)
        seconds = timed(partial(_backtest, data, brief if quick else kind()), 1, warm_up=False)
        goal = "under 60 s" if trained else "under 10 s" if kind is Chronos2 else ""
        yield Row(f"Bike data: five folds of {kind.title}", seconds, goal=goal)


def _backtest(data: core.Dataset, model: object) -> None:
    run = next(iter(core.compare(data, models=[model]).runs.values()))
    if len(run.successes) != 5:
        raise RuntimeError(f"Not every fold ran: {list(run.failures['failure'])}")


def lagwise(model: str, case: Case) -> np.ndarray:
    return core.forecast(case.history, case.horizon, model)[list(BANDS)].to_numpy().T


@cache
def _pipeline() -> object:
    from chronos import BaseChronosPipeline

    return BaseChronosPipeline.from_pretrained(Chronos2().weights.repository)


def plain_chronos(case: Case) -> np.ndarray:
    """Chronos-2 as its own library runs it."""
    history = [case.history.to_numpy(np.float32)]
    quantiles, _ = _pipeline().predict_quantiles(history, case.horizon, [0.5, 0.1, 0.9, 0.025, 0.975])
    return quantiles[0][0].numpy().T


def main() -> None:
    parser = argparse.ArgumentParser(description="Score models beside Chronos-2 on public series.")
    parser.add_argument("suite", choices=["competitions", "dated"])
    parser.add_argument("models", nargs="*", default=["auto", "auto-max"])
    options = parser.parse_args()
    cases = list(competition_cases(12) if options.suite == "competitions" else dated_cases(5))
    forecasters = {"Chronos-2": plain_chronos} | {name: partial(lagwise, name) for name in options.models}
    with warnings.catch_warnings(action="ignore"):
        print(table(forecasters, cases).round(3).to_string())


if __name__ == "__main__":
    main()
