"""Every method that can be trained, by name. Importing this does not import torch."""

from capsmodel.baselines import specs as baselines
from capsmodel.errors import InputError
from capsmodel.models.capsgnn import specs as capsgnn
from capsmodel.models.patchy import specs as patchy
from capsmodel.training.method import Method

_BUILT_IN = (*capsgnn.METHODS, *patchy.METHODS, *baselines.METHODS)


def methods() -> dict[str, Method]:
    return {method.name: method for method in _BUILT_IN}


def method(name: str) -> Method:
    known = methods()
    if name not in known:
        raise InputError(f"The model must be one of {', '.join(known)}. Got {name!r}.")
    return known[name]
