"""Reduce texts and tags to what stays the same from one page of a template to the next."""

from __future__ import annotations

import re
from functools import lru_cache

from lxml import etree

from warehouse_crawler.core.text import fold

LONGEST_PLACEHOLDER = 5  # characters of a mark for a missing value
MOST_CLASSES = 8  # of one element; further ones mostly give style
ID_LENGTH = 60  # characters kept of an id
LINK_LENGTH = 20  # characters kept of the first segment of a link
LONGEST_ATTRIBUTE = 40  # a longer value is content, and differs from page to page


_WORD = re.compile(r"[^\W\d_]+|[%#±°$€£]")
_DIGITS = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d_]+(?:[ '’.-]+[^\W\d_]+)*")
_NUMBER = re.compile(r"[-+−–(]?[$€£]? ?[-+−–]?(?:\d[\d ,.']*|[.,]\d+) ?[%€)]?")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_LINK = re.compile(r"(?:\w+:)?(?://[^/]*)?[./]*([^/?#=]*[/?#=]?)")
_FIGURES = re.compile(r"\d+(?:[., ]\d+)*")
_MASK = bytes.maketrans(b"012345678", b"9" * 9)
_NO_VALUE = frozenset({"n/a", "na", "n.a.", "n.d.", "nd", "n/d", "null", "none", "nan", "x"})
_FREE_TEXT = frozenset({"title", "alt", "src", "srcset", "colspan", "rowspan", "value", "content"})


@lru_cache(maxsize=20_000)
def words(text: str) -> tuple[str, ...]:
    """Return a text's first distinct words, cut so that ``Points`` and ``Point`` agree."""
    return tuple({word[:5]: None for word in _WORD.findall(fold(text))})[:8]


@lru_cache(maxsize=20_000)
def label(text: str) -> str:
    """Return a text without its case, accents, figures and closing punctuation."""
    return _FIGURES.sub("9", fold(text)).strip(" .:*")[:40]


@lru_cache(maxsize=20_000)
def shape(text: str) -> str:
    """``12.5 km`` has the shape ``9 a``."""
    return _FIGURES.sub("9", _LETTERS.sub("a", text))[:10]


@lru_cache(maxsize=20_000)
def kind(text: str) -> str:
    if not text:
        return "empty"
    if _NUMBER.fullmatch(text):
        return "year" if _YEAR.fullmatch(text) else "number"
    if _DIGITS.search(text):  # a name may have a digit or two
        named = text[0].isalpha() and 6 * sum(map(str.isdigit, text)) < len(text)
        return "words" if named else "mixed"
    return "words" if _LETTERS.search(text) else "mark"


def mask_digits(text: str) -> str:
    """Write every digit as 9, so that most figures of a page share their cached features.

    Words, label and shape stay the same. So does the kind, unless the whole text is a year.
    """
    return text.encode("utf-8", "surrogatepass").translate(_MASK).decode("utf-8", "surrogatepass")


def is_placeholder(text: str) -> bool:
    """Whether a text could stand for a missing value."""
    return len(text) <= LONGEST_PLACEHOLDER and (
        not any(map(str.isalnum, text)) or text.lower() in _NO_VALUE
    )


def marks(element: etree._Element) -> tuple[str, ...]:
    """Return an element's attributes as ``.class``, ``#id`` and ``[name=value``."""
    items = element.items()
    return _marks(tuple(items)) if items else ()


@lru_cache(maxsize=5_000)
def _marks(attributes: tuple[tuple[str, str], ...]) -> tuple[str, ...]:
    found = []
    for name, value in attributes:
        if name == "class":
            found += [f".{each}" for each in value.split()[:MOST_CLASSES]]
        elif name == "id":
            found.append(f"#{_DIGITS.sub('9', value[:ID_LENGTH])}")
        elif name == "href":
            start = _LINK.match(value)
            found.append(f"[href={_DIGITS.sub('9', start[1][:LINK_LENGTH]) if start else ''}")
        elif (
            name not in _FREE_TEXT and len(value) <= LONGEST_ATTRIBUTE and not name.startswith("on")
        ):
            found.append(f"[{name}={value}")
    return tuple(found)
