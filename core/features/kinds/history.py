"""What a series has been through since it began."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field

from ...arrays import Floats
from ..contract import Column, Feature, Style, from_past
from ..stack import Reach, Rows, Stack, carried

Fact = Literal["total_to_date", "age", "steps_since_last_sale", "last_sale", "missing_so_far"]


class LifeSoFar(Feature):
    """The total to date, the series' age, the last value other than zero and its age, and the count of gaps."""

    name = "history"
    title = "History of the series"
    family = "history"

    facts: tuple[Fact, ...] = Field(
        default=("total_to_date", "age", "steps_since_last_sale", "last_sale", "missing_so_far"), title="Facts"
    )

    def columns(self, stack: Stack, style: Style) -> Iterator[Column]:
        everything = Reach(count=None)
        columns = {
            "total_to_date": from_past("total to date", _total, everything),
            "age": Column("age", _age),
            "steps_since_last_sale": Column("steps since last sale", _since_sale, (everything,)),
            "last_sale": from_past("last sale", lambda stack: _at_last_sale(stack, stack.values), everything),
            "missing_so_far": from_past(
                "missing so far", lambda stack: stack.total((~stack.observed).astype(float)), everything
            ),
        }
        return (columns[fact] for fact in self.facts)


def _total(stack: Stack) -> Floats:
    return stack.total(np.where(stack.observed, stack.values, 0))


def _age(rows: Rows) -> Floats:
    return np.asarray(rows.ahead(rows.stack.slots) - rows.stack.born[rows.ahead(rows.stack.series)], float)


def _at_last_sale(stack: Stack, values: Floats) -> Floats:
    return carried(np.where(stack.observed & (stack.values != 0), values, np.nan), stack.edges)


def _since_sale(rows: Rows) -> Floats:
    slots = rows.stack.slots.astype(float)
    return np.asarray(rows.ahead(slots) - rows.behind(_at_last_sale(rows.stack, slots)))
