import pytest

from capsmodel.data.molecules import from_smiles
from capsmodel.errors import InputError


def test_a_ring_of_too_many_rings_is_refused_before_they_are_all_listed():
    def hoop(rings):
        return "c1cc9ccc1" + "-c1ccc(cc1)" * (rings - 2) + "-c1ccc-9cc1"

    assert from_smiles(hoop(12)).num_nodes == 72
    assert from_smiles("C" + "-c1ccc(cc1)" * 40 + "C").num_nodes == 242
    with pytest.raises(InputError, match="ring of rings"):
        from_smiles(hoop(40))
