"""Small builders for tests."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from streamlit.testing.v1 import AppTest

from components.workspace import Workspace
from core.dataset import About, Dataset
from core.recipe import Recipe
from core.samples.catalogue import SAMPLES
from core.source import Source
from core.timeline import infer_timeline

ROOT = Path(__file__).resolve().parents[1]


def dated(values, freq="MS", start="2000-01-01", name="y"):
    """`values` as a pandas Series on a regular index."""
    return pd.Series(np.asarray(values, float), pd.date_range(start, periods=len(values), freq=freq), name=name)


def seasonal(length=120, period=12, seed=0, noise=1.0, slope=0.2):
    """Trend, season and noise, above zero."""
    steps = np.arange(length)
    wave = 10 * np.sin(2 * np.pi * steps / period)
    return 100 + slope * steps + wave + np.random.default_rng(seed).normal(0, noise, length)


def dataset(series, roles=None, **columns):
    """A Dataset from a Series or a dict of them. `columns` hold a value for each row; `roles` default to past."""
    series = series if isinstance(series, dict) else {series.name: series}
    frame = pd.concat(
        [pd.DataFrame({"series": name, "time": one.index, "value": one.to_numpy()}) for name, one in series.items()],
        ignore_index=True,
    ).assign(**columns)
    frame["series"] = pd.Categorical(frame["series"], list(series))
    timeline = infer_timeline(pd.DatetimeIndex(frame["time"]))
    about = About(target="y", timeline=timeline, roles=dict.fromkeys(columns, "past") | (roles or {}))
    return Dataset(frame, about)


class App(AppTest):
    """The whole app under AppTest, on a given workspace."""

    def __init__(self, workspace):
        super().__init__(str(ROOT / "tests" / "entry.py"), default_timeout=300)
        self.session_state["workspace"] = workspace

    def switch_page(self, page_path):
        return super().switch_page(str(ROOT / page_path))


def open_page(page, sample=None, content=None, recipe=None):
    """Run a page under AppTest, on a sample, on the bytes of a CSV file, or with no data."""
    workspace = Workspace()
    if sample:
        workspace.open((SAMPLES[sample].source,), (recipe or Recipe()).replace(reading=SAMPLES[sample].reading))
    elif content:
        workspace.open((Source("data.csv", content),), recipe)
    return App(workspace).switch_page(f"pages/{page}.py").run()


def eventually(condition, seconds=90):
    """Wait until `condition()` holds, and give its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def recipe_of(app):
    return app.session_state["workspace"].recipe


def csv(series, **columns):
    """A Series or a table of them, and any other columns, as the bytes of a CSV file."""
    return pd.DataFrame(series).rename_axis("date").assign(**columns).to_csv().encode()
