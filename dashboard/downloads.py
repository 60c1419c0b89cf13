"""Files that are built when the browser asks for them, outside any run of the page.

A click on a Streamlit widget only asks for a run, and a run that starts meanwhile can drop the click or its result. A
request to this route cannot be dropped.
"""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

import streamlit as st
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from capsmodel.errors import CapsError

Files = Mapping[str, Callable[[], str | bytes]]  # by format


@dataclass
class _Offer:
    files: Files
    token: str = field(default_factory=secrets.token_urlsafe)


_OFFERS: WeakValueDictionary[str, _Offer] = WeakValueDictionary()  # each lives as long as its visitor's session


def offer(key: str, files: Files) -> str:
    """The address, from the dashboard's own, of the latest `files` that this visitor was offered as `key`."""
    kept = st.session_state.setdefault("downloads", {}).setdefault(key, _Offer(files))
    kept.files = files
    _OFFERS[kept.token] = kept
    return f"lens/downloads/{kept.token}"


def serve(request: Request) -> Response:
    found = _OFFERS.get(request.path_params["token"])
    if found is None or (build := found.files.get(request.path_params["format"])) is None:
        return PlainTextResponse("This page is out of date. Reload it.", 404)
    try:
        return Response(build(), media_type="application/octet-stream", headers={"Cache-Control": "no-store"})
    except FileNotFoundError:
        return PlainTextResponse("What this shows has been deleted.", 410)
    except CapsError as error:
        return PlainTextResponse(str(error), 410)
