from dashboard import layout
from dashboard.components.patterns.board import board
from dashboard.components.patterns.choices import TOWARDS
from dashboard.components.report_button import report_button
from dashboard.components.run_picker import pick_target, require_model

room = layout.header("Patterns", "What, across the dataset, drives the result?")
run = require_model(room)
with room:
    column, names = pick_target(run), run.target.names
    if run.target.exclusive:
        column = names.index(TOWARDS.selectbox("Class", names, names[column], width=160))
    report_button(run, column)
board(run, column)
