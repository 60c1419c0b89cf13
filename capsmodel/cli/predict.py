"""`capsmodel predict` and `capsmodel explain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from capsmodel.cli.output import Json, RunId, note, print_json, print_table
from capsmodel.cli.read import Files, Header, Label, Layout, Smiles, account, remarks
from capsmodel.errors import InputError

if TYPE_CHECKING:
    from capsmodel.data.matching import Match
    from capsmodel.training.trace import Trace

app = typer.Typer()


@app.command()
def predict(
    run_id: RunId,
    files: Files,
    csv: Annotated[Path | None, typer.Option(help="Write every input row here, with its rank and probability.")] = None,
    rank_by: Annotated[
        str | None, typer.Option(help="The class for --csv. Default: the rare one, else the last.")
    ] = None,
    label: Label = None,
    layout: Layout = None,
    header: Header = None,
    smiles: Smiles = None,
    as_json: Json = False,
) -> None:
    """Classify the graphs of a file with all finished folds of a run."""
    from capsmodel import store
    from capsmodel.analysis import predict
    from capsmodel.data.readers import Options, read_paths

    run = store.open_run(run_id)
    if csv and csv.resolve() in map(Path.resolve, files):
        raise InputError(f"--csv would overwrite the input {csv}. Name another file.")
    reading = read_paths(files, predict.options_for(run, Options(label, layout, header, smiles)))
    predictions = predict.predict(run, reading.graphs)
    if csv:
        from capsmodel.analysis import ranking
        from capsmodel.data.spreadsheet import csv_bytes

        csv.write_bytes(csv_bytes(ranking.rank(run, reading, predictions, ranking.target_of(run, rank_by)).table()))
    folds = len(predictions[0].fold_lengths)
    if as_json:
        graphs = [
            {
                "name": p.graph.name,
                "class": p.class_name,
                "scores": p.scores,
                "agreeing": p.agreeing,
                "warnings": p.warnings,
            }
            for p in predictions
        ]
        print_json({"graphs": graphs, "folds": folds, **account(reading)})
        return
    note("\n".join(remarks(reading)))
    rows = []
    for p in predictions:
        verdict = [p.class_name, f"{p.agreeing} of {folds}", *(f"{length:.3f}" for length in p.lengths)]
        rows.append([p.graph.name, *(["-"] * len(verdict) if p.objection else verdict), " ".join(p.warnings)])
    print_table(["Graph", "Class", "Folds agreeing", *run.class_names, "Warnings"], rows)


@app.command()
def explain(
    run_id: RunId,
    files: Files,
    fold: Annotated[int | None, typer.Option(help="The fold, from 0. Default: the first finished one.")] = None,
    label: Label = None,
    layout: Layout = None,
    header: Header = None,
    smiles: Smiles = None,
    as_json: Json = False,
) -> None:
    """Give each node's attention and its exact contribution to each class, by one fold's model."""
    from capsmodel import store
    from capsmodel.analysis import predict
    from capsmodel.data.readers import Options, read_paths

    run = store.open_run(run_id)
    finished = predict.usable_folds(run)
    fold = finished[0] if fold is None else fold
    if fold not in finished:
        raise InputError(f"The fold must be a finished one: {', '.join(map(str, finished))}. Got {fold}.")
    reading = read_paths(files, predict.options_for(run, Options(label, layout, header, smiles)))
    model = store.cached_model(run, fold)
    graphs = [_explained(m, model.trace(m.graph), run.class_names) for m in predict.match(run, reading.graphs, [fold])]
    if as_json:
        print_json({"graphs": graphs, "fold": fold, **account(reading)})
        return
    note("\n".join(remarks(reading)))
    for graph in graphs:
        typer.echo("\n".join(["", graph["name"], *graph["warnings"]]))
        rows = [(node["id"], node["label"], node["contribution"]) for node in graph["nodes"]]
        rows += [("remainder", "", graph["remainder"]), ("length", "", graph["scores"])]
        print_table(
            ["Node", "Label", *run.class_names], ([*row[:2], *(f"{v:+.4f}" for v in row[2].values())] for row in rows)
        )


def _explained(match: "Match", trace: "Trace", class_names: tuple[str, ...]) -> dict[str, Any]:
    graph, measure = match.graph, trace.measure

    def by_class(values: Any) -> dict[str, float]:
        return dict(zip(class_names, values.tolist(), strict=True))

    nodes = [
        {
            "id": name,
            "label": graph.labels[node] if graph.labels else None,
            "attention": measure.values[node].tolist() if measure.is_attention else None,
            "contribution": by_class(trace.contributions[node]),
        }
        for node, name in enumerate(graph.node_ids)
    ]
    return {
        "name": graph.name,
        "scores": by_class(trace.lengths),
        "channels": measure.channels if measure.is_attention else None,
        "nodes": nodes,
        "remainder": by_class(trace.remainder),
        "warnings": match.warnings,
    }
