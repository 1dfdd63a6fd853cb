"""Hand-written rules, with the CSS and XPath selectors that Scrapy users know."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import parsel
from lxml import etree

from warehouse_crawler.core import markup
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import Extracted, Place, Relation, Row
from warehouse_crawler.core.xpaths import XPaths, step
from warehouse_crawler.extraction.running import ContractError

__all__ = ["SelectorExtractor"]


class SelectorExtractor(ABC):
    """An extractor of one relation, which has its name. Set ``name`` and write :meth:`parse`."""

    name: str
    version = "1"
    types: Collection[str] = ("html",)  # or "xml"
    url_pattern = ""  # a regular expression; a local file has lost its URL, and always matches

    def accepts(self, document: Document) -> bool:
        return document.url.startswith("file:") or bool(re.search(self.url_pattern, document.url))

    @abstractmethod
    def parse(self, page: parsel.Selector) -> Iterable[Mapping[str, Any]]:
        """Yield a dict for each tuple. Leave out ``.get()``: a selector knows its place.

        A value is a selector or a list of them; or a pair of a selector and the value that you
        made of it; or a plain value, which has no place.
        """

    def extract(self, document: Document) -> Iterator[Extracted]:
        if document.type == "html":
            page = _Selector(root=markup.parse_html(document.read(), document.content_type))
        else:
            page = _Selector(root=markup.parse_xml(document.read()), type="xml")
        paths = XPaths(short=True)
        found = [{key: _read(each[key], paths) for key in each} for each in self.parse(page)]
        fields = tuple(dict.fromkeys(key for each in found for key in each))
        rows = []
        for each in found:
            read = [each.get(field, (None, None)) for field in fields]
            values, places = [text for text, _ in read], [place for _, place in read]
            if place := next(filter(None, places), None):
                rows.append(Row(values=values, place=place, places=places))
            elif any(values):
                raise ContractError("no value of a tuple has a place: leave out .get()")
        if rows:
            yield Extracted.of(Relation(self.name, "records", fields), rows)


class _Selector(parsel.Selector):
    _lxml_smart_strings = True  # text and attributes then remember their element


def _read(value: Any, paths: XPaths) -> tuple[str | None, Place | None]:
    if isinstance(value, tuple):
        selector, made = value
        return None if made is None else str(made), _read(selector, paths)[1]
    if not isinstance(value, parsel.Selector | parsel.SelectorList):
        return None if value is None else str(value), None
    nodes = [value.root] if isinstance(value, parsel.Selector) else [each.root for each in value]
    texts = (node.itertext() if etree.iselement(node) else [str(node)] for node in nodes)
    text = " ".join(" ".join("".join(map(str, pieces)) for pieces in texts).split())
    return text or None, _place(nodes, paths)


def _place(nodes: list[Any], paths: XPaths) -> Place | None:
    """Cite the element or attribute that was selected, or the one element around several."""
    elements = [element for element in map(_element_of, nodes) if element is not None]
    if not elements:
        return None
    if len(nodes) == 1 and getattr(nodes[0], "is_attribute", False):
        return {"xpath": f"{paths[elements[0]]}/@{step(nodes[0].attrname)}"}
    lines = [[*reversed(list(element.iterancestors())), element] for element in elements]
    shared = [level[0] for level in zip(*lines, strict=False) if len(set(level)) == 1]
    return {"xpath": paths[shared[-1]]}


def _element_of(node: Any) -> etree._Element | None:
    if etree.iselement(node):
        return node
    # What an XPath function computed has no element. lxml hangs text on the element before it.
    element = node.getparent() if hasattr(node, "getparent") else None
    return element.getparent() if element is not None and node.is_tail else element
