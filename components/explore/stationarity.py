"""The Stationarity tab: the two tests, and the bench."""

from functools import partial

import streamlit as st

from core.charts.correlation import correlogram_chart
from core.charts.series import values_chart
from core.diagnostics.bench import Stage, shortest_chain, stage
from core.diagnostics.bench_steps import STEPS, Step
from core.diagnostics.correlation import acf, lag_count
from core.diagnostics.stationarity import Stationarity
from core.diagnostics.subject import Subject
from core.errors import LagwiseError
from core.wording import listed, number

from ..chart import download_csv, show_chart
from ..controls import action, bound, choice
from ..forms import form
from ..page import section
from ..text import plain
from ..workspace import current
from .autocorrelation import ACF_GUIDE
from .state import subject

GUIDE = (
    "This is the series after the steps of the chain.",
    "A stationary series keeps one level and one spread, and has no repeating season.",
    "The bench is for looking. To transform what the models see, use the Prepare page.",
)
_CALL = "from lagwise.core.diagnostics.bench import stage\nstage(core.explore(data).subject, recipe.exploration.bench)"
_PATH = "exploration.bench"


@section
def stationarity_tab() -> None:
    series, settings = subject(), current().recipe.exploration
    labels = {"level": "A level", "trend": "A trend"}
    choice(
        st.segmented_control,
        "Stationary around",
        "exploration.around",
        options=list(labels),
        format_func=labels.get,
        required=True,
    )
    with st.spinner("Testing", show_time=True):
        stages = [stage(series, (), settings.around)]
    _tests(stages[0].tests)
    if series.periods:
        st.caption("Neither test looks for a season, and this series has one. The bench takes that out too.")
    st.subheader("Bench", anchor=False)
    suggestion = st.container()
    _editor(settings.bench)
    try:
        for count in range(1, len(settings.bench) + 1):
            stages.append(stage(series, settings.bench[:count], settings.around))
    except LagwiseError as error:
        st.error(plain(error), icon=":material/error:")
    _results(series, stages)
    with suggestion, st.spinner("Looking for the shortest chain"):
        _suggestion(shortest_chain(series, settings.around), settings.bench)


def _tests(tests: Stationarity) -> None:
    st.markdown(f"**{tests.verdict}.** {tests.meaning}")
    outcomes = {"ADF": tests.adf, "KPSS": tests.kpss}
    rows = [
        {
            "Test": name,
            "Null hypothesis": outcome.null,
            "Statistic": number(outcome.statistic),
            "Lags": str(outcome.lags),
            "p-value": outcome.p_text,
            "At 5%": "Rejected" if outcome.rejects else "Not rejected",
        }
        for name, outcome in outcomes.items()
        if outcome
    ]
    if rows:
        st.dataframe(rows, hide_index=True)


def _suggestion(chain: tuple[Step, ...] | None, chosen: tuple[Step, ...]) -> None:
    if chain is None:
        st.markdown("No short chain passes both tests. A level shift, an outlier or too few values can be the cause.")
    elif not chain:
        st.markdown("The series needs no steps: it passes both tests, with even swings and no season.")
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            steps = ", then ".join(step.title.lower() for step in chain)
            st.markdown(f"The shortest chain that works: **{steps}**.", width="content")
            action("Use it", partial(current().change, _PATH, chain), key="use_chain", disabled=chain == chosen)


def _editor(chain: tuple[Step, ...]) -> None:
    workspace = current()

    def splice(place: int, *steps: Step) -> None:
        now = workspace.recipe.exploration.bench
        workspace.change(_PATH, (*now[:place], *steps, *now[place + 1 :]))

    for place, step in enumerate(chain):
        name, fields, remove = st.columns([5, 5, 1], vertical_alignment="center")
        name.markdown(f"**{place + 1}. {step.title}**  \n:small[{plain(step.about())}]")
        with fields:
            form(step, partial(splice, place), key=f"bench:{place}:{step.name}", across=2)
        with remove:
            action("Remove", partial(splice, place), key=f"bench_remove:{place}", type="tertiary")
    titles = {kind.name: kind.title for kind in STEPS}
    options = {"options": list(titles), "format_func": titles.get}
    bound(st.pills, "Add a step", None, lambda kind: splice(len(chain), STEPS.parse(kind)), key="bench_add", **options)


def _results(series: Subject, stages: list[Stage]) -> None:
    last = stages[-1]
    times = series.times[-len(last.values) :]
    left, right = st.columns(2)
    with left:
        chart = values_chart(times, last.values, last.title if stages[1:] else series.name, series.time_name)
        show_chart(chart, "bench", GUIDE, _CALL)
    with right:
        correlations = acf(last.values, lag_count(len(last.values), series.periods))
        show_chart(correlogram_chart(correlations, "ACF", series.periods), "bench_acf", ACF_GUIDE, _CALL)
    rows = [
        {
            "After": one.title,
            "ADF p-value": one.tests.adf.p_text if one.tests.adf else "",
            "KPSS p-value": one.tests.kpss.p_text if one.tests.kpss else "",
            "Verdict": one.tests.verdict,
            "Season left": listed(series.season_title(period) for period in one.seasons) or "None",
            "Standard deviation": number(one.values.std()),
        }
        for one in stages
    ]
    st.dataframe(rows, hide_index=True)
    for one in stages:
        if one.warning:
            st.warning(plain(f"{one.title}: {one.warning}"), icon=":material/warning:")
    if stages[1:]:
        download_csv(
            "Transformed series", lambda: times.to_frame(False, "time").assign(value=last.values), "transformed"
        )
