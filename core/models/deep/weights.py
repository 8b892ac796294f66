"""Where a pretrained model's weights are, and fetching them. Running a model never fetches."""

import errno
import os
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...errors import LagwiseError, reason
from ..contract import Model
from ..history import History

FOLDER_SETTING = "LAGWISE_WEIGHTS"
"""A setting of the machine, never of a recipe: a project file must not be able to name a path."""
FILES = ("config.json", "model.safetensors")
"""Settings and numbers only. Nothing that is fetched is ever run or unpickled."""
PUBLIC_DATA = (
    "A pretrained model may have met public data sets in its training. "
    "If this series is public, its backtest can look better than its forecasts will be."
)


@dataclass(frozen=True)
class Weights:
    """One model on the Hugging Face hub."""

    title: str
    repository: str
    megabytes: int

    @property
    def folder(self) -> Path | None:
        """Where the weights are on this machine: in the user's folder, or else in the hub's cache."""
        from huggingface_hub import try_to_load_from_cache

        cached = try_to_load_from_cache(self.repository, FILES[-1])
        places = (self._own_folder, Path(cached).parent if isinstance(cached, str) else None)
        return next((place for place in places if place and all((place / file).is_file() for file in FILES)), None)

    def found(self) -> Path:
        """The folder, or an error that says how to get the weights."""
        if folder := self.folder:
            return folder
        raise LagwiseError(
            f"{self.title} needs its weights ({self.megabytes:,} MB), which are not on this machine. Download them on "
            f"the Compare or Forecast page, or by naming the model in a command or a call. {self.offline}"
        )

    @property
    def offline(self) -> str:
        return (
            f"Offline, copy {FILES[0]} and {FILES[1]} from {self.repository} on Hugging Face into a folder named "
            f"{self._name}, and set {FOLDER_SETTING} to the folder that holds it."
        )

    def fetch(self, progress: type | None = None) -> None:
        """Download the weights if they are missing. `progress` is a tqdm class; the default draws on a terminal."""
        if self.folder:
            return
        from huggingface_hub import hf_hub_download

        try:
            for file in FILES:
                hf_hub_download(self.repository, file, local_dir=self._own_folder, tqdm_class=progress)
        except Exception as error:
            on_disk = isinstance(error, OSError) and (error.filename or error.errno == errno.ENOSPC)
            cause = reason(error).rstrip(".") if on_disk else "Hugging Face could not be reached, or refused"
            raise LagwiseError(
                f"The weights of {self.title} could not be downloaded. {cause}. Try again. {self.offline}"
            ) from error

    @property
    def _name(self) -> str:
        return self.repository.split("/")[1]

    @property
    def _own_folder(self) -> Path | None:
        root = os.environ.get(FOLDER_SETTING)
        return Path(root).expanduser() / self._name if root else None


class Pretrained(Model):
    """A model that needs weights from elsewhere."""

    @property
    def weights(self) -> Weights:
        raise NotImplementedError

    def check_installed(self) -> None:
        super().check_installed()
        self.weights.found()

    def caution(self, history: History) -> str:
        return PUBLIC_DATA


def weights_of(models: Iterable[Model]) -> list[Weights]:
    """The weights that installed models need, those of a blend's members included."""
    needed: list[Weights] = []
    for model in models:
        own = [model.weights] if isinstance(model, Pretrained) and not model.missing_extra() else []
        needed += own + weights_of(getattr(model, "inside", ()))
    return list(dict.fromkeys(needed))


def lacking(models: Iterable[Model]) -> list[Weights]:
    """The weights that models need, and that are not on this machine."""
    return [weights for weights in weights_of(models) if not weights.folder]


@dataclass
class Download:
    """A fetch in the background, which a page can watch and cancel."""

    weights: Weights
    megabytes: float = 0
    failure: str = ""
    cancelled: bool = False
    _thread: threading.Thread = field(init=False)

    def __post_init__(self) -> None:
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive() and not self.cancelled

    def cancel(self) -> None:
        self.cancelled = True

    def _run(self) -> None:
        from huggingface_hub.utils import tqdm

        download = self

        class Counter(tqdm):  # type: ignore[misc]
            def __init__(self, *args: Any, **options: Any) -> None:
                super().__init__(*args, **options | {"disable": True})

            def update(self, n: float = 1) -> None:
                if download.cancelled:
                    raise InterruptedError
                # The hub may count the same bytes on two bars, as they arrive and as they are written.
                self.n += n
                download.megabytes = max(download.megabytes, self.n / 1e6)

        try:
            self.weights.fetch(Counter)
        except LagwiseError as error:
            self.failure = "" if self.cancelled else str(error)
