"""XML, parsed safely and handed to the reader of its dialect."""

import re
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import errors

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from capsmodel import limits
from capsmodel.data.readers import gexf, graphml
from capsmodel.data.readers.draft import ITEMS, check_totals
from capsmodel.data.readers.record import Reading
from capsmodel.errors import InputError

_ENDS_EARLY = (errors.XML_ERROR_NO_ELEMENTS, errors.XML_ERROR_UNCLOSED_TOKEN, errors.XML_ERROR_UNCLOSED_CDATA_SECTION)


def read(text: str) -> Reading:
    if re.search(r"<(!doctype )?html", text[:1000], re.I):
        raise InputError("The file is a web page (HTML), not graph data. Download the raw file.")
    graphs = sum(text.count(f"<graph{after}") for after in " >\n\t")
    check_totals(graphs, text.count("<node "), text.count("<edge "))
    limits.check(text.count("<"), ITEMS, "XML tags")
    try:
        root = fromstring(text.lstrip())
    except DefusedXmlException as error:
        raise InputError("The XML declares entities, which can expand without bound and are refused.") from error
    except ParseError as error:
        if str(error).startswith(_ENDS_EARLY):
            raise InputError(f"The XML is incomplete: it is cut short at line {error.position[0]}.") from error
        raise InputError(f"The XML is malformed: {error}.") from error
    for element in root.iter():  # writers disagree on namespaces, and none is needed to tell the tags apart
        element.tag = element.tag.rpartition("}")[2]
    if root.tag not in ("graphml", "gexf"):
        raise InputError(f"The XML is neither GraphML nor GEXF: its root is <{root.tag[:40]}>.")
    return graphml.read(root) if root.tag == "graphml" else gexf.read(root)
