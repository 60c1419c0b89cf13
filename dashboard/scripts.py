"""The browser's side of the components: served as files, so that a rerun sends only data."""

import importlib.metadata
import json
from collections.abc import Callable
from typing import Any

import streamlit as st
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from dashboard.files import ASSETS

_LOADER = """
export default async (component) => {
  const script = await import(new URL(`lens/assets/${component.name}.js`, document.baseURI));
  return script.default({ ...component, data: JSON.parse(component.data.json) });
};
"""


def routes() -> list[Mount]:
    vis = importlib.metadata.distribution("pyvis").locate_file("pyvis/lib/vis-9.1.2")
    return [Mount("/lens/assets", StaticFiles(directory=ASSETS)), Mount("/lens/vis", StaticFiles(directory=str(vis)))]


def mount(name: str, key: str, data: Any, on_click: Callable[[], None] = lambda: None) -> Any:
    """Run `assets/NAME.js` on `data`. Returns what it reported as clicked since the last rerun, if anything."""
    style = (ASSETS / "drawing.css").read_text(encoding="utf-8")
    component = st.components.v2.component(name, js=_LOADER, css=style)
    # Streamlit sends the repr of data that holds a NumPy number, without a word.
    text = json.dumps(data, default=lambda number: number.item())
    return component(key=key, data={"json": text}, on_clicked_change=on_click).clicked
