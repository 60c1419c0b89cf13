import streamlit as st

from capsmodel.analysis import comparison
from capsmodel.execution import status
from dashboard import layout, selection
from dashboard.components.compare import mistakes, reports, standings
from dashboard.components.compare.baseline_queue import baseline_buttons, unfinished
from dashboard.queries import runs

room = layout.header("Compare", "Is it better than the baselines, and is the difference real?")
if not (everything := runs.all_runs()):
    advice = "Train a model, and it appears here beside baselines on the same folds."
    layout.empty_state("Nothing to compare yet", advice, "home", "Train a model")
with room:
    board = standings.pick_board(comparison.boards(everything))
    metric = standings.pick_metric(board)

standings.rare_class_note(board)
states = status.states(board.runs)
top = st.container(horizontal=True, vertical_alignment="center")
answer = top.container()
with top.container(horizontal=True, width="content"):
    baseline_buttons(board, states)
unfinished(board, states)
if not board.entries:
    layout.empty_state("No fold has finished yet", "Results appear here fold by fold.", "train", "See the runs")

subject = board.subject(selection.get("run"))
entries = standings.shown_entries(board, subject, metric)
with answer:
    standings.finding(subject, entries, metric)

views = {
    "Ranking": lambda: standings.ranking(board, entries, metric),
    "Differences": lambda: standings.differences(entries, subject, metric),
    "Time": lambda: standings.times(board, entries, metric),
    "Confusions": lambda: mistakes.confusions(board, entries, subject),
    "Disagreements": lambda: mistakes.disagreements(board, entries, subject),
    "All datasets": lambda: reports.all_datasets(everything),
    "Export": lambda: reports.exports(board, entries),
}
layout.lazy_tabs(views, "compare-view")
