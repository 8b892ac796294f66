"""Training one of neuralforecast's networks on windows.

The loop is ours because the library's own rescales every regressor within each window, which garbles a holiday flag,
and keeps the last weights after early stopping rather than the best.
"""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch
from neuralforecast.losses.pytorch import MQLoss
from pytorch_lightning.utilities.seed import isolate_rng

from ...arrays import Floats, Ints
from ...errors import LagwiseError
from .shared import device, on_grid
from .windows import Batch, Windows

LEVELS = (0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975)
BATCH = 32
CHECK_EVERY = 20
PATIENCE = 5
"""Checks without a new lowest held-out loss before training stops."""
HELD_WINDOWS = 128
CATCH_UP = 0.3
"""The last round, on all the data, takes this share of the best count of steps, and of the learning rate."""
WIDENING = (0.8, 4.0)

_ONE_AT_A_TIME = threading.Lock()

Build = Callable[..., Any]
Feed = Callable[[Batch], dict[str, Floats]]


class WithFeatures(torch.nn.Module):  # type: ignore[misc]
    """A network that reads the features mixed into a few channels, plus their straight effect on each step."""

    def __init__(self, network: Any, features: int, channels: int) -> None:
        super().__init__()
        self.network, self.loss = network, network.loss
        self.mix = torch.nn.Linear(features, channels) if features > channels else torch.nn.Identity()
        self.effect = torch.nn.Linear(features, 1, bias=False)
        torch.nn.init.zeros_(self.effect.weight)

    def forward(self, inputs: dict[str, Any]) -> Any:
        known = inputs["futr_exog"]
        output = self.network(inputs | {"futr_exog": self.mix(known)})
        return output + self.effect(known[:, -output.shape[1] :])


@dataclass(frozen=True)
class Trained:
    quantiles: list[Floats]
    """For each series, steps × the quantile grid, in its own units."""
    curve: pd.DataFrame
    best_step: int
    windows: int
    parameters: int
    widening: float
    out_of_time: bool


def train(build: Build, feed: Feed, windows: Windows, steps: int, rate: float, seconds: float, seed: int) -> Trained:
    """Train on the early windows until the loss on the held-out ones stops falling, and go back to the best weights.

    The bands are then scaled so that the 80% band holds 80% of the held-out values, and a short last round takes in
    those values too, since the latest matter most.
    """
    deadline, random = time.monotonic() + seconds, np.random.default_rng(seed)
    early, held = windows.origins(held=False), windows.origins(held=True)
    if not len(early) or not len(held):
        raise LagwiseError("Too few values were observed to train a network and test it. Choose a simpler model.")
    test = windows.batch(held[np.linspace(0, len(held) - 1, min(len(held), HELD_WINDOWS)).astype(int)])
    with _repeatable():
        learner = _Learner(build(loss=MQLoss(quantiles=list(LEVELS)), random_seed=seed), feed, rate)
        curve: list[tuple[int, float, float]] = []
        losses: list[float] = []
        lowest, best_step, best, late = math.inf, 0, None, False
        for step in range(1, steps + 1):
            losses.append(learner.learn(windows.batch(random.choice(early, BATCH), sees_held=False)))
            late = time.monotonic() > deadline and step < steps
            if step % CHECK_EVERY == 0 or step == steps or late:
                curve.append((step, float(np.mean(losses)), learner.loss(test)))
                losses.clear()
                if curve[-1][2] < lowest:
                    lowest, best_step, best = curve[-1][2], step, learner.copy()
                if late or step - best_step >= PATIENCE * CHECK_EVERY:
                    break
        if best is None:
            raise LagwiseError("Training did not settle. Choose a lower learning rate.")
        learner.network.load_state_dict(best)
        widening = _widening(learner.forecast(test), test.target)
        every, last_round = windows.origins(held=None), int(CATCH_UP * best_step)
        for step in range(last_round):
            if late := time.monotonic() > deadline:
                break
            learner.set_rate(CATCH_UP * rate * (1 - step / last_round))
            learner.learn(windows.batch(random.choice(every, BATCH)))
        parts = np.array_split(windows.ends, math.ceil(len(windows.ends) / HELD_WINDOWS))
        forecasts = np.concatenate([_forecast(learner, windows, origins, widening) for origins in parts])
    return Trained(
        [units.restored(on_grid(one, LEVELS)) for units, one in zip(windows.units, forecasts, strict=True)],
        pd.DataFrame(curve, columns=["Training step", "Loss in training", "Loss on the held-out span"]),
        best_step,
        len(early),
        sum(weight.numel() for weight in learner.network.parameters() if weight.requires_grad),
        widening,
        late,
    )


