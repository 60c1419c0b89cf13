"""A format is chosen on evidence for it, and what fits none is refused with what was seen."""

import gzip
import io

import networkx as nx
import openpyxl
import pytest
from rdkit import Chem

from capsmodel.data import readers
from capsmodel.data.readers import AmbiguousError
from capsmodel.errors import InputError
from tests.data.files import arcs_of, edges_of, read, zipped


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("participant_id\tgroup\ns1\tpatient\ns2\tcontrol\ns3\tpatient", "describe things"),
        ("id,target\n0,0\n1,1\n2,0\n3,1", "describe things"),
        ("".join(f"{k},{k % 2}\n" for k in range(10)), "describe things"),
        ("s1 ill\ns2 well\ns3 ill\ns4 well", "describe things"),
        ("city,country\nLyon,France\nBonn,Germany\nTurin,Italy", "describe things"),
        ("2\n3 0\n1 2 1 9\n0 1 0\n0 1 0\n2 1\n1 1 1", "differ in length"),
        ("".join(f"{k} {k + 1} 5 6 7 8 9\n" for k in range(1, 12)), "too many columns"),
        ("Author: Kim\nLicence: free for research", "--layout neighbours"),
        ("Dear all,\nthanks\nagain\nBest wishes", "most of its rows"),
        ("a,1,0,1\nb,0,1,1\nc,0,1,0\nd,1,0,1\ne,0,1,0", "adjacency matrix|No graph"),
    ],
)
def test_a_table_that_is_no_edge_list_is_refused(text, why):
    with pytest.raises(InputError, match=why):
        read(text, "data.txt")


def test_a_refusal_says_what_was_seen_and_can_be_overruled():
    text = "city,country\nLyon,France\nBonn,Germany\nTurin,Italy"
    with pytest.raises(InputError, match=r'3 rows of 2 cells, under "city \| country".*--layout edges'):
        read(text, header=True)
    right = "Bonn-Germany France-Lyon Italy-Turin"
    assert edges_of(read(text, header=True, layout="edges")) == edges_of(read(text, "a.edges", header=True)) == right


def test_a_separator_inside_a_name_is_refused_and_a_remark_beside_the_table_is_not():
    with pytest.raises(InputError, match="Row 3 has more cells"):
        read("source,target\nKim,Lee\nLee, A,Kim")
    assert edges_of(read("source,target\na,b\nb,c\nc,a,check this")) == "a-b a-c b-c"


@pytest.mark.parametrize("node", ["PAR1", "MATLAB", "GIF89a", "Rar!", "ID3", "graph", "x" * 256 + "mustard"])
def test_an_edge_list_may_start_as_another_format_does(node):
    assert read(f"{node} 5\n5 b\nb {node}", "edges.txt").graphs[0].ids == (node, "5", "b")


@pytest.mark.parametrize("name", ["a.g6", ""])
def test_graph6_may_start_as_json_does(name):
    graph = nx.empty_graph(28)
    graph.add_edges_from([(0, 1), (0, 2), (1, 2), (0, 3)])
    assert (text := nx.to_graph6_bytes(graph, header=False)).startswith(b"[{")
    assert edges_of(read(text, name)) == "0-1 0-2 0-3 1-2"


def test_the_cells_of_a_csv_may_hold_the_marks_of_another_format():
    assert edges_of(read('source,target,note\na,b,"see\ngraph [2]"\nb,c,"x\nM  END"', "a.csv")) == "a-b b-c"


@pytest.mark.parametrize("kind", ["real", "integer", "pattern"])
def test_matrix_market_takes_plus_signs_and_fortran_exponents(kind):
    text = f"%%MatrixMarket matrix coordinate {kind} general\n3 3 2\n1 2 +0.5\n2 3 -1.5D+01"
    assert arcs_of(read(text, directed=True)) == {"1>2": 0.5, "2>3": -15}


def test_an_sdf_value_may_start_as_a_heading_does():
    block = Chem.MolToMolBlock(Chem.MolFromSmiles("CCO"))
    [record] = read(f"{block}> <Ki (>1 is weak)>\n>10000\n\n> <note>\n> see <b\n> <y>\n1\n\n$$$$\n").records
    assert record.fields == {"Ki (>1 is weak)": ">10000", "note": "> see <b", "y": "1"}
    with pytest.raises(InputError, match="run together"):
        read(block + block)


