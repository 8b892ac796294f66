"""What the Patterns page's tabs share."""

from functools import partial

import pandas as pd
import streamlit as st

from core.features.contract import Feature
from core.patterns.find import Found

from ..amounts import amounts
from ..controls import action
from ..features.state import save_features, shown_overview
from ..workspace import current

TAB = "patterns_tab"
CALL = "core.find_patterns(data)"


def found() -> Found:
    workspace = current()
    return Found(workspace.panel, workspace.shown_name, workspace.recipe)


def open_tab(title: str) -> None:
    current().view[TAB] = title


def offer_feature(label: str, feature: Feature, about: str) -> None:
    """A button that adds `feature` to those of the regression, tree and neural models."""
    chosen = current().recipe.features
    added = feature.family not in chosen.without and any(one.name == feature.name for one in chosen.features or ())
    icon = ":material/check:" if added else ":material/add:"
    action(label, partial(_add, feature), key=f"add:{feature.name}", help=about, disabled=added, icon=icon)


def _add(feature: Feature) -> None:
    others = [one for one in shown_overview().features if one.name != feature.name]
    without = tuple(family for family in current().recipe.features.without if family != feature.family)
    save_features([*others, feature], without=without)


def show_table(table: pd.DataFrame, titles: dict[str, str], **formats: str) -> None:
    """Some columns under plain titles, with times written no finer than the step."""
    label, shown = current().panel.timeline.label, table[list(titles)]
    shown = shown.assign(**{name: shown[name].map(label) for name in titles if shown[name].dtype.kind == "M"})
    config = titles | {name: amounts(titles[name], shown[name]) for name in shown.select_dtypes("number")}
    config |= {name: st.column_config.NumberColumn(titles[name], format=form) for name, form in formats.items()}
    st.dataframe(shown, column_config=config, hide_index=True)
