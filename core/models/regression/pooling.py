"""What tells the series apart, for one model that is shared by all."""

from dataclasses import replace

import numpy as np

from ...features.stack import Other, Stack
from ..contract import Panel

RECENT = 2_000


def with_series_traits(stack: Stack, panel: Panel) -> Stack:
    """The stack with static columns for each series' name, size, share of zeros and smoothness up to the origin."""
    traits = np.zeros((3, len(panel)))
    for place, history in enumerate(panel):
        values = history.values[-RECENT:]
        centred = values - values.mean()
        energy = centred @ centred
        memory = centred[1:] @ centred[:-1] / energy if energy > 0 else 0
        traits[:, place] = np.abs(values).mean(), np.mean(values == 0), memory
    size = np.log(traits[0] / (traits[0].mean() or 1) + 1e-9)
    named = {"series size": size, "series share of zeros": traits[1], "series autocorrelation": traits[2]}
    others = {name: Other("static", values) for name, values in named.items()}
    others["series name"] = Other("static", np.arange(len(panel), dtype=float), tuple(one.name for one in panel))
    return replace(stack, others={**others, **stack.others})
