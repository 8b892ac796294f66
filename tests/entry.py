"""The app, for AppTest. Beside a folder named pages, AppTest would run each page bare, without the app's frame."""

import streamlit as st

import app

st.set_option("client.showErrorDetails", "full")
app.main()
