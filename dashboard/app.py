"""The frame around every page."""

import streamlit as st

from capsmodel.errors import CapsError
from capsmodel.plugins import own_traceback
from dashboard import actions, layout, navigation, view, warm_up
from dashboard.components.home import tour
from dashboard.files import ASSETS
from dashboard.text import literal
from dashboard.view import address


def main() -> None:
    # Before the navigation, which would otherwise fetch the page's icon from Google as the favicon.
    st.set_page_config(page_icon=str(ASSETS / "icon.svg"), layout="wide")
    page = st.navigation(navigation.pages(), position="top")
    st.set_page_config(f"{page.title} · CapsLens")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    st.html(ASSETS / "page.css")
    address.visit()  # notes which page this is, even if the page has no view
    actions.show_refusal()
    if page.url_path:  # Home needs none of it
        warm_up.wait()
    try:
        tour.guide(page.title)
        page.run()
    except view.GoneError as error:
        layout.broken_link(error)


def show_error(error: Exception) -> bool:
    """Stand in for Streamlit's traceback, which still goes to the terminal."""
    if isinstance(error, CapsError):
        st.error(literal(str(error)), icon=":material/error:")
    else:
        cause = literal(f"{type(error).__name__}: {error}"[:300])
        st.error(f"Something went wrong. {cause}\n\nThe terminal has the details.", icon=":material/bug_report:")
    if details := own_traceback(error):  # whoever wrote a plugin needs the lines of it that failed
        st.code(details, language=None)
    return True