def test_a_formula_without_its_result_is_refused():
    book = openpyxl.Workbook()
    for row in (["smiles", "y"], ["CCO", 1], ["CCN", "=B2+1"]):
        book.active.append(row)
    book.save(buffer := io.BytesIO())
    with pytest.raises(InputError, match="B3 has a formula"):
        read(buffer.getvalue())


def test_a_gzip_stream_that_is_cut_off_is_refused():
    content = gzip.compress("".join(f"{k} {k + 1}\n" for k in range(500)).encode())
    for end in (len(content) // 2, -4):
        with pytest.raises(InputError, match="cut short"):
            read(content[:end])


@pytest.mark.parametrize("word", ["IC50 (μM)", "β-catenin", "é", "Å", "µ", "±", "中", "°C", "Ø²"])
def test_valid_utf8_is_utf8_even_late_in_a_file(word):
    assert read(f"{'# ' * 110_000}\nsource,target\n{word},b".encode()).graphs[0].ids == (word, "b")


def test_an_edge_table_and_its_node_table_agree_on_a_name():
    files = {"edges.csv": "source,target\nβ-catenin,APC\n", "nodes.csv": "id,type\nβ-catenin,a\nAPC,b\n"}
    assert read(zipped(files)).graphs[0].ids == ("β-catenin", "APC")


def test_a_guessed_encoding_is_named_and_can_be_overruled():
    content = "source,target\nŁódź,Kraków".encode("cp1250")
    assert "--encoding" in " ".join(read(content).notes)
    assert read(content, encoding="cp1250").graphs[0].ids == ("Łódź", "Kraków")
    for encoding, cause in (("utf-8", "Line 2 is not utf-8"), ("klingon", "no text encoding"), ("hex", "no text")):
        with pytest.raises(InputError, match=cause):
            read(content, encoding=encoding)


def test_xml_is_read_in_the_encoding_that_it_declares():
    text = '<?xml version="1.0" encoding="{}"?><graphml><graph><node id="{}"/></graph></graphml>'
    assert read(text.format("ISO-8859-2", "Łódź").encode("iso-8859-2")).graphs[0].ids == ("Łódź",)
    japanese = text.format("Shift_JIS", "東京").encode("shift-jis")
    assert read(japanese, encoding="shift-jis").graphs[0].ids == ("東京",)
    with pytest.raises(InputError, match="--encoding"):
        read(japanese)


COUNTS = [[0, 7, 3, 9, 4, 5], [7, 0, 2, 0, 0, 0], [3, 2, 0, 0, 0, 0], [9, 0, 0, 0, 0, 0], [4, *[0] * 5], [5, *[0] * 5]]


@pytest.mark.parametrize("diagonal", ["0", "1", "NaN", "Inf", "-inf", "NA"])
def test_a_symmetric_matrix_keeps_its_first_node(diagonal):
    text = "\n".join(
        ",".join(diagonal if i == j else str(x) for j, x in enumerate(row)) for i, row in enumerate(COUNTS)
    )
    assert edges_of(read(text)) == "0-1 0-2 0-3 0-4 0-5 1-2"


@pytest.mark.parametrize(("corner", "step"), [("0", 1), ("n/a", 0.25), ("", 0.25)])
def test_a_first_row_that_may_number_the_nodes_asks(corner, step):
    text = corner + "\n".join(",".join(f"{abs(i - j) * step:g}" for j in range(6)) for i in range(6))[1:]
    with pytest.raises(AmbiguousError, match="--no-header"):
        read(text)
    assert [read(text, header=answer).graphs[0].num_nodes for answer in (True, False)] == [5, 6]


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        (",.5,.25\n.5,,0\n.25,0,", "0-1 0-2"),
        ("NaN,11,12,13\n11,0,1,0\n12,1,0,1\n13,0,1,0", "11-12 12-13"),
        ('"1" "2" "3"\n"1" 0 1 0\n"2" 1 0 1\n"3" 0 1 0', "1-2 2-3"),
        ("1\n.5,1\n0,.25,1", "0-1 1-2"),
    ],
)
def test_a_matrix_is_found_whatever_stands_in_its_corner(text, edges):
    assert edges_of(read(text)) == edges


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,.5,NaN\n.5,1,.2\nNaN,.2,1", "Row 1 .* column 3"),
        (",a,b,c\na,0,1,1\nb,1,0,1\nc,1,1", "Row 4 .* cut short"),
        (",.1,.2,.3\n,,.4,.5\n,,,.6\n,,,", "triangle"),
    ],
)
def test_a_matrix_with_a_hole_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        readers.read(text.encode())
