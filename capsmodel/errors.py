"""Errors whose message is written for the user."""


class CapsError(Exception):
    """A failure with a known cause. The message names it in one line."""


class InputError(CapsError, ValueError):
    """A file, name or setting that cannot be used as it is."""
