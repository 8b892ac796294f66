"""Twelve lessons and the glossary."""

import streamlit as st

from components.learn.contents import contents
from components.learn.glossary import glossary
from components.learn.lesson import lesson
from components.page import begin

with st.container(horizontal=True, vertical_alignment="bottom"):
    begin("learn", needs_data=False, one_series=False)
    chosen = contents()
if chosen:
    lesson(chosen)
else:
    glossary()
