"""The browser's side of the components: served as files, so that a rerun sends only data."""

import importlib.metadata
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from dashboard import downloads, navigation
from dashboard.files import ASSETS

_LOADER = """
export default async (component) => {
  const script = await import(new URL(`lens/assets/${component.name}.js`, document.baseURI));
  return script.default({ ...component, data: JSON.parse(component.data.json) });
};
"""


def routes() -> list[BaseRoute]:
    vis = importlib.metadata.distribution("pyvis").locate_file("pyvis/lib/vis-9.1.2")
    plotly = importlib.metadata.distribution("plotly").locate_file("plotly/package_data")
    ours = [
        Mount("/assets", StaticFiles(directory=ASSETS)),
        Mount("/vis", StaticFiles(directory=str(vis))),
        Mount("/plotly", StaticFiles(directory=str(plotly))),
        Route("/downloads/{token}/{format}", downloads.serve),
    ]
    base = st.get_option("server.baseUrlPath").strip("/")  # Streamlit puts only its own routes under it
    root = f"/{base}" if base else ""
    pages = [Route(f"{root}/{page}", _document) for page in ("", *navigation.ROUTES)]
    return [Mount(f"{root}/lens", routes=ours), *pages]


def _document(request: Request) -> HTMLResponse:
    """Streamlit's own, with history.js, which must be there before a page first writes to the address."""
    html = (Path(st.__file__).parent / "static" / "index.html").read_text(encoding="utf-8")
    script = '<script src="./lens/assets/history.js"></script>'
    return HTMLResponse(html.replace("</head>", f"{script}</head>"), headers={"Cache-Control": "no-cache"})


def mount(name: str, key: str, data: Any, on_click: Callable[[Any], object] | None = None) -> None:
    """Run `assets/NAME.js` on `data`. `on_click` gets what it reports as clicked."""
    style = (ASSETS / "drawing.css").read_text(encoding="utf-8")
    component = st.components.v2.component(name, js=_LOADER, css=style)
    # Streamlit sends the repr of data that holds a NumPy number, without a word.
    text = json.dumps(data, default=lambda number: number.item())

    def clicked() -> None:
        if on_click:
            on_click(st.session_state[key].clicked)

    component(key=key, data={"json": text}, on_clicked_change=clicked)
