"""The tabs for rows and steps, transforms, derived columns and the calendar."""

import calendar
from functools import partial

import streamlit as st

from components.chart import show_chart
from components.controls import bound, choice
from components.workspace import Workspace
from core.charts.prepare import transformed_chart
from core.preparation.arrange import usual_aggregate
from core.preparation.calendars import valued_times
from core.preparation.edits import derived_text
from core.preparation.rows import column_of, filter_text
from core.preparation.settings import Derived, Filter
from core.timeline import Timeline, zones_that_fit
from core.timeline.clock import DAY, zone_names
from core.timeline.exchanges import exchanges

from .editing import ANY_DATE, adder, change, entered, listing
from .overview import prepared

_STEPS = ("minute", "5min", "15min", "30min", "hour", "day", "week", "month", "quarter", "year")
_AGGREGATES = ("sum", "mean", "median", "min", "max", "first", "last", "count")
_TESTS = {"is": "is", "is_not": "is not", "at_least": "is at least", "at_most": "is at most"}
_OPERATIONS = {"net": "minus", "sum": "plus", "ratio": "divided by", "product": "times", "per_day": "per day"}
_SCALES = {"As read": (False, False), "Log": (True, False), "Box-Cox": (False, True)}
MOST_CHOICES = 2_000


def rows_tab(workspace: Workspace) -> None:
    data, steps = workspace.data, workspace.recipe.preparation
    places = st.columns(4)
    with places[0]:
        choice(st.date_input, "Train from", "preparation.start", value=None, **ANY_DATE)
    with places[1]:
        choice(st.date_input, "Up to", "preparation.end", value=None, **ANY_DATE)
    with places[2]:
        times = data.frame["time"]
        shortest, longest = 0 if data.about.irregular else data.timeline.seconds, (times.max() - times.min()) / 2
        names = [name for name in _STEPS if shortest < Timeline.named(name).seconds <= longest.total_seconds()]
        options = list(dict.fromkeys([*names, *filter(None, [steps.step])]))
        words = {"format_func": lambda name: Timeline.named(name).span(1), "placeholder": data.timeline.span(1)}
        choice(st.selectbox, "Resample to", "preparation.step", options=options, index=None, **words)
    with places[3]:
        unused = not (steps.step or data.about.irregular)
        options = list(_AGGREGATES)
        usual = usual_aggregate(data, steps)
        choice(st.selectbox, "By their", "preparation.aggregate", usual, options=options, disabled=unused)
    _keys(workspace)
    with st.container(horizontal=True):
        choice(st.toggle, "The values are running totals", "preparation.cumulative")
        about = "Zeros before a launch are left out of training, and a series that has stopped stays at 0."
        amounts = workspace.panel.about.amounts
        choice(st.toggle, "Series launch and end, as products do", "preparation.discontinued", amounts, help=about)
    _filters(workspace)


def _keys(workspace: Workspace) -> None:
    data, steps = workspace.data, workspace.recipe.preparation
    own = list(data.keys.columns)
    labels = [name for name in data.columns() if data.frame[name].dtype.kind not in "fM"]
    # A column can split rows into series only where many rows share a step.
    options = own + [
        name for name in labels if data.about.irregular or data.about.merge == "sum" or name in data.columns("static")
    ]
    if not options:
        return
    chosen = own if steps.keys is None else list(steps.keys)
    left, right = st.columns([3, 1])
    with left:

        def save(keys: list[str]) -> None:
            change(keys=None if set(keys) == set(own) else keys)

        options = list(dict.fromkeys(options + chosen))
        bound(
            st.multiselect, "One series for each", chosen, save, key="keys", options=options, placeholder="One for all"
        )
    with right:
        about = "Sum only amounts, and first filter out any series that is itself a total, such as World."
        unused = set(own) <= set(chosen)
        choice(st.selectbox, "Combined by", "preparation.across", options=["sum", "mean"], help=about, disabled=unused)


def _filters(workspace: Workspace) -> None:
    data = workspace.data
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Keep rows where", [*data.keys.columns, data.target, *data.columns()], key="filter:column")
        column = data.keys[name] if name in data.keys.columns else column_of(data, name)
        numeric = column.dtype.kind in "fiu" and name not in data.keys.columns
        tests = list(_TESTS)[::-1] if numeric else ["is", "is_not"]
        test = st.selectbox("Test", tests, format_func=_TESTS.__getitem__, key=f"filter:test:{numeric}", width=150)
        key = f"filter:values:{name}"
        if numeric:
            st.number_input("Value", value=None, format="%g", key=key)
        else:
            labels = sorted(map(str, column.dropna().unique()[:MOST_CHOICES]))
            st.multiselect("Any of", labels, key=key, accept_new_options=len(labels) == MOST_CHOICES)

        def rule() -> Filter:
            values = entered(key, "a value")
            return Filter.parse({"column": name, "test": test, "values": [f"{values:.15g}"] if numeric else values})

        adder("Filter", "filters", rule)
    listing("filters", filter_text)


