"""SDF and MOL files, V2000 and V3000."""

import re

from capsmodel import limits
from capsmodel.data.readers.options import Options
from capsmodel.data.readers.record import Reading, Record, each, numbered
from capsmodel.data.readers.text import clean
from capsmodel.errors import InputError

START = re.compile(r"^[ \d]{6}.{0,40}V[23]000[ \t]*$|^M  END", re.M)
_COUNTS = re.compile(r"^[ \d]{6}.{0,40}V[23]000[ \t]*$|^[ \d]{6,39}\n(?= *-?\d+\.\d+ )", re.M)
# A value ends at a blank line, and may itself start with ">". Where the blank line is lost, a heading ends it too.
_FIELD = re.compile(r"^>[^<\n]*<(.*)>.*\n((?:(?!>[ \d]+<.+>)[^\S\n]*\S.*\n?)*)", re.M)


def read(text: str, options: Options) -> Reading:
    from rdkit import Chem, rdBase

    from capsmodel.data import molecules

    def one(block: str) -> Record:
        structure, end, data = block.partition("\nM  END")
        if not end or not (counts := _COUNTS.search(structure)):
            raise InputError("The molecule is cut short: it needs a counts line and a closing M  END.")
        if "\nM  END" in data:
            raise InputError("Several molecules run together: each must end in a line of $$$$.")
        limits.check(structure.count("\n") // 4, molecules.ATOMS, "atoms in one molecule")
        # Counted back from the counts line, since blank lines of the header get lost in copying.
        title = ["", "", "", *structure[: counts.start()].split("\n")][-4]
        with rdBase.BlockLogs():
            molecule = Chem.MolFromMolBlock(f"\n\n\n{structure[counts.start() :]}{end}\n", sanitize=False)
        if molecule is None:
            raise InputError("The atom or bond block is malformed.")
        fields = {clean(name): clean(value) for name, value in _FIELD.findall(data)}
        return Record(molecules.from_molecule(molecule, clean(title), options.cleaning), fields=fields)

    blocks = [block for block in re.split(r"^\$\$\$\$.*\n?", text, flags=re.M) if block.strip()]
    return Reading("SDF", each(numbered("molecule", blocks), one))
