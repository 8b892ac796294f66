"""The least that Streamlit and Plotly can do: a measure of how fast this machine draws a page."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st


def data() -> None:
    st.title("Data")
    if file := st.file_uploader("Your file"):
        values = pd.read_csv(file).iloc[-2_000:, -1]
        st.plotly_chart(go.Figure(go.Scatter(y=values, name="Forecast")))


def smooth() -> None:
    st.title("Smooth")
    values = pd.Series(np.random.default_rng(0).normal(size=2_000).cumsum())
    smoothed = values.rolling(st.slider("Window", 1, 100, 20)).mean()
    st.plotly_chart(go.Figure([go.Scatter(y=values), go.Scatter(y=smoothed)]))


def explore() -> None:
    st.title("Explore")
    for values in np.random.default_rng(0).normal(size=(4, 2_000)).cumsum(axis=1):
        st.plotly_chart(go.Figure(go.Scatter(y=values)))


st.navigation([st.Page(page, title=page.__name__.title()) for page in (data, smooth, explore)]).run()
