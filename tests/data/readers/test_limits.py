import gzip

import pytest

from capsmodel import limits
from capsmodel.errors import InputError
from tests.data.files import read, zipped

ENTITIES = "".join(f'<!ENTITY e{k + 1} "{f"&e{k};" * 10}">' for k in range(12))
CHAIN = [(k, k + 1) for k in range(30)]
CLIQUE = [(a, b) for a in range(15) for b in range(a)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f'<!DOCTYPE graphml [<!ENTITY e0 "ha">{ENTITIES}]><graphml>&e12;</graphml>', "entities"),
        ("[" * 200_000 + "]" * 200_000, "nested too deeply"),
        ("graph [" + " a [" * 100_000, "nesting"),
        ("*Vertices 999999999999", "nodes in one graph"),
        ("%%MatrixMarket matrix coordinate pattern general\n9999999999 9999999999 1\n1 2", "nodes in one graph"),
        ("%%MatrixMarket matrix coordinate pattern general\n9 9 99999999999\n1 2", "edges in one graph"),
        ("%%MatrixMarket matrix array real general\n99999 99999\n1", "cut short"),
        (":~~~~~~~~", "nodes in one graph"),
        ("C" * 5_000, "atoms in one molecule"),
        ("C1CC1" * 101, "rings in one molecule"),
        ("a," * 100_001, "cells in one row"),
        ("smiles\n" + "C\n" * 1_000_001, "1,000,001 graphs"),
        (zipped({"S_A.txt": "", "S_graph_indicator.txt": "999999999999"}), "graphs"),
        (zipped({"../up.smi": "C"}), "outside its folder"),
        (zipped({"/root.smi": "C"}), "outside its folder"),
        (zipped({"a\\..\\..\\up.smi": "C"}), "outside its folder"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"c.smi": "C"})})}), "nested too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_small_file_that_asks_for_too_much_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("NODES", "\n".join(f"{a} {b}" for a, b in CHAIN)),
        ("NODES", "<graphml><graph>" + "".join(f'<node id="{a}"/>' for a, _ in CHAIN) + "</graph></graphml>"),
        ("EDGES", "\n".join(f"{a} {b}" for a, b in CLIQUE)),
        ("EDGES", str([list(edge) for edge in CLIQUE])),
        ("EDGES", "graph [" + "".join(f"edge [ source {a} target {b} ]" for a, b in CLIQUE) + "]"),
        ("GRAPHS", "DQc\n" * 21),
        ("GRAPHS", zipped({"a.g6": "DQc\n" * 11, "b.g6": "DQc\n" * 11})),
        ("UPLOAD_BYTES", "1 2\n" * 9),
        ("UNPACKED_BYTES", zipped({"a.txt": "1 2\n" * 9})),
        ("UNPACKED_BYTES", gzip.compress(b"1 2\n" * 9)),
    ],
    ids=lambda value: str(value)[:14],
)
def test_each_limit_is_what_refuses_a_file(limit, content, monkeypatch):
    assert read(content).graphs
    monkeypatch.setattr(limits, limit, 20)
    with pytest.raises(InputError, match="the limit is 20"):
        read(content)
