from dashboard import layout
from dashboard.components.graph_picker import graph_picker, refilter
from dashboard.components.inspect import explanation
from dashboard.components.run_picker import pick_target, require_run

room = layout.header("Inspect", "Why did the model give this graph its prediction?")
run, fold = require_run(room, on_change=refilter, final=True)
with room:
    column = pick_target(run, on_change=refilter)
explanation(run, fold, graph_picker(run, fold, column), key="inspect", column=column)