@contextmanager
def _repeatable() -> Iterator[None]:
    """Training with the same result on any count of cores, which leaves the caller's random state as it was."""
    with _ONE_AT_A_TIME, isolate_rng():
        logging.getLogger("lightning_fabric.utilities.seed").setLevel(logging.WARNING)
        threads, ordered = torch.get_num_threads(), torch.are_deterministic_algorithms_enabled()
        lenient = torch.is_deterministic_algorithms_warn_only_enabled()
        torch.set_num_threads(1)
        if device().type != "cpu" and not ordered:
            # A GPU's quickest convolutions add up in no fixed order.
            torch.use_deterministic_algorithms(True, warn_only=True)
        try:
            yield
        finally:
            torch.set_num_threads(threads)
            if torch.are_deterministic_algorithms_enabled() != ordered:
                torch.use_deterministic_algorithms(ordered, warn_only=lenient)


class _Learner:
    """A network and its optimiser."""

    def __init__(self, network: Any, feed: Feed, rate: float) -> None:
        self._device = device()
        self.network, self._feed = network.to(self._device), feed
        self._optimiser = torch.optim.AdamW(self.network.parameters(), rate, weight_decay=0.05, foreach=True)

    def learn(self, batch: Batch) -> float:
        self.network.train()
        loss = self._loss(batch)
        self._optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self._optimiser.step()
        return float(loss.item())

    def loss(self, batch: Batch) -> float:
        self.network.eval()
        with torch.no_grad():
            return float(self._loss(batch).item())

    def forecast(self, batch: Batch) -> Floats:
        """Windows × steps × `LEVELS`, in order."""
        self.network.eval()
        with torch.no_grad():
            return np.sort(np.asarray(self._output(batch).cpu().numpy(), float))

    def copy(self) -> dict[str, Any]:
        return {name: weight.clone() for name, weight in self.network.state_dict().items()}

    def set_rate(self, rate: float) -> None:
        self._optimiser.param_groups[0]["lr"] = rate

    def _tensor(self, values: Any) -> Any:
        return torch.as_tensor(values, dtype=torch.float32, device=self._device)

    def _output(self, batch: Batch) -> Any:
        inputs = {name: self._tensor(values) for name, values in self._feed(batch).items()}
        return self.network({"insample_mask": torch.ones_like(inputs["insample_y"]), "stat_exog": None, **inputs})

    def _loss(self, batch: Batch) -> Any:
        """The mean pinball loss over the levels and the observed targets."""
        target = self._tensor(batch.target[..., None])
        output = self.network.loss.domain_map(self._output(batch))
        return self.network.loss(y=target.nan_to_num(), y_hat=output, mask=target.isfinite().float())


def _widening(quantiles: Floats, target: Floats) -> float:
    """The factor by which the 80% band must grow about the median to hold 80% of the targets."""
    low, median, high = (quantiles[..., LEVELS.index(level)] for level in (0.1, 0.5, 0.9))
    reach = np.maximum(np.where(target > median, high - median, median - low), 1e-9)
    return float(np.clip(np.nanquantile(np.abs(target - median) / reach, 0.8), *WIDENING))


def _forecast(learner: _Learner, windows: Windows, origins: Ints, widening: float) -> Floats:
    batch = windows.batch(origins)
    quantiles = learner.forecast(batch)
    median = quantiles[..., [LEVELS.index(0.5)]]
    return batch.centre[..., None] + batch.spread[..., None] * (median + widening * (quantiles - median))
