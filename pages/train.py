import streamlit as st

from capsmodel import store
from dashboard import layout
from dashboard.components.run_picker import RUN, pick_run, why_gone
from dashboard.components.train.new_run import new_run
from dashboard.components.train.run_list import import_menu, run_list, unreadable_runs
from dashboard.components.train.run_panel import run_panel

room = layout.header("Train", "Pick a dataset and a model. Training goes on in the background, fold by fold.")
runs, unreadable = store.survey()
unreadable_runs(unreadable)

with room:
    picker = st.container(width="content")
    import_menu()
new_run()  # first, so that a run that has just been deleted cannot cost the user a click on Start
with picker:
    if runs:
        run = pick_run(runs)
    elif RUN.asked is not None:
        RUN.gone(why_gone())
if not runs:
    layout.empty_state("No runs yet", "The choices above make a good first run. Its learning curves will appear here.")
run_panel(run)
run_list(runs, run)
