"""Activity tables as databases and people write them."""

import pytest

from capsmodel.errors import InputError
from tests.data.files import read

ETHANOL, PHENOL = "InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3", "InChI=1S/C6H6O/c7-6-4-2-1-3-5-6/h1-5,7H"
TABLES = {
    "a first heading #": "#,SMILES,y\n1,CCO,5.5\n2,Oc1ccccc1,-6",
    "# above tabs": "#\tStructure\ty\n1\tCCO\t5.5\n2\tOc1ccccc1\t-6",
    "a header as a comment": "# from the lab\n#id,smiles,y\na,CCO,5.5\n#2,Oc1ccccc1,-6",
    "long rows": 'smiles\ty\tchain\nCCO\t5.5\tA\nOc1ccccc1\t-6\tA\t5"-B\tC',
    "long rows with commas": "smiles,y,chain\nCCO,5.5,P12\nOc1ccccc1,-6,P34,Q56",
    "a last column without a name": "smiles,y,\nCCO,5.5,\nOc1ccccc1,-6,again",
    "quotes as text": 'name\tsmiles\ty\n"a\tCCO\t5.5\n"b\tOc1ccccc1\t-6',
    "InChI": f'key,InChIKey,InChI,y\n1,LFQ,"{ETHANOL}",5.5\n2,ISW,"{PHENOL}",-6',
    "InChI and spaces": f"structure y\n{ETHANOL} 5.5\n{PHENOL} -6",
    "CXSMILES": 'smiles,y\n"CCO |$;;R1$,r|",5.5\nOc1ccccc1 |r|,-6',
    "CXSMILES and spaces": "smiles y\nCCO |(0,0,;1,0,;2,0,)| 5.5\nOc1ccccc1 |r| -6",
    "full-width digits": "smiles,y\nCCO,\uff15\uff0e\uff15\nOc1ccccc1,\u2212\uff16",
}


@pytest.mark.parametrize("kind", TABLES)
def test_each_molecule_keeps_its_value(kind):
    found = [(record.graph.smiles, record.fields["y"]) for record in read(TABLES[kind], "assay.txt").records]
    assert found == [("CCO", "5.5"), ("Oc1ccccc1", "-6")]


@pytest.mark.parametrize("text", [f"{ETHANOL}\n{PHENOL}", "CCO |r|\nOc1ccccc1 |r|", "CCO |r| a\nOc1ccccc1 b"])
def test_a_bare_list_of_molecules_is_known_by_its_content(text):
    assert [graph.smiles for graph in read(text).graphs] == ["CCO", "Oc1ccccc1"]


def test_an_unnamed_column_is_kept_unless_it_may_be_the_rest_of_a_number():
    assert read("smiles,y\nCCO,1,a\nCCN,0,b\nCCC,1,c").records[1].fields["column 3"] == "b"
    with pytest.raises(InputError, match="more cells than the header"):
        read("smiles,y\nCCO,5,1\nCCN,6,25\nCCC,7,3")
    assert "more cells" in read("smiles,name,y\nCCO,ethanol,weak\nOCCO,ethane-1,2-diol,weak").problems[0]


def test_a_bad_inchi_is_reported_by_its_row():
    assert read(f"{ETHANOL}\nInChI=1S/nothing").problems == ("row 2: 'InChI=1S/nothing' is not a valid InChI.",)


def test_quotes_that_would_swallow_a_row_are_refused():
    with pytest.raises(InputError, match="line 2 is never closed"):
        read('name,smiles\n"a,CCO\n"b,CCN\nc,CCC')
