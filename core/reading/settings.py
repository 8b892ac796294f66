"""The user's say in how a file is read."""

from typing import Any, Literal

from pydantic import Field

from ..dataset import Role
from ..spec import Spec

DateOrder = Literal["day_first", "month_first", "year_first"]
Mark = Literal["point", "comma"]
_CUTTING = ("sheet", "encoding", "separator", "header_row")


class Reading(Spec):
    """Overrides. Whatever is left unset is worked out from the file. Each is also a flag of the command."""

    target: str | None = Field(default=None, title="Target", description="The column to forecast.")
    count_rows: bool = Field(
        default=False, title="Count the rows", description="Forecast the number of rows in each step, not a column."
    )
    time: tuple[str, ...] | None = Field(
        default=None, title="Time", description="The column with the time, or the columns that it is split over."
    )
    start: str | None = Field(
        default=None, title="Start", description="For a file with no time column: the time of the first row."
    )
    step: str | None = Field(
        default=None, title="Step", description="The spacing of the series, such as month, business_day or 15min."
    )
    keys: tuple[str, ...] | None = Field(
        default=None, title="Series keys", description="The columns that tell the series apart."
    )
    stack: bool = Field(
        default=False, title="Each column is a series", description="Read side-by-side columns as one panel."
    )
    merge: Literal["sum", "mean"] | None = Field(
        default=None, title="Rows in one step", description="Add them up (transactions) or average them (readings)."
    )
    roles: dict[str, Role | Literal["ignore"]] = Field(
        default={}, title="Roles", description="What another column is: past, known, static or ignore."
    )
    sheet: str | None = Field(
        default=None, title="Sheet", description="The sheet of a workbook, or the file in a zip archive."
    )
    encoding: str | None = Field(default=None, title="Encoding", description="Such as utf-8, cp1250 or shift_jis.")
    separator: Literal["comma", "semicolon", "tab", "bar", "spaces"] | None = Field(
        default=None, title="Separator", description="What stands between the cells of a text file."
    )
    header_row: int | None = Field(
        default=None, ge=0, title="Header row", description="The row with the column names, from 1; 0 for none."
    )
    date_order: DateOrder | None = Field(
        default=None, title="Date order", description="How to read a date such as 03/04/21."
    )
    decimal: Mark | None = Field(
        default=None, title="Decimal mark", description="Whether 1.234 or 1,234 is a little over one."
    )
    missing: tuple[str, ...] | None = Field(
        default=None, title="Missing-value codes", description="Numbers that mean no value, in place of those found."
    )
    skip_bad_times: bool = Field(
        default=False, title="Skip bad times", description="Leave out rows whose time is unreadable or far astray."
    )
    attached: tuple[Attachment, ...] = ()
    """How each further file is attached, in order. A file with no entry is worked out."""

    @property
    def cutting(self) -> Reading:
        """Only the settings that decide the cells and the names of the columns."""
        return Reading(**{name: getattr(self, name) for name in _CUTTING})

    def changing(self, **changes: Any) -> Reading:
        """A copy with changes. One that can rename the columns also drops the choices that name them."""
        stale: dict[str, Any] = (
            {"target": None, "time": None, "keys": None, "roles": {}} if changes.keys() & _CUTTING else {}
        )
        return self.replace(**stale | ({"header_row": None} if "sheet" in changes else {}) | changes)

    def attachments(self, count: int) -> list[Attachment]:
        """An entry for each of `count` further files."""
        return [*self.attached, *[Attachment()] * count][:count]


class Attachment(Spec):
    """How a further file joins the first."""

    how: Literal["append", "join"] | None = None
    """`append` adds rows and `join` adds columns. Unset, a file that holds the target column is appended."""
    reading: Reading = Field(default_factory=Reading)


Reading.model_rebuild()
