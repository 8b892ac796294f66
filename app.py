"""The app's entry point: navigation and nothing else."""

import streamlit as st
from starlette.middleware import Middleware

from components.navigation import ICON, menu
from components.server import await_engine, lifespan, own_up, workers_due
from components.visitor import VisitorCookie


def main() -> None:
    st.set_page_config("Lagwise", page_icon=ICON, layout="wide", initial_sidebar_state=220)
    page = menu()

    # Imported late so that the server answers, and the menu shows, while pandas loads.
    await_engine()
    from components.page import show

    show(page)
    workers_due.set()


app = st.App(main, lifespan=lifespan, on_script_error=own_up, middleware=[Middleware(VisitorCookie)])

if __name__ == "__main__":
    main()
