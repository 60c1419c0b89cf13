"""A long table of molecules gives, piece by piece, just what it gives when it is read whole."""

import gzip
import json

import pytest

from capsmodel.cli.main import run as command
from capsmodel.data import importing, readers
from capsmodel.data.readers import Options, pieces
from capsmodel.execution import control
from tests.execution.live import finish
from tests.execution.live import shared_workspace as shared_workspace

SMILES = [f"{ring}{'C' * chain}{end}" for ring in ("c1ccccc1", "C1CC1", "Cl") for chain in range(1, 11) for end in "ON"]
ROWS = [[f"compound {k}", SMILES[k * 7 % 60], f"{k}.50"] for k in range(260)]
ROWS[3][1] = ROWS[255][1] = "C1CC"
for row in ROWS[125:175]:  # a whole piece has no molecule
    row[1] = "C(("


def table(separator=",", end="\n", rows=ROWS):
    return "".join(separator.join(row) + end for row in [["name", "smiles", "rank"], *rows])


FILES = {
    "plain.csv": table().encode(),
    "excel.csv": ("Our library\r\n\r\n" + table(";", "\r\n").replace("compound 200;", ";;\r\nµ;")).encode("utf-8-sig"),
    "packed.tsv.gz": gzip.compress(table("\t").replace("compound 100", '5"-yl').encode()),
    "quoted.csv": table(rows=[[f'"=two\nlines, {name}"', *rest] for name, *rest in ROWS]).encode(),
    "overlong.csv": table().replace("200.50", "200,50,7").encode(),
    "bare.smi": "".join(f"{smiles} {name}\n" for name, smiles, _ in ROWS).encode(),
}


@pytest.fixture(autouse=True)
def short_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "LINES", 25)


def described(readings):
    records = (record for reading in readings for record in reading.records)
    return [(r.place, r.error, r.fields, r.graph and (r.graph.name, r.graph.smiles)) for r in records]


@pytest.mark.parametrize("name", FILES)
def test_pieces_have_the_records_of_the_whole_file(tmp_path, name):
    (file := tmp_path / name).write_bytes(FILES[name])
    found = list(pieces.pieces([file], Options()))
    assert len(found) > 4 and found[-1].done == 1
    assert described(piece.read() for piece in found) == described([readers.read_paths([file])])


@pytest.mark.parametrize("content", [table().encode("utf-16"), b"a,b\n" * 300, table(rows=ROWS[:100]).encode()])
def test_other_files_are_read_whole(tmp_path, content):
    (file := tmp_path / "file.csv").write_bytes(content)
    assert not list(pieces.pieces([file], Options()))


def molecule_run():
    text = "smiles,class\n" + "".join(f"{smiles},{smiles[-1]}\n" for smiles in SMILES)
    dataset = importing.build(
        readers.read(text.encode(), "a.csv"), "Ends", importing.Choices(classes=("class",))
    ).dataset
    return finish(control.submit(dataset, "minmax", folds=3, max_folds=2, reuse=True))


def assert_as_whole(tmp_path, capsys, monkeypatch, *arguments):
    (file := tmp_path / "library.csv").write_bytes(FILES["overlong.csv"])

    def predicted(*more):
        assert (
            command(["predict", molecule_run().id, str(file), "--csv", str(tmp_path / "out.csv"), "--json", *more]) == 0
        )
        return json.loads(capsys.readouterr().out), (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()

    monkeypatch.setattr(pieces, "LINES", 10**6)
    whole, rows = predicted()
    monkeypatch.setattr(pieces, "LINES", 25)
    document, own_rows = predicted(*arguments)
    assert own_rows == rows and len(rows) == 261 and "rank (CapsLens)" in rows[0]
    assert [(g["name"], g["class"]) for g in document["graphs"]] == [(g["name"], g["class"]) for g in whole["graphs"]]
    assert (document["errors"], document["folds"]) == (whole["errors"], 2) and len(whole["errors"]) == 53


def test_all_cores_give_the_ranking_of_the_whole_file(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("CAPSMODEL_PROCESSES", "2")
    assert_as_whole(tmp_path, capsys, monkeypatch)


def test_a_file_that_is_cut_short_leaves_the_old_table(tmp_path, capsys):
    (file := tmp_path / "cut.csv.gz").write_bytes(gzip.compress(table().encode(), 0)[:-500])
    (out := tmp_path / "out.csv").write_text("old")
    assert command(["predict", molecule_run().id, str(file), "--csv", str(out)]) == 2
    assert "cut short" in capsys.readouterr().err and out.read_text() == "old"
