"""Build hooks: dependencies come from requirements.txt, and a wheel carries the pages, assets and theme."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

_SHIPPED = ("streamlit_app.py", "pages", "assets", ".streamlit")


class Dependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        text = Path(self.root, "requirements.txt").read_text(encoding="utf-8")
        lines = text.partition("\n# Development")[0].splitlines()
        metadata["dependencies"] = [line for line in lines if line[:1].isalpha()]


class DashboardFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":  # an editable install uses the checkout's own copies
            build_data["force_include"] |= {name: f"dashboard/{name}" for name in _SHIPPED}
