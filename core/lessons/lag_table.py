"""Lesson 9: from a series to a table."""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from ..arrays import Floats
from ..charts.theme import ACCENT, ACTUAL, FORECAST, INK, faded, line
from ..features.build import build_features
from ..features.encodings import basis
from ..features.kinds.lags import Lags
from ..recipe import Recipe
from ..running.cache import cached
from .contract import Lesson, Quiz, Scene, slider
from .drawing import Panel, dots, side_by_side

DAY, DAYS, LAGS, ROWS = 24, 4, 3, 5
HOURS = np.arange(DAY, dtype=float)


class SeriesToTable(Lesson):
    """A regression wants a table, so each time becomes a row: the value to forecast, beside the latest values known
    when the forecast is made. The hour can be a column too, but as a plain number it puts 23 far from 0.
    """

    name = "lags"
    title = "From a series to a table"
    terms = ("Feature", "Target", "Lag", "Horizon", "Origin", "Encoding", "Fourier terms")
    opens = ("features", "Table")
    guide = (
        "The red dot is the value to forecast, and the blue dots are its lags. Together they are the table's last row.",
        "Each value slides one column to the right in the next row. A longer horizon pushes all the lags back.",
        "On the right is where the encoding puts each hour. A model treats hours that lie close as alike.",
    )

    encoding: Literal["Plain number", "Sine and cosine"] = Field(default="Plain number", title="Encoding of the hour")
    hour: int = slider("Hour to forecast", 23, 0, DAY - 1)
    horizon: int = slider("Horizon, in hours", 1, 1, 8)

    def table(self) -> pd.DataFrame:
        """The target and its lags, by time, up to the chosen hour of the last day."""
        return _table(self.draw, self.horizon).iloc[: self.hour + 1 - DAY or None]

    def places(self) -> Floats:
        """Each hour's columns under the encoding."""
        columns = basis("integer" if self.encoding == "Plain number" else "sine_cosine", HOURS, 1, DAY)
        return np.column_stack([column(HOURS) for column in columns.values()])

    def distance(self, first: int, second: int) -> float:
        places = self.places()
        return float(np.linalg.norm(places[first] - places[second]))

    def scene(self) -> Scene:
        table = self.table()
        rows, recent, back = table.iloc[-ROWS:], table["target"].iloc[-DAY:], -self.horizon - np.arange(LAGS)
        series = [
            line(np.arange(1 - DAY, 1), recent, "Series", showlegend=False),
            dots(back, rows.iloc[-1, 1:].to_numpy(), "Lags", FORECAST, 11),
            dots([0], [recent.iloc[-1]], "Target", ACCENT, 13),
        ]
        shades = np.zeros(rows.shape)
        shades[-1] = [1, *[0.5] * LAGS]
        cells = {
            "type": "heatmap",
            "name": "Table",
            "x": ["Target", *(f"Lag {lag + 1}" for lag in range(LAGS))],
            "y": [f"{time.hour}h" for time in rows.index],
            "z": shades,
            "text": rows.map("{:z.0f}".format).to_numpy().tolist(),
            "texttemplate": "%{text}",
            "textfont": {"size": 14, "color": INK},
            "colorscale": [[0, faded(ACTUAL, 0.12)], [0.5, faded(FORECAST, 0.45)], [1, faded(ACCENT, 0.45)]],
            "showscale": False,
            "showlegend": False,
            "hoverinfo": "skip",
            "xgap": 2,
            "ygap": 2,
        }
        left = [
            Panel("The series, by hours from the target", series),
            Panel("The table", [cells], " ", yaxis={"autorange": "reversed", "showgrid": False, "dtick": 1}),
        ]
        return Scene(
            side_by_side(left, [self._clock()]),
            f"Lag 1 is the value from {(self.hour - self.horizon) % DAY}:00. In this encoding, hour 23 lies "
            f"{self.distance(23, 0):.3g} from hour 0, and {self.distance(23, 22):.3g} from hour 22.",
        )

    def _clock(self) -> Panel:
        places = self.places()
        flat = places.shape[1] == 1
        x, y = (places[:, 0], np.zeros(DAY)) if flat else places.T
        labels = [f"{hour}" if not flat or hour % 4 == 0 or hour == DAY - 1 else "" for hour in range(DAY)]
        named = {"mode": "markers+text", "text": labels, "textposition": "top center", "showlegend": False}
        traces = [dots(x, y, "Hours", ACTUAL, 8, **named), dots([x[self.hour]], [y[self.hour]], "Target", ACCENT, 13)]
        square = {} if flat else {"scaleanchor": "x3", "range": [-1.15, 1.25]}
        across = "Hour" if flat else "Sine across, cosine up"
        return Panel("The hours, as a model sees them", traces, across, yaxis={"visible": not flat, **square})

    def quiz(self) -> Quiz:
        return Quiz(
            "Why does the hour need both a sine and a cosine?",
            ("For speed", "A sine alone confuses hours", "It doesn't"),
            "A sine alone confuses hours",
            "A sine takes most heights twice a day: 3:00 and 9:00 get the same. With the cosine, each hour has its own "
            "place on a circle, and 23 is as near to 0 as to 22.",
        )


@cached
def _table(draw: int, horizon: int) -> pd.DataFrame:
    hours = np.arange(DAYS * DAY)
    values = 50 + 30 * np.cos(2 * np.pi * (hours - 19) / DAY) + np.random.default_rng(draw).normal(0, 4, len(hours))
    series = pd.Series(values.round(), pd.date_range("2024-01-01", periods=len(hours), freq="h"), name="y")
    recipe = Recipe(periods=(DAY,)).set("features.features", (Lags(lags=tuple(range(1, LAGS + 1))),))
    return build_features(series, horizon, recipe=recipe).drop(columns="series").set_index("time")
