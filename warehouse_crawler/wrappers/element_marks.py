"""Reduce an element's attributes to its *marks*: those that recur on the pages of a template."""

from __future__ import annotations

import re
from functools import lru_cache

from lxml import etree

MOST_CLASSES = 8  # of one element; further ones mostly give style
ID_LENGTH = 60  # characters kept of an id
LINK_LENGTH = 20  # characters kept of the first segment of a link
LONGEST_ATTRIBUTE = 40  # a longer value is content, and differs from page to page


_DIGITS = re.compile(r"\d+")
_LINK = re.compile(r"(?:\w+:)?(?://[^/]*)?[./]*([^/?#=]*[/?#=]?)")
_FREE_TEXT = frozenset({"title", "alt", "src", "srcset", "colspan", "rowspan", "value", "content"})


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
