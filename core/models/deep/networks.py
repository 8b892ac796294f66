"""Networks that are trained on the user's own data. The architectures are neuralforecast's."""

from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from ...arrays import Floats
from ...errors import LagwiseError, reason
from ...features.table import periods_of
from ...wording import counted, listed
from ..batched import refusal
from ..contract import Abilities, Model, Outcome, Panel, Request
from ..history import History
from ..prediction import PROBABILITIES, Prediction
from .inputs import Inputs
from .shared import latest, numeric_past, prediction_from
from .windows import Batch, Layout, Windows

if TYPE_CHECKING:
    from .training import Trained

FAMILY = "Neural network"
LOSS_CURVE = "Loss curve"
SHORTEST = 48
LONGEST_HORIZON = 1_000
MOST_STEPS = 20_000
"""A few hundred batches cannot visit more of one series than this."""
MOST_ROWS = 1_000_000
AMPLE_WINDOWS = 1_000
"""With fewer than this, the page warns."""


def _abilities(complexity: int) -> Abilities:
    modules = ("torch", "neuralforecast")
    return Abilities(FAMILY, complexity, SHORTEST, regressors=True, features=True, extra="deep", modules=modules)


class Network(Model):
    """Reads a window of the past and gives quantiles for the whole horizon at once."""

    architecture: ClassVar[str]
    channels: ClassVar[int] = 8
    """More features than this are first mixed into this many."""

    lookback: int | None = Field(
        default=None,
        ge=8,
        le=1_024,
        title="Steps to read",
        description="Set from the horizon and seasons if empty.",
    )
    width: int = Field(default=32, ge=4, le=512, title="Width", description="Units in each layer.")
    training_steps: int = Field(
        default=400, ge=1, title="Training steps, at most", description="It stops sooner once it no longer improves."
    )
    learning_rate: float = Field(default=0.005, gt=0, title="Learning rate")
    seconds: float = Field(default=60, gt=0, title="Seconds for each fit, at most")
    seed: int = Field(default=0, ge=0, lt=2**31, title="Seed")
    pooled: bool = Field(
        default=False, title="One network for all series", description="Short series then learn from the others."
    )

    @property
    def pools_series(self) -> bool:
        return self.pooled

    @property
    def search_seconds(self) -> float:
        return self.seconds

    def check(self, history: History) -> None:
        self.check_installed()
        if history.horizon > LONGEST_HORIZON:
            raise LagwiseError(f"{self.title} looks at most {LONGEST_HORIZON:,} steps ahead. Choose a shorter horizon.")
        if not self.pooled:
            super().check(history)
            self._layout([history])

    def caution(self, history: History) -> str:
        if self.pooled:
            return ""
        layout = self._layout([history])
        return _few(len(history.values) - layout.lookback - layout.held)

    def fit(self, history: History, request: Request) -> Prediction:
        return self._train([history], request)[0]

    def predict(self, panel: Panel, request: Request) -> list[Outcome]:
        if not self.pooled:
            return super().predict(panel, request)
        refusals = [refusal(self, history) for history in panel]
        fit = [history for history, refused in zip(panel, refusals, strict=True) if not refused]
        try:
            made = iter(self._train(fit, request) if fit else ())
        except Exception as error:
            return [refused or reason(error) for refused in refusals]
        return [refused or next(made) for refused in refusals]

    def settings(self, layout: Layout) -> dict[str, Any]:
        """The architecture's own arguments."""
        raise NotImplementedError

    def feed(self, batch: Batch) -> dict[str, Floats]:
        """A batch under the names that the architecture reads."""
        return {"insample_y": batch.seen[..., None], "futr_exog": batch.known, "hist_exog": batch.past}

    def _past(self, history: History) -> pd.DataFrame:
        return pd.DataFrame(index=range(len(history.values)))

    def _layout(self, panel: Panel) -> Layout:
        length, horizon = max(len(history.values) for history in panel), max(history.horizon for history in panel)
        layout = Layout.of(min(length, MOST_STEPS), horizon, periods_of(panel), self.lookback)
        if length < layout.needed:
            span = panel[0].timeline.span
            raise LagwiseError(
                f"There is too little data to train {self.title}: to look {span(horizon)} ahead it needs "
                f"{span(layout.needed)} of history, and has {span(length)}. "
                "Choose a shorter horizon, exponential smoothing or a pretrained model."
            )
        return layout

    def _train(self, whole: Panel, request: Request) -> list[Prediction]:
        from .training import train

        share = max(MOST_ROWS // len(whole), 8 * max(history.horizon for history in whole), 4 * (self.lookback or 50))
        panel = [latest(history, min(MOST_STEPS, share)) for history in whole]
        layout = self._layout(panel)
        if all(np.ptp(history.values) == 0 for history in panel):
            return [_constant(history) for history in panel]
        inputs, past = Inputs.of(panel, request.features), [self._past(history) for history in panel]
        windows = Windows(panel, inputs, past, layout, periods_of(panel))
        seed = (self.seed + request.seed) % 2**31
        build = partial(self._build, windows)
        trained = train(build, self.feed, windows, self.training_steps, self.learning_rate, self.seconds, seed)
        told = self._told(trained, windows, panel)
        tables = {LOSS_CURVE: trained.curve} if request.detail else {}
        return [
            prediction_from(quantiles[: history.horizon], history, tables=tables, **told)
            for history, quantiles in zip(panel, trained.quantiles, strict=True)
        ]

    def _build(self, windows: Windows, **more: Any) -> Any:
        from neuralforecast import models

        from .training import WithFeatures

        layout, example = windows.layout, windows.batch(windows.ends[:1])
        known, past = example.known.shape[2], example.past.shape[2]
        columns = {
            "futr_exog_list": [f"known {place}" for place in range(min(known, self.channels))],
            "hist_exog_list": [f"past {place}" for place in range(past)],
        }
        arguments = {"h": layout.horizon, "input_size": layout.lookback, **columns, **self.settings(layout), **more}
        return WithFeatures(getattr(models, self.architecture)(**arguments), known, self.channels)

    def _told(self, trained: Trained, windows: Windows, panel: Panel) -> dict[str, Any]:
        span, layout = panel[0].timeline.span, windows.layout
        columns = windows.columns
        read = [f"the last {span(layout.lookback)}", *([counted(columns, "feature")] if columns else [])]
        source = f" from {len(panel):,} series" if len(panel) > 1 else ""
        description = (
            f"{self.title} with {trained.parameters:,} weights, reading {listed(read)}. "
            f"It learned from {counted(trained.windows, 'window')}{source}, and did best on the last "
            f"{span(layout.held)}, which were held out, after {counted(trained.best_step, 'step')}. "
            f"Its errors there scaled the bands by {trained.widening:.2f}."
        )
        late = f"The budget of {self.seconds:g} seconds ran out, so another run may give other numbers."
        notes = [_few(trained.windows), late if trained.out_of_time else ""]
        return {"description": description, "notes": tuple(note for note in notes if note)}


def _few(windows: int) -> str:
    if windows >= AMPLE_WINDOWS:
        return ""
    return (
        f"The history gives about {counted(windows, 'window')} to train on, and a network usually needs thousands. "
        "Exponential smoothing or a pretrained model often does better."
    )


def _constant(history: History) -> Prediction:
    quantiles = np.full((history.horizon, len(PROBABILITIES)), history.values[0])
    return Prediction(quantiles[:, 0], quantiles, description="The series never changes, so nothing was trained.")


class _ReadsPast(Network):
    past_columns: bool = Field(default=False, title="Read past-only columns")

    def _past(self, history: History) -> pd.DataFrame:
        return numeric_past(history) if self.past_columns else super()._past(history)


class LSTM(_ReadsPast):
    """A recurrent network, which reads the series a step at a time and carries a memory of what it has read."""

    name = "lstm"
    title = "LSTM"
    abilities = _abilities(97)
    architecture = "LSTM"

    layers: int = Field(default=1, ge=1, le=4, title="Layers")

    def settings(self, layout: Layout) -> dict[str, Any]:
        # The library decodes the last `h` states. Without the blank steps, the first would not see the latest values.
        return {
            "input_size": layout.lookback + layout.horizon,
            "encoder_n_layers": self.layers,
            "encoder_hidden_size": self.width,
            "decoder_hidden_size": self.width,
        }

    def feed(self, batch: Batch) -> dict[str, Floats]:
        """The encoder runs on through the horizon, where the target is blank and only what is known ahead is read."""
        blank = ((0, 0), (0, batch.target.shape[1]), (0, 0))
        seen, past = np.pad(batch.seen[..., None], blank), np.pad(batch.past, blank)
        return {"insample_y": seen, "futr_exog": batch.known, "hist_exog": past}


class TCN(_ReadsPast):
    """A convolutional network, which slides learned filters over the past, each layer reaching twice as far back."""

    name = "tcn"
    title = "Convolutional network (TCN)"
    abilities = _abilities(98)
    architecture = "TCN"

    kernel: int = Field(default=3, ge=2, le=9, title="Filter length")
    layers: int = Field(default=3, ge=1, le=8, title="Layers")

    def settings(self, layout: Layout) -> dict[str, Any]:
        return {
            "kernel_size": self.kernel,
            "dilations": [2**layer for layer in range(self.layers)],
            "encoder_hidden_size": self.width,
            "decoder_hidden_size": self.width,
        }


class Autoformer(Network):
    """A transformer that splits the series into trend and season, and looks back at the lags that correlate most."""

    name = "autoformer"
    title = "Autoformer"
    abilities = _abilities(100)
    architecture = "Autoformer"

    width: int = Field(default=16, ge=4, le=512, multiple_of=2, title="Width", description="Units in each layer.")
    layers: int = Field(default=1, ge=1, le=4, title="Layers")

    def settings(self, layout: Layout) -> dict[str, Any]:
        return {
            "hidden_size": self.width,
            "conv_hidden_size": self.width,
            "n_head": 2,
            "factor": 1,
            "dropout": 0.0,
            "encoder_layers": self.layers,
            "MovingAvg_window": min(25, layout.lookback // 2 | 1),
        }


class NHITS(_ReadsPast):
    """Three plain networks in a row, which forecast the slow, the middling and the quick movements, and add up."""

    name = "nhits"
    title = "N-HiTS"
    abilities = _abilities(96)
    architecture = "NHITS"
    # It has a weight for every channel at every step.
    channels = 2

    width: int = Field(default=64, ge=4, le=512, title="Width", description="Units in each layer.")

    def settings(self, layout: Layout) -> dict[str, Any]:
        return {"mlp_units": [[self.width, self.width]]}
