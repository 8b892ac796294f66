"""Controls that overrule how a file is read."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from core.reading.read import Examined, Glance
from core.reading.settings import Reading

from ..controls import action, bound
from ..workspace import Workspace, current
from .pending import attempt

Save = Callable[[dict[str, Any]], object]

STEPS = ["year", "quarter", "month", "week", "day", "business_day", "hour", "30min", "15min", "5min", "minute"]
COUNT = "(Count the rows)"
_ENCODINGS = ["utf-8", "utf-16", "utf-16-le", "cp1252", "cp1250", "cp1251", "cp850", "mac-roman"]
_ENCODINGS += ["shift_jis", "gb18030", "euc-kr"]
_WORDS = {"sum": "Add up", "mean": "Average", "point": "Point", "comma": "Comma"}


def step_label(name: str) -> str:
    return name.replace("_", " ").replace("min", " min" if name[0].isdigit() else "min").capitalize()


def overrule(changes: dict[str, Any]) -> None:
    """Change how the loaded data is read. If it can't be read that way, the page says why and nothing changes."""
    workspace = current()
    attempt(workspace.sources, workspace.recipe.reading.changing(**changes), new=False)


def main_overrides(examined: Examined, top: Glance) -> None:
    """Target, time and step, showing what is in force."""
    found, data = examined.found, examined.data
    targets = [*(name for name in examined.measures if name not in (found.keys or ())), COUNT]

    def set_target(name: str) -> None:
        overrule({"target": None if name == COUNT else name, "count_rows": name == COUNT})

    bound(st.selectbox, "Target", found.target or COUNT, set_target, key="target", options=targets)
    bound(
        st.multiselect,
        "Time",
        list(found.time or ()),
        lambda names: overrule({"time": names or None, "start": None}),
        key="time",
        options=list(dict.fromkeys([*(found.time or ()), *top.columns])),
        placeholder=f"From {found.start}",
        help=Reading.model_fields["time"].description,
    )
    bound(
        st.selectbox,
        "Step",
        data.timeline.name,
        lambda step: overrule({"step": step}),
        key="step",
        options=list(dict.fromkeys([*STEPS, data.timeline.name])),
        format_func=step_label,
        accept_new_options=True,
        help="Choose a step, or type one such as 2 weeks.",
    )


def file_overrides(reading: Reading, found: Reading | None, top: Glance | None, save: Save, key: str) -> None:
    """Every other setting. An empty one is automatic, and shows what that came to."""
    cells = iter([cell for _ in range(3) for cell in st.columns(4, vertical_alignment="bottom")])

    def control(widget: Callable[..., Any], name: str, **options: Any) -> None:
        info, value, outcome = Reading.model_fields[name], getattr(reading, name), getattr(found, name, None)
        shown = options.get("format_func", str)(outcome) if outcome not in (None, ()) else ""
        if widget is not st.toggle:
            options["placeholder"] = f"Automatic: {shown}" if shown else "Automatic"
        if widget is st.selectbox:
            options |= {"index": None, "options": list(dict.fromkeys([*options["options"], *filter(None, [value])]))}
        if widget is st.multiselect:
            value = list(value or ())
            options["options"] = list(dict.fromkeys([*options["options"], *value]))

        def store(new: Any) -> None:
            save({name: None if new == [] else new})

        with next(cells):
            bound(widget, str(info.title), value, store, key=f"{key}.{name}", help=info.description, **options)

    def worded(name: str) -> str:
        return name.replace("_", " ").capitalize()

    columns = top.columns if top else []
    if top and top.sheets:
        control(st.selectbox, "sheet", options=top.sheets)
    if found is None or found.encoding:
        control(st.selectbox, "encoding", options=_ENCODINGS, accept_new_options=True)
    if found is None or found.separator:
        control(st.selectbox, "separator", options=["comma", "semicolon", "tab", "bar", "spaces"], format_func=worded)
    if found is None or found.header_row is not None:
        control(partial(st.number_input, value=None), "header_row", min_value=0, step=1)
    control(st.selectbox, "date_order", options=["day_first", "month_first", "year_first"], format_func=worded)
    control(st.selectbox, "decimal", options=["point", "comma"], format_func=_WORDS.get)
    if found is None:
        control(st.multiselect, "time", options=columns)
        control(st.selectbox, "target", options=columns)
        return
    control(st.multiselect, "missing", options=["none", "0", "-1", "-99", "-999", "9999"], accept_new_options=True)
    control(st.selectbox, "merge", options=["sum", "mean"], format_func=_WORDS.get)
    control(st.toggle, "skip_bad_times")


def reset(workspace: Workspace) -> None:
    reading = workspace.recipe.reading
    plain = Reading(attached=reading.attached)
    action(
        "Work it all out again",
        lambda: attempt(workspace.sources, plain, new=False),
        key="reset_reading",
        icon=":material/restart_alt:",
        disabled=reading == plain,
        help="Forget every choice about how the file is read.",
    )
