"""Write the XPath of an element, in a form that needs no table of namespace prefixes.

A *short* path leaves out the position of an element that is alone of its name, as browsers do. It
needs the whole tree; a reader that streams cannot know what follows, and numbers every step.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from lxml import etree

Element = etree._Element

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_PLAIN_NAME = re.compile(r"[^\W\d][\w.-]*")


@lru_cache(maxsize=10_000)
def local(tag: Any) -> str:
    """Return a tag or an attribute's name without its namespace."""
    return str(tag).rpartition("}")[2]


@lru_cache(maxsize=10_000)
def step(tag: Any) -> str:
    """Return the test that selects the elements, or the attribute, with this name."""
    if _PLAIN_NAME.fullmatch(tag):
        return tag
    return "*" if "'" in local(tag) else f"*[local-name()='{local(tag)}']"


def child_paths(parent: Element, path: str, short: bool = False) -> Iterator[tuple[Element, str]]:
    """Yield each child with its XPath, in linear time; lxml's ``getpath`` would be quadratic."""
    children = [(child, tag) for child in parent if isinstance(tag := child.tag, str)]
    totals = Counter([tag for _, tag in children])
    by_tag: dict[str, int] = {}
    by_name: dict[str, int] = {}
    for position, (child, tag) in enumerate(children, 1):
        test, name = step(tag), local(tag)
        by_tag[tag], by_name[name] = by_tag.get(tag, 0) + 1, by_name.get(name, 0) + 1
        if test == "*":
            yield child, f"{path}/*[{position}]"
        elif test != tag:
            yield child, f"{path}/{test}[{by_name[name]}]"
        elif short and totals[tag] == 1:
            yield child, f"{path}/{tag}"
        else:
            yield child, f"{path}/{tag}[{by_tag[tag]}]"


class XPaths:
    """The XPaths of the elements of one tree, which must not change while this is in use."""

    def __init__(self, short: bool = False) -> None:
        self._short = short
        self._known: dict[Element, str] = {}

    def __getitem__(self, element: Element) -> str:
        unknown, at = [], element
        while at not in self._known:
            parent = at.getparent()
            if parent is None:
                self._known[at] = f"/{step(at.tag)}"
            else:
                unknown.append(at := parent)
        for parent in reversed(unknown):
            self._known.update(child_paths(parent, self._known[parent], self._short))
        return self._known[element]


def path_of(element: Element, start: Element | None = None) -> str:
    """Return an XPath, from the root or from *start*, in XML that is still being parsed."""
    parent = element.getparent()
    if element is start or parent is None:
        return "" if element is start else f"/{step(element.tag)}"
    tag = element.tag
    same = tag if step(tag) == tag else f"{{*}}{local(tag)}"
    position = 1 + sum(1 for _ in element.itersiblings(same, preceding=True))
    return f"{path_of(parent, start)}/{step(tag)}[{position}]"
