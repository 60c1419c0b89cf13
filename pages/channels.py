from functools import partial

from dashboard import layout, view
from dashboard.components.channels.atlas import atlas
from dashboard.components.channels.card import card
from dashboard.components.channels.decoder import decoder
from dashboard.components.channels.ranking import ranking
from dashboard.components.channels.representations import representations
from dashboard.components.run_picker import pick_target, require_run
from dashboard.queries import runs

room = layout.header("Channels", "What does each capsule separate?")
run, fold = require_run(room)
with room:
    column = pick_target(run)

tabs = {"Maps": atlas, "Ranking": ranking, "Meaning": card}
if run.target.exclusive:
    tabs["Decoder"] = decoder
if any(layer.role == "view" for layer in runs.layers(run, fold)):
    tabs["Representations"] = representations
view.tabs({title: partial(tab, run, fold, column) for title, tab in tabs.items()})
