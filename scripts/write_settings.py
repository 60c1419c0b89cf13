"""Write docs/settings.md from the registry: `python -m scripts.write_settings`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from capsmodel import registry
from capsmodel.data.dataset import Statistics
from capsmodel.training.method import Method
from capsmodel.training.settings import NetworkSettings, Settings

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"
_EXAMPLE = Statistics(4110, (2053, 2057), 122_747, 132_753, max_nodes=111, labels=37, attributes=0, molecules=False)
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
_HEAD = """# Settings

Change a setting on the Train page, or with `capsmodel train DATASET --model NAME --set KEY=VALUE`. A preset may adapt
to a dataset's statistics; the values here are those for NCI1, and `capsmodel show RUN --json` gives a run's own.
A setting that several methods share is described at the first of them.
`python -m scripts.write_settings` writes this page from the registry.

## Every network"""


def _allowed(field: dict[str, Any]) -> str:
    if "enum" in field:
        return ", ".join(f"`{choice}`" for choice in field["enum"])
    bounds = [f"{sign} {field[bound]:g}" for bound, sign in _BOUNDS.items() if bound in field]
    return "`true`, `false`" if field["type"] == "boolean" else ", ".join([field["type"], *bounds])


def _meanings(settings: type[Settings], described: set[str]) -> Iterator[str]:
    """A table of the settings that the page has not described in the same words before."""
    fields = settings.model_json_schema()["properties"]
    rows = [f"| `{name}` | {_allowed(field)} | {field['description']} |" for name, field in fields.items()]
    if new := [row for row in rows if row not in described]:
        yield "\n".join(["| Setting | Allowed | Meaning |", "|---|---|---|", *new])
    described.update(rows)


def _presets(method: Method) -> str:
    def values(preset: str) -> str:
        return ", ".join(f"`{name}={str(value).lower()}`" for name, value in method.configure(_EXAMPLE, preset))

    return "\n".join(f"- **{preset}**: {values(preset) or 'no settings'}" for preset in method.presets)


def page() -> str:
    described: set[str] = set()
    parts = [_HEAD, *_meanings(NetworkSettings, described)]
    for method in registry.BUILT_IN.values():
        parts += [f"## {method.title} (`{method.name}`)", method.summary]
        parts += [*_meanings(method.settings, described), _presets(method)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
