"""Where the dashboard's own files are: beside the package in a checkout, inside it in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
ROOT = _PACKAGE if (_PACKAGE / "pages").is_dir() else _PACKAGE.parent
ASSETS = ROOT / "assets"
