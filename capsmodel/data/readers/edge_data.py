"""The edge list that networkx writes by default: two nodes, then a Python dictionary."""

import re

from capsmodel.data.readers.draft import Draft
from capsmodel.data.readers.record import Reading
from capsmodel.data.readers.text import clean, whole
from capsmodel.errors import InputError

START = re.compile(r"^[^#\n{]+[ \t,;]\{('.*)?\}[ \t]*$", re.M)
_ITEM = re.compile(r"""'([^']*)': (?:np\.\w+\()?(?:'([^']*)'|"([^"]*)"|[\[({][^\])}]*|([^,})]+))""")


def read(text: str) -> Reading:
    draft, rows = Draft(), []
    for row, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith("#"):
            continue
        nodes, brace, data = line.partition("{")
        separator = nodes[-1:] if brace and nodes[-1:] in ("\t", ",", ";") else None
        ends = [whole(clean(end)) for end in nodes.rstrip("\t,; ").split(separator)]
        if len(ends) != 2 or (brace and not data.endswith("}")):
            raise InputError(f"Line {row} must have two nodes and then their data in braces: {line[:60]!r}.")
        draft.edge(ends[0], ends[1], {name: "".join(value) for name, *value in _ITEM.findall(data)})
        rows.append(row)
    return Reading("Edge list", (draft.record(rows),))
