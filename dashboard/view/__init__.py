"""The address is the view: whatever decides what a page shows is a parameter of its URL.

A page declares each one once, with its type and default, and draws a control for it in one call:

    PERPLEXITY = view.Choice("perplexity", default=30)
    perplexity = PERPLEXITY.selectbox("Perplexity", [10, 30, 100])

A name means one thing on all pages. A control that is not part of the view has a key that starts with `draft-`, or is
inside a container with such a key.
"""

from dashboard.view.address import family, forget
from dashboard.view.choices import Choice, Choices, on_point, tabs
from dashboard.view.param import GoneError, Param
from dashboard.view.values import Flag, Number, Text

__all__ = ["Choice", "Choices", "Flag", "GoneError", "Number", "Param", "Text", "family", "forget", "on_point", "tabs"]
