"""Groups of series that are alike."""

from functools import partial

import streamlit as st

from core.charts.panels import clusters_chart, map_chart, silhouette_chart
from core.features.kinds.cluster import Cluster
from core.features.stack import Stack
from core.features.table import features_of
from core.inputs import horizon_of
from core.panels.clusters import LIKENESSES, Clusters, cluster_feature, clusters_work

from ..chart import download_csv, show_chart
from ..controls import action, choice
from ..features.state import save_features
from ..forms import recipe_form
from ..progress import wait
from ..text import plain
from ..workspace import Workspace
from .overview import MAP_GUIDE, openable, opened
from .running import overview_of

CALL = "from lagwise.core.panels.clusters import cluster\ncluster(data, recipe=recipe).labels"
LIKENESS_HELP = (
    "Features groups series of one character. Correlation groups those that rise and fall together. DTW does too, "
    "and allows one to run a little early or late."
)
SHAPES_GUIDE = (
    "Each series is put on the same scale, so only its shape counts.",
    "The line is a cluster's median, and the band holds 8 in 10 of its series.",
    "A narrow band means that they move together. Series with like features need not.",
)
COUNT_GUIDE = (
    "The silhouette says how much nearer a series is to its own cluster than to the next.",
    "Above 0.5 the clusters are well apart. Below 0.25 they are mostly a convenience.",
    "The suggested count has the highest bar up to 8.",
)


def clusters_tab(workspace: Workspace) -> None:
    likeness, count, _ = st.columns([3, 2, 3])
    with likeness:
        shape = {"options": list(LIKENESSES), "format_func": LIKENESSES.get, "required": True}
        choice(st.segmented_control, "Alike by", "many.clustering.by", help=LIKENESS_HELP, **shape)
    with count:
        recipe_form("many.clustering", ["count"], across=1)
    with st.container():
        result = wait("many:clusters", clusters_work(workspace.panel, workspace.recipe.many.clustering), "Clustering")
    if result is None:
        return
    st.markdown(plain(result.sentence))
    show_chart(clusters_chart(workspace.panel, result), "cluster_shapes", SHAPES_GUIDE, CALL)
    titles = {"cluster": "Cluster", "series": "Series", "typical": "Most typical", "marked_by": "Marked by"}
    summary = result.summary.reset_index().rename(columns=titles)
    st.table(summary.map(plain), border="horizontal", hide_index=True)
    _as_feature(workspace, result)
    left, right = st.columns([3, 2])
    with left:
        if (view := overview_of(workspace)) is not None:
            guide = (*MAP_GUIDE[:2], "The colours are the clusters.")
            show_chart(map_chart(view, clusters=result.labels), "cluster_map", guide, CALL)
    with right:
        show_chart(silhouette_chart(result), "cluster_counts", COUNT_GUIDE, CALL)
    members = result.labels.sort_values(kind="stable").reset_index()
    openable(workspace, members, list(members["series"]), "many:members", column_config=titles, height=250)
    opened(workspace)
    download_csv("Download the clusters", lambda: members, "clusters", type="tertiary")


def _as_feature(workspace: Workspace, result: Clusters) -> None:
    held = [feature for feature in workspace.recipe.features.features or () if isinstance(feature, Cluster)]

    def put(count: int | None) -> None:
        data, recipe = workspace.shown, workspace.recipe
        features = features_of(
            recipe.features, Stack.of_data(data, recipe.events, recipe.periods), horizon_of(data, recipe)
        )
        added = [cluster_feature(workspace.panel, max(2, count))] if count else []
        without = [family for family in recipe.features.without if family != Cluster.family or not added]
        save_features([*(each for each in features if not isinstance(each, Cluster)), *added], without=without)

    with st.container(horizontal=True, vertical_alignment="center"):
        if held:
            action("Remove the feature", partial(put, None), key="many:no_feature", icon=":material/close:")
        else:
            action("Use as a feature", partial(put, len(result.summary)), key="many:feature", icon=":material/add:")
        st.caption(
            f"The regression and tree models {'now' if held else 'would'} know which cluster each series' recent past "
            "resembles. So that no test sees the future, those clusters are found by features in the first third of "
            "the history."
        )
