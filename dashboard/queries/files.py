"""What is read from users' files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import streamlit as st

from capsmodel.data import readers
from capsmodel.data.readers import Options, Reading
from capsmodel.errors import InputError


@dataclass(frozen=True)
class Source:
    """Files by name. `key` stands for their content, which would be slow to hash at every click."""

    files: Mapping[str, bytes]
    key: str = field(default_factory=lambda: uuid4().hex)


@dataclass(frozen=True)
class Request:
    """A source with the options that settle how it is read."""

    source: Source
    options: Options


_KEYS: dict[Any, Any] = {Request: lambda request: (request.source.key, hash(request.options))}


@st.cache_resource(max_entries=6, show_spinner="Reading the file…", hash_funcs=_KEYS)
def _attempt(request: Request) -> Reading | InputError:
    try:
        return readers.read_files(request.source.files, request.options)
    except InputError as error:  # kept too: a large file may end in a question
        return error


def reading(request: Request) -> Reading:
    if isinstance(result := _attempt(request), InputError):
        raise result.with_traceback(None)
    return result
