import json
from collections import Counter

import pytest

from capsmodel.data import readers
from capsmodel.errors import InputError
from tests.support import ROOT, shared

SAMPLES = ROOT / "tests" / "data" / "samples"
CAUSES = {
    "empty.csv": "empty",
    "cut_short.graphml": "incomplete.*cut short",
    "picture.gml": r"image \(PNG\)",
    "three_by_three.csv": "edge list or an adjacency matrix",
}
CASES = {case["file"]: case for case in json.loads((SAMPLES / "expected.json").read_text())}
TEXTS = [name for name in CASES if name not in CAUSES and not name.endswith(".zip")]
RESAVED = {
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "cp1252": lambda text: text.encode("cp1252"),
    "no last line end": lambda text: text.rstrip().encode(),
    "blank lines around": lambda text: f"\n{text}\n \n\n".encode(),
    "code fence": lambda text: f"```text\n{text}\n```\n".encode(),
}


def assert_as_expected(reading, case):
    assert not reading.problems
    for graph, expected in zip(reading.graphs, case["graphs"], strict=True):
        assert (graph.num_nodes, graph.num_edges) == (expected["nodes"], expected["edges"]), case["file"]
        assert expected["labels"] is None or Counter(graph.labels) == expected["labels"], case["file"]


@pytest.mark.parametrize("name", [name for name in CASES if name not in CAUSES])
def test_a_sample_is_read_right_with_or_without_its_name(name):
    assert_as_expected(readers.read_paths([SAMPLES / name]), CASES[name])
    assert_as_expected(readers.read((SAMPLES / name).read_bytes()), CASES[name])


@pytest.mark.parametrize("name", CAUSES)
def test_an_unreadable_sample_is_refused_with_its_cause(name):
    with pytest.raises(InputError, match=CAUSES[name]):
        readers.read_paths([SAMPLES / name])


def test_files_from_public_projects_are_read_right():
    for case in json.loads(shared("public-files", "expected.json").read_text()):
        assert_as_expected(readers.read_paths([shared("public-files", case["file"])]), case)


@pytest.mark.parametrize("way", RESAVED)
def test_the_way_a_file_is_saved_changes_nothing(way):
    for name in TEXTS:
        content = RESAVED[way]((SAMPLES / name).read_text("utf-8-sig"))
        assert_as_expected(readers.read(content, name.upper()), CASES[name])


@pytest.mark.parametrize("name", [name for name in CASES if name != "empty.csv"])
def test_a_damaged_sample_is_read_or_refused_and_never_crashes(name):
    content, refusals = (SAMPLES / name).read_bytes(), []
    for at in range(0, len(content), 1 + len(content) // 25):
        for damaged in (content[:at], content[:at] + content[at + 3 :], content[:at] + b'"-[9,' + content[at:]):
            try:
                assert readers.read(damaged, name).graphs
            except InputError as error:
                refusals.append(str(error))
    assert refusals
    assert not any("\n" in message for message in refusals)
