import pytest

from capsmodel.cli.read import remarks
from capsmodel.data.readers import AmbiguousError
from capsmodel.errors import InputError
from tests.data.files import edges_of, read, zipped

NUMBERED = {
    "commas and spaces": "1, 2\n2, 3\n3, 4",
    "aligned": "  1   2\n  2\t3 \n\n  3   4",
    "bars": "1|2\n2|3\n3|4",
    "unknown header": "left,right\n1,2\n2,3\n3,4",
    "header in words": "From node\tTo node\n1\t2\n2\t3\n3\t4",
    "title of two words": "My network\n\n1 2\n2 3\n3 4",
    "title, units, total": "Export, 2024\n\nSource,Target,Weight\n(id),(id),(kg)\n1,2,5\n2,3,5\n3,4,5\nTotal,9,15",
    "reversed columns": "WEIGHT,TARGET,SOURCE\n7,1,2\n7,2,3\n7,3,4",
    "sep line": "sep=;\nfrom;to\n1;2\n2;3\n3;4\n;\n;",
    "decimal commas": "1 2 0,5\n2 3 1,5\n3 4 2",
    "whole numbers": "1.0,2\n2,3.0\n3,4",
    "networkx data": "1 2 {'weight': 1, 'colour': 'red'}\n2 3 {}\n3 4 {}",
    "pandas": ",0,1\n0,1,2\n1,2,3\n2,3,4",
    "R write.csv": '"","V1","V2"\n"1",1,2\n"2",2,3\n"3",3,4',
    "R write.table": '"V1" "V2"\n"1" 1 2\n"2" 2 3\n"3" 3 4',
    "R with names": '"from" "to"\n"1" 1 2\n"2" 2 3\n"3" 3 4',
    "node count first": "4\n1 2\n2 3\n3 4",
    "KONECT": "% sym\n% 3 4 4\n1 2 1 1300000000\n2 3 1 1300000001\n3 4 1 1300000002",
    "two files joined": "source,target\n1,2\nsource,target\n2,3\n3,4",
    "a missing end": "1,2\n2,3\nn/a,3\n3,\n3,4",
    "matrix with gaps": ",1,2,3,4\n1,,1,,\n2,,,1,\n3,,,,1\n4,,,,",
    "matrix in another order": "Friends\n\nid;4;3;2;1\n1;0;0;0,5;0\n2;0;1;0;1\n3;1;0;1;0\n4;0;1;0;0",
    "arrows": "1 -> 2\n2 -> 3\n3 -> 4",
    "tuples": "(1, 2)\n(2, 3)\n(3, 4)",
    "colons": "1: 2\n2: 1 3\n3: 4\n4:",
    "pivot table": "n,1,2,3,4,Total\n1,,1,,,1\n2,,,1,,1\n3,,,,1,1\n4,,,,,0\nTotal,0,1,1,1,3",
    "matrix of R": '"","V1","V2","V3","V4"\n"1",0,1,0,0\n"2",0,0,1,0\n"3",0,0,0,1\n"4",0,0,0,0',
}
NAMED = {
    "0,1\nann,bob\nbob,cy": "ann-bob bob-cy",
    "0,1,2\nann,bob,0.5\nbob,cy,2": "ann-bob bob-cy",
    "A B\nB C\nC N": "A-B B-C C-N",
    "C N\nN O\nO S": "C-N N-O O-S",
    "C1 C2\nC2 N3": "C1-C2 C2-N3",
    "a1,a2\na3,a4": "a1-a2 a3-a4",
    "New York,Los Angeles\nLos Angeles,NA": "Los Angeles-NA Los Angeles-New York",
    '"Lee, A" "Kim, B"\n"Kim, B" c': "Kim, B-Lee, A Kim, B-c",
    "who,whom,strength\nann,bob,1\nbob,cy,2": "ann-bob bob-cy",
    "source,target\n#a,#b\n# a comment\n#b,c": "#a-#b #b-c",
    "from,to\nZoe\u0308,al\nZo\u00eb ,bo": "Zo\u00eb-al Zo\u00eb-bo",
    "a,b,c\n0,1,0\n1,0,1\n0,1,0": "a-b b-c",
    "0 1 0\n1 0 1\n0 1 0": "0-1 1-2",
    "source,target\ngoal,target\ntarget,sum\nsum,x": "goal-target sum-target sum-x",
    "strength,whom,who\n(kg),,\n1,ann,bob\n2,bob,cy": "ann-bob bob-cy",
    "who,whom,strength\n,,kg\nann,bob,1\nbob,cy,2": "ann-bob bob-cy",
    "0 6\n0 1\n6 2": "0-1 0-6 2-6",
    "1 2\n2 3": "1-2 2-3",
    "007,7\n7,8": "007-7 7-8",
}


