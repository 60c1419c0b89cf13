from dashboard import layout
from dashboard.components.classify.choices import pick_model
from dashboard.components.classify.judgement import alone
from dashboard.components.classify.ranked import ranked
from dashboard.components.classify.source import pick_graphs
from dashboard.components.reading import FORMATS

run, fold = pick_model(layout.header("Classify", "What does the model make of your own graph?"))
batch = pick_graphs(run)
if batch is None:
    layout.empty_state("Bring a graph, or many to rank", FORMATS)

if len(batch.reading.records) == 1:
    alone(run, fold, batch)
else:
    ranked(run, fold, batch)
