"""The part of the view that belongs to one graph."""

from dashboard import view
from dashboard.components.run_picker import GRAPH, RUN

OWN = view.Param("own")  # tells one of a user's own graphs from the next
OF_GRAPH = (RUN, GRAPH, OWN)
NODE = view.Choice("node", within=OF_GRAPH, adapts=True)
