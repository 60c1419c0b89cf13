from dashboard import layout, selection
from dashboard.components.graph_picker import graph_picker
from dashboard.components.inspect import explanation
from dashboard.queries import runs

run, fold = selection.require_run(layout.header("Inspect", "Why did the model give this graph its class?"))
index = graph_picker(run, fold)
dataset = runs.dataset(run)
graph = dataset.graphs[index]

explanation(
    run,
    fold,
    graph,
    key="inspect",
    truth=int(dataset.targets[index]),
    note=f"{runs.splits(run, fold)[index]} graph · {graph.num_nodes:,} nodes, {graph.num_edges:,} edges",
)
