from functools import partial

from dashboard import layout, selection
from dashboard.components.channels.atlas import atlas
from dashboard.components.channels.card import card
from dashboard.components.channels.decoder import decoder
from dashboard.components.channels.ranking import ranking
from dashboard.components.channels.representations import representations
from dashboard.queries import runs

run, fold = selection.require_run(layout.header("Channels", "What does each capsule separate?"))

views = {"Maps": atlas, "Ranking": ranking, "Meaning": card, "Decoder": decoder}
if any(layer.role == "view" for layer in runs.layers(run, fold)):
    views["Representations"] = representations
layout.lazy_tabs({title: partial(view, run, fold) for title, view in views.items()}, "channels-view")
