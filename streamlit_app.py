import streamlit as st

from dashboard import scripts
from dashboard.app import main, show_error

app = st.App(main, routes=scripts.routes(), on_script_error=show_error)
