"""The samples, each with its credit and licence."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from ..dataset import Dataset
from ..errors import LagwiseError
from ..patterns.oscillators import oscillators
from ..reading.read import load
from ..reading.settings import Reading
from ..recipe import Recipe
from ..source import Source
from ..wording import listed
from . import simulations

_SIMULATED = "Simulated by Lagwise from a fixed seed. MIT licence."


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    about: str
    credit: str
    reading: Reading = field(default_factory=Reading)
    simulate: Callable[[], pd.DataFrame] | None = None

    @cached_property
    def source(self) -> Source:
        file = f"{self.name}.csv"
        if self.simulate:
            return Source(file, self.simulate().to_csv(index=False, lineterminator="\n").encode())
        return Source(file, (Path(__file__).parent / "data" / file).read_bytes())


SAMPLES = {
    entry.name: entry
    for entry in (
        Sample(
            "airline",
            "Airline passengers",
            "International passengers a month, in thousands, 1949 to 1960.",
            "Box and Jenkins, Time Series Analysis, series G, as shipped with statsforecast (Apache 2.0).",
        ),
        Sample(
            "bikes",
            "Bike sharing",
            "Bike rentals a day in Washington, D.C., 2011 and 2012, with the weather.",
            "Fanaee-T and Gama, UCI Machine Learning Repository. CC BY 4.0; dates rewritten as ISO.",
        ),
        Sample(
            "co2",
            "Mauna Loa CO2",
            "Carbon dioxide in the air by week, 1958 to 2001, with gaps.",
            "Keeling and Whorf (2004), Scripps Institution of Oceanography, through statsmodels. Public domain.",
        ),
        Sample(
            "sunspots",
            "Sunspots",
            "Sunspot numbers a year, 1700 to 2008.",
            "NOAA National Geophysical Data Center, through statsmodels. Public domain.",
        ),
        Sample(
            "macro",
            "US economy",
            "Real GDP and ten other US series by quarter, 1959 to 2009.",
            "Federal Reserve Bank of St. Louis and Bureau of Labor Statistics, compiled by Skipper Seabold for "
            "statsmodels. Public domain.",
            Reading(target="Real GDP"),
        ),
        Sample(
            "load",
            "Hourly load (simulated)",
            "Half a year of electricity load, with the temperature and a week's forecast of it.",
            _SIMULATED,
            Reading(target="Load (MW)"),
            simulations.hourly_load,
        ),
        Sample(
            "retail",
            "Retail panel (simulated)",
            "Weekly sales of three products in four stores, with past and planned promotions.",
            _SIMULATED,
            Reading(target="Sales"),
            simulations.retail_panel,
        ),
        Sample(
            "oscillators",
            "Oscillators (simulated)",
            "Twelve noisy oscillators, read each minute. A weak coupling begins at 08:00, and a strong one at 14:00.",
            _SIMULATED,
            Reading(target="Signal"),
            oscillators,
        ),
    )
}


def sample(name: str, *, recipe: Recipe | None = None) -> Dataset:
    """A data set that ships with Lagwise, by its name in `SAMPLES`. A `recipe` replaces its usual reading."""
    if name not in SAMPLES:
        raise LagwiseError(f"There is no sample named '{name}'. Choose {listed(SAMPLES, most=20, last='or')}.")
    return load((SAMPLES[name].source,), recipe.reading if recipe else SAMPLES[name].reading)


def credit_for(source: Source) -> str:
    """What a sample holds and whose it is; empty for any other file."""
    entry = SAMPLES.get(source.name.removesuffix(".csv"))
    return f"{entry.about} Source: {entry.credit}" if entry and entry.source == source else ""
