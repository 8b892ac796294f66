"""Open a file, see what was read, and get a first forecast."""

import streamlit as st

from components.first_forecast import first_forecast
from components.page import begin, end, guarded, offer_samples
from core.source import Source

workspace = begin("data", needs_data=False)
upload = st.file_uploader("Your file")
if upload is not None and st.session_state.get("opened") != upload.file_id:
    st.session_state.opened = upload.file_id
    with guarded():
        workspace.open((Source(upload.name, upload.getvalue()),))
offer_samples()
if workspace.sources:
    first_forecast(workspace)
    end("data")
