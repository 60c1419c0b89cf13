"""`capsmodel dashboard`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def dashboard(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the first free one from 8501.")] = None,
) -> None:
    """Serve the dashboard on this machine."""
    import runpy

    root = Path(__file__).parents[2]
    # A wheel carries the script inside the dashboard package; a checkout has it at the top.
    script = next(path for folder in (root / "dashboard", root) if (path := folder / "streamlit_app.py").exists())
    sys.argv = ["streamlit", "run", str(script), *([f"--server.port={port}"] if port else [])]
    runpy.run_module("streamlit", run_name="__main__")  # in this process, so that ending it ends the server
