"""Methods from files outside the package. A file runs only if it was named when the program started."""

import hashlib
import linecache
import os
import sys
import traceback
from dataclasses import dataclass
from functools import cache
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from capsmodel.errors import CapsError, InputError
from capsmodel.training.method import Method

VARIABLE = "CAPSMODEL_PLUGINS"


class PluginError(CapsError):
    """An error in a plugin's own code. `details` is its traceback."""

    def __init__(self, message: str, details: str) -> None:
        super().__init__(message)
        self.details = details


@dataclass(frozen=True)
class Plugin:
    """A file as it was when it was read, so that a later edit changes nothing that is under way."""

    path: str
    source: str

    @classmethod
    def read(cls, path: str) -> "Plugin":
        try:
            return cls(path, decode_source(Path(path).read_bytes()))
        except (OSError, SyntaxError, UnicodeDecodeError) as error:
            raise InputError(f"The plugin {path} cannot be read: {getattr(error, 'strerror', error)}.") from error

    @property
    def hash(self) -> str:
        return hashlib.sha256(self.source.encode()).hexdigest()[:16]

    def methods(self) -> tuple[Method, ...]:
        """What the file lists as `METHODS`."""
        found = getattr(_execute(self), "METHODS", None)
        if not isinstance(found, list | tuple) or not all(isinstance(method, Method) for method in found):
            raise InputError(f"The plugin {self.path} must define METHODS, a list of Method objects.")
        return tuple(found)


def named() -> list[str]:
    """The files that were named with `--plugin` or in the environment."""
    paths = filter(None, os.environ.get(VARIABLE, "").split(os.pathsep))
    return list(dict.fromkeys(str(Path(path).expanduser().resolve()) for path in paths))


def own_traceback(error: BaseException | None) -> str | None:
    """The traceback from a plugin's first frame on, or None if neither the error nor its cause came from one."""
    if error is None or isinstance(error, PluginError):
        return error.details if error else None
    entry = error.__traceback__
    while entry and "__plugin__" not in entry.tb_frame.f_globals:
        entry = entry.tb_next
    return "".join(traceback.format_exception(type(error), error, entry)) if entry else own_traceback(error.__cause__)


@cache
def _execute(plugin: Plugin) -> ModuleType:
    module = sys.modules[f"plugin_{plugin.hash}"] = ModuleType(f"plugin_{plugin.hash}")
    vars(module).update(__file__=plugin.path, __plugin__=True)
    # Tracebacks quote the source that ran, also on a machine that does not have the file.
    linecache.cache[plugin.path] = (len(plugin.source), None, plugin.source.splitlines(keepends=True), plugin.path)
    try:
        exec(compile(plugin.source, plugin.path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        details = own_traceback(error) or "".join(traceback.format_exception_only(error))
        raise PluginError(f"The plugin {plugin.path} raised {type(error).__name__}.", details) from error
    return module
