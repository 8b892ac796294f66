"""The app's entry point: navigation and nothing else."""

import streamlit as st

from components.navigation import menu
from components.server import lifespan


def main() -> None:
    from components.page import guarded

    st.set_page_config(
        page_title="Lagwise", page_icon=":material/show_chart:", layout="wide", initial_sidebar_state=220
    )
    page = menu()
    with guarded():
        page.run()


app = st.App(main, lifespan=lifespan)

if __name__ == "__main__":
    main()