@pytest.mark.parametrize("kind", NUMBERED)
def test_a_path_is_read_from_a_table_however_it_is_laid_out(kind):
    assert edges_of(read(NUMBERED[kind])) == "1-2 2-3 3-4"


@pytest.mark.parametrize("text", NAMED)
def test_node_names_stay_as_written(text):
    assert edges_of(read(text)) == NAMED[text]


@pytest.mark.parametrize(
    ("text", "option", "answers"),
    [
        ("0,1,2\n1,2,3\n2,3,1", "layout", {"edges": "0-1 1-2 2-3", "matrix": "0-1 0-2 1-2"}),
        ("ann,bob\ncy,di\ndi,ed", "header", {True: "cy-di di-ed", False: "ann-bob cy-di di-ed"}),
        ("0,1\n11,12\n12,13", "header", {True: "11-12 12-13", False: "0-1 11-12 12-13"}),
        ("4 3\n1 2\n2 3\n2 4", "header", {True: "1-2 2-3 2-4", False: "1-2 2-3 2-4 3-4"}),
        ("1 2 3\n2 4\n3 4", "layout", {"edges": "1-2 2-4 3-4", "neighbours": "1-2 1-3 2-4 3-4"}),
    ],
)
def test_an_ambiguous_table_asks_and_takes_the_answer(text, option, answers):
    with pytest.raises(AmbiguousError, match=f"--{option}") as asked:
        read(text)
    assert {answer: edges_of(read(text, **{option: answer})) for answer in asked.value.answers.values()} == answers


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 1 0 0 1\n1 0 1 0 0\n0 1 0 1 0\n0 0 1 0 1", "looks like an adjacency matrix"),
        (",a,b,c,d,e\na,0,1,0,0,1\nb,1,0,1,0,0\nc,0,1,0,1,0", "adjacency matrix"),
        (",a,b,c,d\na,0,1,0,0\nb,1,0,x,0\nc,0,1,0,1\nd,0,0,1,0", "Row 3 of the adjacency matrix"),
        ("0.5 1 2\n1.5 2 3\n0.25 3 4\n1.0 4 1", "No graph was recognised"),
        ("1.0 1 2\n2.0 2 3\n1.0 3 4\n1.0 4 1", "No graph was recognised"),
        ("This is not a graph at all.", "No graph was recognised"),
        ("x,y\n0.1,0.5\n0.2,0.7", "No graph was recognised"),
        (",x,y\na,1,0\nb,0,1\nc,1,1", "adjacency matrix"),
        ("hello", "No graph was recognised"),
        ("Id,Label\n1,a\n2,b", "nodes but no edges"),
        ("source,target\n", "no edges"),
        ("# nothing\n", "empty"),
        ('a,b\n"b,c\nc,d', "line 2 is never closed"),
        ("p edge 2 1\ne 1 2", "DIMACS"),
    ],
)
def test_what_only_resembles_a_graph_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_notes_say_what_was_skipped_dropped_and_merged():
    notes = " ".join(read("Title\nsource,target,weight,type\na,b,1,Directed\nb,a,1,\nb,b,1,\nc,,1,").notes)
    for said in ("above the table: row 1", "target: row 6", "loops dropped: 1", "merged: 1", "--directed"):
        assert said in notes


