"""Open a file, see what was read, and get a first forecast."""

import streamlit as st

from components.chart import load_ahead
from components.data.opening import ways_in
from components.data.overview import overview
from components.data.question import ask
from components.page import begin, end, offer_samples

workspace = begin("data", needs_data=False)
ways_in(workspace)
with st.container():
    ask()
if workspace.sources:
    overview(workspace)
    end("data")
else:
    st.subheader("Or try a sample", anchor=False)
    offer_samples()
    load_ahead()
