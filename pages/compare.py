import streamlit as st

from capsmodel.execution import status
from dashboard import layout, view
from dashboard.components.compare import choices, mistakes, reports, residuals, standings
from dashboard.components.compare.baseline_queue import baseline_buttons, unfinished
from dashboard.components.run_picker import RUN, why_gone
from dashboard.queries import runs

room = layout.header("Compare", "Is it better than the baselines, and is the difference real?")
if not (everything := runs.all_runs()):
    if RUN.asked is not None:
        RUN.gone(why_gone())
    advice = "Train a model, and it appears here beside baselines on the same folds."
    layout.empty_state("Nothing to compare yet", advice, "home", "Train a model")
with room:
    comparison = choices.pick_comparison(everything)
    column = choices.pick_column(comparison.target)
    metric = choices.pick_metric(comparison.target, column)

standings.rare_class_note(comparison)
states = status.states(comparison.runs)
top = st.container(horizontal=True, vertical_alignment="center")
answer = top.container()
with top.container(horizontal=True, width="content"):
    baseline_buttons(comparison, states)
unfinished(comparison, states)
if not comparison.contenders:
    layout.empty_state("No fold has finished yet", "Results appear here fold by fold.", "train", "See the runs")

shown = choices.shown(comparison, metric, column)
with answer:
    standings.finding(shown)

target = comparison.target
views = {"Ranking": lambda: standings.ranking(shown), "Differences": lambda: standings.differences(shown)}
if choices.has_columns(target):
    views[f"By {target.noun}"] = lambda: standings.by_column(shown)
views["Time"] = lambda: standings.times(shown)
if target.continuous:
    views["Errors"] = lambda: residuals.errors(shown)
else:
    views["Confusions"] = lambda: mistakes.confusions(shown)
views["Disagreements"] = lambda: mistakes.disagreements(shown)
views["All datasets"] = lambda: reports.all_datasets(everything)
views["Export"] = lambda: reports.exports(shown)
view.tabs(views)
