"""XML, parsed safely and handed to the reader of its dialect."""

import re
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import errors

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from capsmodel import limits
from capsmodel.data.readers import gexf, graphml
from capsmodel.data.readers.draft import ITEMS, check_totals
from capsmodel.data.readers.record import Reading
from capsmodel.errors import InputError

_ENDS_EARLY = (errors.XML_ERROR_NO_ELEMENTS, errors.XML_ERROR_UNCLOSED_TOKEN, errors.XML_ERROR_UNCLOSED_CDATA_SECTION)


def read(content: bytes, encoding: str | None = None) -> Reading:
    """`encoding` overrules the one that the file declares."""
    if re.search(rb"<(!doctype )?html", content[:1000], re.I):
        raise InputError("The file is a web page (HTML), not graph data. Download the raw file.")
    graphs = sum(content.count(b"<graph%c" % after) for after in b" >\r\n\t")
    check_totals(graphs, content.count(b"<node "), content.count(b"<edge "))
    limits.check(content.count(b"<"), ITEMS, "XML tags")
    try:
        parser = DefusedXMLParser(encoding=encoding)
        parser.feed(content.lstrip())
        root = parser.close()
    except DefusedXmlException as error:
        raise InputError("The XML declares entities, which can expand without bound and are refused.") from error
    except ParseError as error:
        if str(error).startswith(_ENDS_EARLY):
            raise InputError(f"The XML is incomplete: it is cut short at line {error.position[0]}.") from error
        advice = "" if content.isascii() else " If it is not in the encoding that it declares, give --encoding."
        raise InputError(f"The XML is malformed: {error}.{advice}") from error
    except (ValueError, LookupError) as error:
        raise InputError("The XML declares an encoding that its parser lacks. Name it with --encoding.") from error
    for element in root.iter():  # writers disagree on namespaces, and none is needed to tell the tags apart
        element.tag = element.tag.rpartition("}")[2]
    if root.tag not in ("graphml", "gexf"):
        raise InputError(f"The XML is neither GraphML nor GEXF: its root is <{root.tag[:40]}>.")
    return graphml.read(root) if root.tag == "graphml" else gexf.read(root)
