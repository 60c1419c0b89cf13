"""Users' text stays text, wherever Markdown would be read."""

import re

# Letters, digits and anything outside ASCII, with only the punctuation that means nothing to Markdown in that place.
_LETTER = r"[0-9A-Za-z\u00a1-\U0010ffff]"
_HARMLESS = re.compile(rf"""(?!.*www\.)[("']*[-+]?{_LETTER}+(?:[-_'.,/=(]{_LETTER}+)*[)"'%,.;:?!]*""", re.IGNORECASE)
_LIST_MARKER = re.compile(r"^(\d+)([.)])(?= |$)")


def literal(text: object) -> str:
    """Markdown that shows `text` as it is, on one line. Words that could be markup are fenced as code."""
    words = [word if _HARMLESS.fullmatch(word) else _fenced(word) for word in str(text).split()]
    return _LIST_MARKER.sub(r"\1\\\2", " ".join(words))


def _fenced(word: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
    return f"{fence} {word} {fence}"
