"""`capsmodel read`, and the options of every command that takes graph files."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from capsmodel.cli.output import Json, note, print_json, print_table

if TYPE_CHECKING:
    from capsmodel.data.readers import Reading

app = typer.Typer()

Files = Annotated[
    list[Path], typer.Argument(metavar="FILE...", help="A graph file, zip or folder; or several, such as two tables.")
]
Label = Annotated[str | None, typer.Option(help="The node attribute that becomes the label, 'name' or 'none'.")]
Layout = Annotated[Literal["edges", "matrix", "neighbours"] | None, typer.Option(help="What a table holds.")]
Header = Annotated[bool | None, typer.Option("--header/--no-header", help="Whether an edge list has column names.")]
Smiles = Annotated[str | None, typer.Option(help="The column that holds the molecules.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The text's encoding, such as cp1252 or shift-jis.")]
Directed = Annotated[bool, typer.Option("--directed", help="Keep the direction of the edges.")]
Weight = Annotated[str | None, typer.Option(help="The edge attribute that becomes the weight, or 'none'.")]
MinWeight = Annotated[
    float | None, typer.Option(metavar="X", help="Keep the edges whose weight, without its sign, is at least this.")
]
Strongest = Annotated[
    float | None, typer.Option(metavar="SHARE", help="Keep this share of each graph's edges, such as 0.2.")
]


def account(reading: "Reading") -> dict[str, Any]:
    """What was understood, for a JSON document."""
    errors = [{"position": record.place, "error": record.error} for record in reading.records if record.graph is None]
    return {"format": reading.format, "label": reading.label, "notes": remarks(reading), "errors": errors}


def remarks(reading: "Reading") -> list[str]:
    from capsmodel.data import oddities

    odd, left_out = oddities.found_in(reading.graphs, reading.recipe), (f"Left out, {one}" for one in reading.problems)
    return [f"Read as {reading.format}.", *reading.notes, *odd, *left_out]


@app.command()
def read(
    files: Files,
    label: Label = None,
    layout: Layout = None,
    header: Header = None,
    smiles: Smiles = None,
    encoding: Encoding = None,
    directed: Directed = False,
    weight: Weight = None,
    min_weight: MinWeight = None,
    strongest: Strongest = None,
    as_json: Json = False,
) -> None:
    """Say what is understood of a graph file."""
    from capsmodel.data.readers import Options, read_paths

    options = Options(
        label,
        layout,
        header,
        smiles,
        encoding=encoding,
        directed=directed,
        weight=weight,
        min_weight=min_weight,
        strongest=strongest,
    )
    reading = read_paths(files, options)
    labels = [Counter(filter(None, graph.labels or ())) for graph in reading.graphs]
    rows = list(zip(reading.graphs, labels, strict=True))
    if as_json:
        graphs = [
            {
                "name": g.name,
                "nodes": g.num_nodes,
                "edges": g.num_edges,
                "labels": counts,
                "directed": g.arcs is not None,
                "weighted": g.weights is not None,
            }
            for g, counts in rows
        ]
        print_json({"graphs": graphs, **account(reading)})
        return
    note("\n".join(remarks(reading)))
    print_table(
        ["Graph", "Nodes", "Edges", "Commonest labels"],
        (
            [g.name, g.num_nodes, g.num_edges, ", ".join(f"{k}: {n}" for k, n in counts.most_common(8))]
            for g, counts in rows
        ),
    )