@pytest.mark.parametrize("twin", ["ann", "Ann."])
def test_names_that_look_alike_are_pointed_out_once(twin):
    assert sum("'Ann'" in note and repr(twin) in note for note in remarks(read(f"from,to\nAnn,bo\nbo,{twin}"))) == 1


def test_sif_has_the_relation_between_the_nodes():
    reading = read("a pp b c\nb pd c\nd", "net.sif")
    assert (edges_of(reading), reading.graphs[0].num_nodes) == ("a-b a-c b-c", 4)


def test_a_graph_column_divides_edge_and_node_tables_into_graphs():
    edges = "graph_id,source,target,class\ng1,0,1,x\ng1,1,2,x\ng2,0,1,y"
    nodes = "graph_id,id,type\ng1,0,p\ng1,1,q\ng1,2,p\ng2,0,q\ng2,1,q\ng3,0,p"
    reading = read(zipped({"edges.csv": edges, "nodes.csv": nodes}))
    assert [(g.name, g.labels, g.num_edges) for g in reading.graphs] == [
        ("g1", ("p", "q", "p"), 2),
        ("g2", ("q", "q"), 1),
        ("g3", ("p",), 0),
    ]
    assert [record.fields.get("class") for record in reading.records] == ["x", "y", None]


@pytest.mark.parametrize(
    "text",
    [
        "OCCO ethane-1,2-diol\nCC(=O)O acetic acid",
        "OCCO\tethane-1,2-diol\nCC(=O)O\tacetic acid\n",
        "#SMILES Name\nOCCO ethane-1,2-diol\nCC(=O)O acetic acid",
        "SMILES export\n\nName;Canonical_SMILES;pIC50\nethane-1,2-diol;OCCO;5,1\n;;\nacetic acid; CC(=O)O ;6",
        "Source\tTarget\tName\tSmiles\nlab\tCDK2\tethane-1,2-diol\tOCCO\nlab\tCDK2\tacetic acid\tCC(=O)O",
        'structure,title\nOCCO,"ethane-1,2-diol"\nCC(=O)O,acetic acid',
        '"ethane-1,2-diol",OCCO\nacetic acid,CC(=O)O',
    ],
)
def test_molecules_and_their_names_are_found_in_a_table(text):
    reading = read(text)
    assert [(g.smiles, g.name) for g in reading.graphs] == [("OCCO", "ethane-1,2-diol"), ("CC(=O)O", "acetic acid")]
    assert not reading.problems


def test_a_bad_molecule_is_reported_by_its_row_and_loses_no_other():
    reading = read("smiles,y\nC1CC,0\nCCO,1\n\nC(C)(C)(C)(C)C,0\n,1\nCC O,0\nCCN,1")
    assert [graph.smiles for graph in reading.graphs] == ["CCO", "CCN"]
    assert [problem.partition(":")[0] for problem in reading.problems] == ["row 2", "row 5", "row 6", "row 7"]
    assert "valence" in reading.problems[1]
    assert len(read("CCO\nnot_a_smiles\nCCN").graphs) == 2
    assert len(read("CCO, CCN, CCC").graphs) == 3
    assert read("C1CC\nCCO").problems == ("row 1: 'C1CC' is not valid SMILES.",)


def test_two_columns_of_smiles_ask():
    text = "reactant_smiles,product_smiles\nCCO,CC=O"
    with pytest.raises(AmbiguousError):
        read(text)
    assert read(text, smiles="product_smiles").graphs[0].smiles == "CC=O"


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Zoë Müller", "utf-8"), ("Zoë Müller", "cp1252"), ("99 ℃ № ✅", "utf-8"), ("爱捕额蹲", "utf-8")],
)
def test_names_survive_their_encoding(name, encoding):
    assert read(f"name,smiles\n{name},CCO\n".encode(encoding)).graphs[0].name == name
