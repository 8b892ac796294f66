"""A button for each way to hand the forecast over."""

import codecs
from functools import partial
from pathlib import PurePath

import streamlit as st

from core.export.export import MEDIA_TYPES, export_work
from core.export.script import file_names, sample_name
from core.running.tasks import Priority
from core.saving.project import Project
from core.wording import listed

from ..controls import view_choice
from ..server import executor
from ..text import plain
from ..workspace import Workspace

FORMATS = {
    ".csv": ("Download CSV", "download", "The forecast and its bands."),
    ".xlsx": ("Excel workbook", "table_view", "The forecast, a chart, totals, the leaderboard and the assumptions."),
    ".html": ("HTML report", "description", "One file that opens offline and prints well."),
    ".py": ("Python script", "code", "Prints the same CSV, for every series."),
    ".ipynb": ("Notebook", "book_2", "The same numbers in Jupyter, with the chart, totals and parts."),
    ".lagwise": ("Project", "folder_zip", "Your files, your choices and this forecast. Open it on the Data page."),
}
IN_VIEW = 3


def downloads(workspace: Workspace, name: str | None = None) -> None:
    """Exports of the series `name`, with a switch to the whole panel; or, with no name, of the whole panel."""
    project, count = workspace.project, len(workspace.panel.rows)
    if name is not None and count > 1 and view_choice(st.toggle, f"Export all {count:,} series", "export_all", False):
        name = None
    stem = f"{PurePath(project.sources[0].name).stem}_forecast"

    def button(suffix: str) -> None:
        label, icon, about = FORMATS[suffix]
        if suffix in (".py", ".ipynb") and not sample_name(project.sources):
            about += f" Run it in the folder that holds {plain(listed(file_names(project.sources)))}."
        st.download_button(
            label,
            partial(_content, suffix, project, name),
            stem + suffix,
            MEDIA_TYPES[suffix],
            key=f"export{suffix}",
            help=about,
            on_click="ignore",
            type="primary" if suffix == ".csv" else "secondary",
            icon=f":material/{icon}:",
        )

    with st.container(horizontal=True):
        for suffix in list(FORMATS)[:IN_VIEW]:
            button(suffix)
        with st.popover("Script or project", icon=":material/code:"):
            for suffix in list(FORMATS)[IN_VIEW:]:
                button(suffix)


def _content(suffix: str, project: Project, name: str | None) -> bytes:
    content = executor(Priority.ASKED).run(export_work(suffix, project, name))
    # Excel takes a CSV file for UTF-8 only if it begins with this mark.
    return codecs.BOM_UTF8 + content if suffix == ".csv" else content
