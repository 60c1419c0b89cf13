import streamlit as st

from dashboard import scripts, warm_up
from dashboard.app import main, show_error

app = st.App(main, lifespan=warm_up.lifespan, routes=scripts.routes(), on_script_error=show_error)
