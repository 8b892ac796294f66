"""Motifs, discords, groups of intervals, symbols and topology."""

import numpy as np
import plotly.graph_objects as go

from ..patterns.repeats import Intervals, Match, Repeats, standardised
from ..patterns.symbols import Symbols
from ..patterns.topology import DIMENSIONS, Topology
from .patterns import stacked
from .series import EVERYTHING, dots
from .theme import ACCENT, ACTUAL, FORECAST, PALETTE, faded, figure, line, span

MOST_COPIES = 12
MOST_LETTERS = 120
_STATES = {"onset": PALETTE[1], "synchronised": ACCENT}
_MEASURES = {"entropy": "Entropy, bits", "points": "Points"}


def repeats_chart(found: Repeats, rows: slice = EVERYTHING) -> go.Figure:
    """The series with its motifs and discords in colour, above its matrix profile."""
    subject, visible = found.subject, range(len(found.subject))[rows]
    traces = [line(subject.times[rows], subject.actual[rows], "Actual", faded(ACTUAL, 0.6), width=1)]
    marked = [(f"Motif {n + 1}", PALETTE[n], motif.starts[:MOST_COPIES]) for n, motif in enumerate(found.motifs)]
    for name, colour, starts in [*marked, ("Discord", ACCENT, tuple(one.starts[0] for one in found.discords))]:
        for place, start in enumerate(start for start in starts if start in visible):
            part = slice(start, min(start + found.window, visible.stop))
            style = {"width": 2.2, "legendgroup": name, "showlegend": place == 0}
            traces.append(line(subject.times[part], subject.values[part], name, colour, **style))
    inside = (found.starts >= visible.start) & (found.starts < visible.stop)
    profile = line(subject.times[found.starts[inside]], found.profile[inside], "Distance to nearest", showlegend=False)
    return stacked([(subject.name, traces), ("Distance to nearest", [profile])], subject.time_name, 440)


def match_chart(found: Repeats, match: Match, colour: str) -> go.Figure:
    """A stretch over its likes, standardised."""
    subject, starts = found.subject, match.starts[:5]
    stretches = [subject.values[start : start + found.window] for start in starts]
    length = min(map(len, stretches))
    shapes = standardised(np.array([stretch[:length] for stretch in stretches]))
    traces = [
        line(np.arange(length), shape, subject.label(start), ACTUAL if place else colour, width=1 if place else 2.5)
        for place, (start, shape) in enumerate(zip(starts, shapes, strict=True))
    ]
    return figure(traces, "Steps from the start", "Standardised", 300)


def groups_chart(found: Intervals) -> go.Figure:
    """Each group's average interval."""
    along = np.arange(found.window)
    traces = [line(along, mean, f"Group {n + 1}", PALETTE[n], width=2.5) for n, mean in enumerate(found.means)]
    return figure(traces, "Steps from the start", found.subject.name, 300, showlegend=True)


def membership_chart(found: Intervals) -> go.Figure:
    """When each group's intervals came."""
    traces = [
        dots(rows["start"], rows["group"].to_numpy(), f"Group {group}", PALETTE[group - 1], size=7)
        for group, rows in found.table.groupby("group")
    ]
    axis = {"dtick": 1, "range": [len(traces) + 0.5, 0.5]}
    return figure(traces, found.subject.time_name, "Group", 300, yaxis=axis, showlegend=False, hovermode="closest")


def symbols_chart(found: Symbols, method: str, rows: slice = EVERYTHING) -> go.Figure:
    """The spelled values, one method's reconstruction, its letters if they fit, and ABBA's rare stretches."""
    subject, spelled, rebuilt = found.subject, found.methods[method], found.rebuilt(method)
    times, visible = subject.times[found.first :], range(len(rebuilt))[rows]
    traces = [
        line(times[rows], subject.actual[found.first :][rows], "Actual", width=1.2),
        line(times[rows], rebuilt[rows], f"From {method}", FORECAST, width=1.8),
    ]
    middles = (spelled.edges[:-1] + spelled.edges[1:]) // 2
    inside = (middles >= visible.start) & (middles < visible.stop)
    if inside.sum() <= MOST_LETTERS:
        text = {"text": np.array(spelled.letters)[inside], "textposition": "top center", "hoverinfo": "skip"}
        traces.append(dots(times[middles[inside]], rebuilt[middles[inside]], "Letters") | text | {"mode": "text"})
    rare = found.rare[(found.rare["end"] > times[visible.start]) & (found.rare["start"] < times[visible.stop - 1])]
    shade = {"fillcolor": faded(ACCENT, 0.25), "line": {"width": 1, "color": faded(ACCENT, 0.5)}}
    shapes = [span(row.start, row.end, "") | shade for row in rare.itertuples()] if method == "ABBA" else []
    return figure(traces, subject.time_name, subject.name, 340, shapes=shapes)


def topology_chart(found: Topology, time_name: str) -> go.Figure:
    """The signals, then the windows' amplitude, entropy and counts, with onset and synchrony shaded."""
    table, signals = found.table, found.signals.iloc[:, :12]
    scaled = (signals - signals.mean()) / signals.std().replace(0, 1)
    style = {"width": 1, "showlegend": False, "hoverinfo": "skip"}
    strands = [line(scaled.index, scaled[name], name, faded(ACTUAL, 0.45), **style) for name in scaled]
    limits = [
        line(
            table["time"].iloc[[0, -1]], [getattr(found.settings, state)] * 2, f"{state.title()} below", hue, dash="dot"
        )
        for state, hue in _STATES.items()
    ]
    amplitude = line(table["time"], table["relative"], "Amplitude", FORECAST, width=2.5)
    panels = [("Standardised", strands), ("Relative amplitude", [amplitude, *limits])]
    for measure, title in _MEASURES.items():
        lines = [
            line(table["time"], table[f"{measure}_{d}"], f"Dimension {d}", colour, legendgroup=str(d))
            | {"showlegend": measure == "points"}
            for d, colour in zip(DIMENSIONS, (PALETTE[2], PALETTE[6], PALETTE[3]), strict=True)
        ]
        panels.append((title, lines))
    spells = [row for row in found.spells.itertuples() if row.state in _STATES]
    shapes = [span(row.start, row.end, "") | {"fillcolor": faded(_STATES[row.state], 0.16)} for row in spells]
    return stacked(panels, time_name, 640, shapes=shapes, yaxis2={"rangemode": "tozero"})
