import streamlit as st

from dashboard import layout, selection
from dashboard.components.classify.judgement import judgement
from dashboard.components.classify.ranked import ranked
from dashboard.components.classify.source import source_picker
from dashboard.components.reading import FORMATS, understood
from dashboard.queries import files
from dashboard.text import literal

run, fold = selection.require_run(layout.header("Classify", "What does the model make of your own graph?"))
source = source_picker(run)
if source is None:
    layout.empty_state("Bring a graph, or many to rank", FORMATS)

request = understood(source, files.options_for(run))
predictions = files.predictions(run, run.finished_folds(), request)
if len(files.reading(request).records) == 1:
    judgement(run, fold, predictions[0])
elif (chosen := ranked(run, request)) is not None:
    st.subheader(literal(predictions[chosen].graph.name), anchor=False)
    judgement(run, fold, predictions[chosen])
