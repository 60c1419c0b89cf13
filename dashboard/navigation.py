"""The pages, by name."""

import streamlit as st
from streamlit.navigation.page import Page

from dashboard.files import ROOT

# The name is the route, and capitalised the title. Then the file and the icon.
_PAGES = {
    "home": ("home", "home"),
    "datasets": ("datasets", "database"),
    "train": ("train", "model_training"),
    "inspect": ("inspect_graph", "search_insights"),
    "patterns": ("patterns", "category"),
    "channels": ("channels", "scatter_plot"),
    "compare": ("compare", "leaderboard"),
    "classify": ("classify", "upload_file"),
    "studies": ("studies", "science"),
}
ROUTES = tuple(_PAGES)


def page(name: str) -> Page:
    file, icon = _PAGES[name]
    path = ROOT / "pages" / f"{file}.py"
    return st.Page(path, title=name.capitalize(), icon=f":material/{icon}:", url_path=name, default=name == "home")


def pages() -> list[Page]:
    return [page(name) for name in _PAGES]
