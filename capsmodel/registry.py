"""Every method that can be trained, by name. Importing this does not import torch."""

from capsmodel import plugins
from capsmodel.baselines import specs as baselines
from capsmodel.errors import CapsError, InputError
from capsmodel.models.blend.specs import BLEND
from capsmodel.models.capsgnn import specs as capsgnn
from capsmodel.models.patchy import specs as patchy
from capsmodel.plugins import Plugin
from capsmodel.training.method import Method

BUILT_IN = {method.name: method for method in (*capsgnn.METHODS, *patchy.METHODS, BLEND, *baselines.METHODS)}


def methods() -> dict[str, Method]:
    """The built-in methods, then those of the plugins that load."""
    return {name: method for name, (method, _) in _gather()[0].items()}


def plugin_errors() -> list[CapsError]:
    """Why some plugins are missing from `methods`."""
    return _gather()[1]


def method(name: str) -> Method:
    return lookup(name)[0]


def lookup(name: str) -> tuple[Method, Plugin | None]:
    """A method, and the plugin that it comes from."""
    if name in BUILT_IN:
        return BUILT_IN[name], None
    known, errors = _gather()
    if name in known:
        return known[name]
    raise errors[0] if errors else InputError(f"The model must be one of {', '.join(known)}. Got {name!r}.")


def _gather() -> tuple[dict[str, tuple[Method, Plugin | None]], list[CapsError]]:
    """Plugins are read each time, so an edit shows without a restart."""
    known: dict[str, tuple[Method, Plugin | None]] = {name: (method, None) for name, method in BUILT_IN.items()}
    errors = []
    for path in plugins.named():
        try:
            plugin = Plugin.read(path)
            for method in plugin.methods():
                if method.name in known:
                    raise InputError(f"The plugin {path} defines {method.name!r}, a name that is taken.")
                known[method.name] = method, plugin
        except CapsError as error:
            errors.append(error)
    return known, errors
