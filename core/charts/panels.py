"""Charts of a whole panel: small multiples, the map, clusters and labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ..dataset import Dataset
from ..panels.classifying import Classified
from ..panels.clusters import COMPARED_STEPS, Clusters
from ..panels.grid import coarser, panel_times, recent, standardised
from ..panels.overview import Overview
from .theme import ACCENT, ACTUAL, FORECAST, PALETTE, POINTS, band, chart_text, faded, figure, line, on_axis

ROW_HEIGHT = 170
SMALL_POINTS = 400
MOST_NAMED = 15
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x")


def colour_of(number: int) -> str:
    return PALETTE[number % len(PALETTE)]


def _tiled(tiles: Sequence[tuple[str, list[dict[str, Any]]]], across: int, same_scale: bool) -> go.Figure:
    """A titled chart for each tile, on one time axis."""
    across = min(across, len(tiles))
    down = -(-len(tiles) // across)
    traces, layout, titles = [], dict[str, Any](), []
    for place, (title, own) in enumerate(tiles):
        (row, column), suffix = divmod(place, across), str(place + 1) if place else ""
        left, top = column / across, 1 - row / down
        small = {"tickfont": {"size": 11}, "nticks": 4, "automargin": False}
        follows = {"matches": "y"} if place and same_scale else {}
        layout[f"xaxis{suffix}"] = {
            "domain": [left + 0.035, left + 1 / across - 0.015],
            "anchor": f"y{suffix}",
            **small,
        }
        layout[f"yaxis{suffix}"] = {"domain": [top - 0.8 / down, top - 0.14 / down], "anchor": f"x{suffix}"}
        layout[f"xaxis{suffix}"] |= {"showgrid": False, **({"matches": "x"} if place else {})}
        layout[f"yaxis{suffix}"] |= small | follows
        traces += [trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in own]
        text = chart_text(title if len(title) <= 120 // across else f"{title[: 120 // across - 1]}…")
        anchors = {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "top", "showarrow": False}
        titles.append({"text": text, "x": left + 0.035, "y": top, "font": {"size": 13}, **anchors})
    margin = {"l": 20, "r": 0, "t": 24, "b": 0}
    height = max(240, ROW_HEIGHT * down + 24)
    return figure(traces, height=height, annotations=titles, showlegend=False, margin=margin, hovermode="x", **layout)


def small_multiples(data: Dataset, names: Sequence[str], same_scale: bool = False) -> go.Figure:
    """A small chart for each series named."""
    each = ((name, data.series(name)) for name in names)
    return _tiled([(name, [line(one.index, one, name, width=1.2)]) for name, one in each], 4, same_scale)


def map_chart(view: Overview, shown: str | None = None, clusters: pd.Series | None = None) -> go.Figure:
    """The series by their traits, coloured by cluster if there are any. Each point carries its row in `view`."""
    table = view.table.assign(place=np.arange(len(view.table)), cluster=0 if clusters is None else clusters)
    drawn = (np.random.default_rng(0).permutation(len(table)) < POINTS) | (table.index == shown)
    traces = []
    for number, rows in table[drawn].groupby("cluster"):
        colour = FORECAST if clusters is None else colour_of(number - 1)
        marked = (rows.index == shown) & (clusters is None)
        size = 10 if len(table) < 300 else 5
        traces.append(
            {
                "type": "scatter",
                "mode": "markers+text",
                "x": rows["x"].to_numpy(),
                "y": rows["y"].to_numpy(),
                "name": f"Cluster {number}" if number else "Series",
                "hovertext": (names := np.array([chart_text(name) for name in rows.index], object)),
                "text": np.where(marked | (len(table) <= MOST_NAMED), names, ""),
                "textposition": "top center",
                "textfont": {"size": 11},
                "cliponaxis": False,
                "customdata": rows["place"].tolist(),
                "hovertemplate": "%{hovertext}<extra></extra>",
                "marker": {
                    "color": np.where(marked, ACCENT, faded(colour, 0.75)).tolist(),
                    "size": np.where(marked, 15, size).tolist(),
                    "symbol": _SYMBOLS[max(0, number - 1) % len(_SYMBOLS)],
                },
                "unselected": {"marker": {"opacity": 1}},
            }
        )
    bare = {"showticklabels": False, "showgrid": False, "showline": True}
    legend = clusters is not None
    return figure(traces, *view.axes, 420, hovermode="closest", xaxis=dict(bare), yaxis=dict(bare), showlegend=legend)


def clusters_chart(data: Dataset, clusters: Clusters) -> go.Figure:
    """Each cluster's median shape, inside the band that holds 8 in 10 of its series."""
    values = recent(data, COMPARED_STEPS)
    shapes = coarser(standardised(values), SMALL_POINTS)
    times = panel_times(data)[-values.shape[1] :][np.arange(shapes.shape[1]) * values.shape[1] // shapes.shape[1]]
    tiles = []
    for number, count in clusters.summary["series"].items():
        low, middle, high = np.quantile(shapes[(clusters.labels == number).to_numpy()], [0.1, 0.5, 0.9], axis=0)
        name, colour = f"Cluster {number}", colour_of(number - 1)
        traces = [band(times, low, high, f"{name}, 80% of series", colour, 0.22), line(times, middle, name, colour)]
        tiles.append((f"{name}: {count:,} series", traces))
    return _tiled(tiles, 2 if len(tiles) in (2, 4) else 3, True)


def silhouette_chart(clusters: Clusters) -> go.Figure:
    counts = list(clusters.silhouettes)
    colours = [FORECAST if count == len(clusters.summary) else faded(ACTUAL, 0.5) for count in counts]
    bars = {"type": "bar", "x": counts, "y": list(clusters.silhouettes.values()), "marker": {"color": colours}}
    return figure(
        [bars | {"name": "Silhouette", "yhoverformat": ".2f"}], "Clusters", "Silhouette", 420, xaxis={"dtick": 1}
    )


def confusion_chart(result: Classified) -> go.Figure:
    """Counts, shaded by their share of the true label's row."""
    counts = result.confusion
    labels = [chart_text(label) for label in counts.index]
    cells = {
        "type": "heatmap",
        "name": "Share of the true label",
        "x": labels,
        "y": labels,
        "z": counts.div(counts.sum(axis=1).clip(lower=1), axis=0).to_numpy(),
        "zmin": 0,
        "zmax": 1,
        "text": counts.to_numpy(),
        "texttemplate": "%{text:,}",
        "textfont": {"size": 16},
        "hovertemplate": "True %{y}, given %{x}: %{text:,}<extra></extra>",
        # Opaque, so that Plotly can give each count a colour that stands out in either theme.
        "colorscale": [[0, "#E3EDF5"], [1, FORECAST]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    down = {"type": "category", "autorange": "reversed", "showgrid": False}
    height = int(np.clip(110 + 45 * len(labels), 300, 700))
    return figure(
        [cells],
        "Label given",
        f"True {result.column}",
        height,
        xaxis={"type": "category"},
        yaxis=down,
        hovermode="closest",
    )


def windows_chart(series: Dataset, result: Classified) -> go.Figure:
    """The series, and under it a mark for each window's label: filled if known, open if predicted."""
    values, table = series.series(), result.table
    table = table.iloc[np.unique(np.linspace(0, len(table) - 1, POINTS).astype(int))]
    traces = [line(values.index, values, series.target, width=1, showlegend=False)]
    wrong = table["tested"].where(table["tested"].notna() & (table["tested"] != table["label"]))
    kinds = (
        ("Label", table["label"], "square", FORECAST),
        ("Predicted", table["predicted"], "circle-open", PALETTE[2]),
    )
    for name, labels, symbol, colour in (*kinds, ("Wrong in the test", wrong, "x", ACCENT)):
        if len(rows := table[labels.notna()]):
            middles = on_axis(rows["start"] + (rows["end"] - rows["start"]) / 2)
            marks = {"type": "scatter", "mode": "markers", "marker": {"color": colour, "symbol": symbol, "size": 7}}
            traces.append(
                marks | {"name": name, "x": middles, "y": list(map(chart_text, labels.dropna())), "yaxis": "y2"}
            )
    order = list(map(chart_text, result.confusion.index))
    strip = {
        "domain": [0, 0.34],
        "type": "category",
        "categoryarray": order,
        "title": {"text": chart_text(result.column)},
    }
    axes = {"yaxis": {"domain": [0.42, 1]}, "yaxis2": strip | {"automargin": True}, "xaxis": {"anchor": "y2"}}
    return figure(traces, series.about.time_name, series.target, 420, hovermode="closest", **axes)
