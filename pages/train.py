from capsmodel import store
from dashboard import layout, selection
from dashboard.components.train.new_run import new_run
from dashboard.components.train.run_list import import_menu, run_list, unreadable_runs
from dashboard.components.train.run_panel import run_panel

room = layout.header("Train", "Pick a dataset and a model. Training goes on in the background, fold by fold.")
runs, unreadable = store.survey()
by_id = {run.id: run for run in runs}

with room:
    if runs:
        titles = {run.id: run.label for run in runs}
        run = by_id[selection.picker("run", "Run", titles, width=320)]
        selection.choose(run=run.id)
    import_menu()
new_run()
unreadable_runs(unreadable)
if not runs:
    layout.empty_state("No runs yet", "The choices above make a good first run. Its learning curves will appear here.")
run_panel(run)
run_list(runs, run)