def transform_tab(workspace: Workspace) -> None:
    steps, panel = workspace.recipe.preparation, workspace.panel
    positive = panel.frame["value"].min() > 0 and not (steps.fill == "zero" and panel.frame["value"].hasnans)
    scale = "Log" if steps.log else "Box-Cox" if steps.box_cox else "As read"
    cycles = workspace.recipe.periods or panel.timeline.cycles.values()
    seasonal = steps.seasonal_difference or any(2 * period <= panel.length for period in cycles)
    left, middle, right = st.columns([3, 2, 2])
    with left:
        options = [name for name in _SCALES if positive or name in ("As read", scale)]
        bound(st.radio, "Scale", scale, _set_scale, key="scale", options=options, horizontal=True)
        if not positive:
            st.caption("Log and Box-Cox need every value to be above zero.")
    with middle:
        counts = [count for count in range(3) if count <= max(steps.differences, panel.length - 4)]
        choice(st.radio, "Differences", "preparation.differences", options=counts, horizontal=True)
    with right:
        about = None if seasonal else "This needs two full cycles of a season."
        choice(st.toggle, "Seasonal difference", "preparation.seasonal_difference", disabled=not seasonal, help=about)
        choice(st.toggle, "Standardise", "preparation.standardise")
    st.caption("The scale comes first, then differences, then standardising. Every forecast is turned back.")
    if steps.log or steps.box_cox or steps.differences or steps.seasonal_difference or steps.standardise:
        guide = (
            "This is the series that a model is given.",
            "A good scale makes the swings about as wide early as late.",
            "Differences take out trend and season; stop once what is left wanders around one level.",
        )
        chart = transformed_chart(workspace.shown, prepared(workspace))
        show_chart(chart, "transformed", guide, "core.prepare(data, recipe=recipe).series()")


def _set_scale(name: str) -> None:
    change(log=_SCALES[name][0], box_cox=_SCALES[name][1])


def columns_tab(workspace: Workspace) -> None:
    data = workspace.panel
    names = [data.target, *(name for name in data.columns() if data.frame[name].dtype.kind in "fiub")]
    st.caption(
        "Make a column, such as a net figure, a ratio or an amount per day, and forecast it or use it as an input."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        left = st.selectbox("Column", names, key="derive:left")
        operations = list(_OPERATIONS) if len(names) > 1 else ["per_day"]
        operation = st.selectbox("Operation", operations, format_func=_OPERATIONS.__getitem__, key="derive:operation")
        others = [name for name in names if name != left]
        right = None if operation == "per_day" else st.selectbox("Other column", others, key="derive:right")
    rule = Derived.parse({"name": "new", "operation": operation, "left": left, "right": right})
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Name", placeholder=derived_text(rule), key="derive:name")
        st.checkbox("Forecast this column", key="derive:target")
        adder("Add column", "derived", partial(_named, rule))
    listing("derived", lambda made: f"{made.name} = {derived_text(made)}{' (the target)' if made.as_target else ''}")


def _named(rule: Derived) -> Derived:
    state = st.session_state
    return rule.replace(name=state["derive:name"].strip() or derived_text(rule), as_target=state["derive:target"])


def calendar_tab(workspace: Workspace) -> None:
    data, steps = workspace.data, workspace.recipe.preparation
    times, places = valued_times(data), st.columns(3)
    with places[0]:
        titles = {"every_day": "Every day and hour", "weekdays": "Monday to Friday", **exchanges()}
        more = {"placeholder": "As in the data", "disabled": bool(DAY % data.timeline.seconds), "index": None}
        choice(st.selectbox, "Open days", "preparation.calendar", options=list(titles), format_func=titles.get, **more)
    with places[1]:
        fitting = zones_that_fit(times, data.timeline.offsets) if str(times.tz).startswith("UTC") else []
        zones = list(dict.fromkeys([*fitting, *zone_names(), *filter(None, [steps.zone])]))
        more = {"placeholder": str(times.tz or "None given"), "index": None}
        marked = {name: f"{name} (fits the offsets)" for name in fitting}
        choice(
            st.selectbox, "Time zone", "preparation.zone", options=zones, format_func=lambda z: marked.get(z, z), **more
        )
    with places[2]:
        months = {"options": list(range(1, 13)), "format_func": calendar.month_name.__getitem__}
        choice(st.selectbox, "The fiscal year starts in", "preparation.fiscal_start", **months)
    st.caption(
        "Closed days are neither filled nor forecast. With a zone, daily patterns follow its clock changes. "
        "Quarters and years, in resampling and in totals, follow the fiscal year."
    )
