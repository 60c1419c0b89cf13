"""`capsmodel predict` and `capsmodel explain`."""

import json
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from capsmodel.cli.output import Json, RunId, note, print_json, print_table, reporting_progress
from capsmodel.cli.read import Encoding, Files, Header, Label, Layout, Smiles, account, remarks
from capsmodel.errors import InputError

if TYPE_CHECKING:
    from capsmodel.data.graph import Graph
    from capsmodel.data.targets import Target
    from capsmodel.estimators.prediction import Prediction
    from capsmodel.estimators.predictor import Predictor
    from capsmodel.execution.screening import Judged

app = typer.Typer()


@app.command()
def predict(
    run_id: RunId,
    files: Files,
    csv: Annotated[Path | None, typer.Option(help="Write every input row here, with its rank and prediction.")] = None,
    rank_by: Annotated[
        str | None, typer.Option(help="The class or column that --csv ranks by. Default: the wanted one.")
    ] = None,
    label: Label = None,
    layout: Layout = None,
    header: Header = None,
    smiles: Smiles = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Judge the graphs of a file with a run's final model, or else with all its finished folds."""
    from capsmodel import store
    from capsmodel.analysis import predict, ranking
    from capsmodel.analysis.ranked_file import ranked_file
    from capsmodel.data.readers import Options
    from capsmodel.execution.control import SCHEDULER
    from capsmodel.execution.screening import screen

    run = store.open_run(run_id)
    column = run.target.column_of(rank_by)
    if csv and csv.resolve() in map(Path.resolve, files):
        raise InputError(f"--csv would overwrite the input {csv}. Name another file.")
    options = predict.options_for(run, Options(label, layout, header, smiles, encoding=encoding))

    def judged() -> "Iterator[Judged]":
        with reporting_progress(), ranked_file(csv) if csv else nullcontext() as ranked:
            for reading, predictions in screen(run, files, options, os.environ.get(SCHEDULER)):
                if ranked and reading.records:
                    ranked.add(ranking.rank(run, reading, predictions, column))
                yield reading, predictions
        if ranked:
            note(f"{csv} is ranked by {ranked.ranked_by}.")

    # Two parts are read ahead, so that a short file's table is written, or refused, before anything is printed.
    rest = judged()
    parts = chain(list(islice(rest, 2)), rest)
    if as_json:
        _print_json(parts)
    else:
        _print_tables(parts, run.target)


def _print_json(parts: "Iterable[Judged]") -> None:
    """One document, of which only the notes and errors are held until the end."""
    rest: dict[str, Any] = {}
    notes: dict[str, None] = {}
    errors, before = [], '{\n  "graphs": [\n'
    for reading, predictions in parts:
        own = account(reading)
        notes |= dict.fromkeys(own["notes"])
        errors += own["errors"]
        if predictions:
            typer.echo(before + ",\n".join(f"    {json.dumps(_predicted(each))}" for each in predictions), nl=False)
            rest, before = {"folds": len(predictions[0].fold_lengths), **own}, ",\n"
    typer.echo("\n  ]," + json.dumps(rest | {"notes": list(notes), "errors": errors}, indent=2)[1:])


def _print_tables(parts: "Iterable[Judged]", target: "Target") -> None:
    headings, said = ["Class", "Folds agreeing"] * target.exclusive + list(target.names), set[str]()
    for reading, predictions in parts:
        for remark in (remark for remark in remarks(reading) if remark not in said):
            note(remark)
        said |= {*remarks(replace(reading, records=()))}
        print_table(
            ["Graph", *headings, "Warnings"],
            (
                [p.graph.name, *(["-"] * len(headings) if p.objection else _cells(p)), " ".join(p.warnings)]
                for p in predictions
            ),
        )


def _predicted(found: "Prediction") -> dict[str, Any]:
    scores = {name: None if math.isnan(score) else score for name, score in found.scores.items()}
    document = {"name": found.graph.name, "class": found.class_name, "scores": scores, "agreeing": found.agreeing}
    if found.target.continuous:
        return document | {"values": found.values, "intervals": found.intervals, "warnings": found.warnings}
    return document | {"probabilities": found.probabilities, "warnings": found.warnings}


def _cells(found: "Prediction") -> list[str]:
    if found.class_name is not None:
        agreeing = f"{found.agreeing} of {len(found.fold_lengths)}"
        return [found.class_name, agreeing, *(f"{length:.3f}" for length in found.lengths)]
    if found.intervals is None:
        return [f"{probability:.3f}" for probability in (found.probabilities or {}).values()]
    pairs = zip(found.lengths, found.intervals.values(), strict=True)
    return [f"{value:.4g}" + (f" ({ends[0]:.4g} to {ends[1]:.4g})" if ends else "") for value, ends in pairs]


@app.command()
def explain(
    run_id: RunId,
    files: Files,
    fold: Annotated[int | None, typer.Option(help="The fold, from 0. Default: the first finished one.")] = None,
    label: Label = None,
    layout: Layout = None,
    header: Header = None,
    smiles: Smiles = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Give each node's attention and its exact contribution to each score, by one fold's model."""
    from capsmodel import store
    from capsmodel.analysis import predict
    from capsmodel.data.readers import Options, read_paths
    from capsmodel.store.predictors import finished_folds, predictor_of

    run = store.open_run(run_id)
    finished = finished_folds(run)
    fold = finished[0] if fold is None else fold
    if fold not in finished:
        raise InputError(f"The fold must be a finished one: {', '.join(map(str, finished))}. Got {fold}.")
    reading = read_paths(files, predict.options_for(run, Options(label, layout, header, smiles, encoding=encoding)))
    predictor = predictor_of(run, [fold])
    graphs = list(_explained(predictor, reading.graphs))
    if as_json:
        print_json({"graphs": graphs, "fold": fold, **account(reading)})
        return
    note("\n".join(remarks(reading)))
    for graph in graphs:
        typer.echo("\n".join(["", graph["name"], *graph["warnings"]]))
        rows = [(node["id"], node["label"], node["contribution"]) for node in graph["nodes"]]
        rows += [("remainder", "", graph["remainder"]), ("score", "", graph["scores"])]
        print_table(
            ["Node", "Label", *run.class_names], ([*row[:2], *(f"{v:+.4f}" for v in row[2].values())] for row in rows)
        )


def _explained(predictor: "Predictor", graphs: Sequence["Graph"]) -> Iterator[dict[str, Any]]:
    from capsmodel.explain.edges import Usual, edge_effects, has_edge_effects

    (model,), dataset = predictor.explainers, predictor.dataset
    named = bool(dataset.node_names)
    usual = Usual.of([dataset.graphs[index] for index in predictor.training_graphs], named)

    def by_name(values: Any) -> dict[str, float]:
        return dict(zip(dataset.target.names, values.tolist(), strict=True))

    for match in map(predictor.matcher.match, graphs):
        graph = match.graph
        try:
            trace = model.trace(graph)
        except InputError as error:
            raise InputError(f"{graph.name}: {error}") from error
        measure, ids = trace.measure, graph.node_ids
        nodes = [
            {
                "id": name,
                "label": graph.labels[node] if graph.labels else None,
                "attention": measure.values[node].tolist() if measure.is_attention else None,
                "contribution": by_name(trace.contributions[node]),
            }
            for node, name in enumerate(ids)
        ]
        document: dict[str, Any] = {
            "name": graph.name,
            "scores": by_name(trace.lengths),
            "channels": measure.channels if measure.is_attention else None,
            "nodes": nodes,
            "remainder": by_name(trace.remainder),
            "warnings": match.warnings,
        }
        if has_edge_effects(graph, named):
            found = edge_effects(model, graph, usual)
            pairs = zip(found.ends, found.effects, strict=True)
            document["edges"] = [{"source": ids[a], "target": ids[b], "effect": by_name(own)} for (a, b), own in pairs]
            if found.omitted:
                document["warnings"] += (
                    f"Only the most unusual edges have an effect; {found.omitted:,} are left out.",
                )
        yield document
