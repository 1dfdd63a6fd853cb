"""Read datasets as DCAT and schema.org describe them, in JSON or in RDF.

Names are matched without their prefix or namespace. A JSON-LD context is often at another address,
and plain ``data.json`` has none, so nothing here depends on one.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from warehouse_crawler.frontier import Page, resolve
from warehouse_crawler.portals.contract import Item
from warehouse_crawler.portals.distributions import Distribution, items_of
from warehouse_crawler.portals.values import described, listed, text, titled

Node = dict[str, list[Any]]  # values by the local name of their property, in lower case
_PREFIX = re.compile(r"^.*[#/:@]", re.DOTALL)
_DOWNLOAD = ("downloadurl", "contenturl")
_FORMAT = ("format", "mediatype", "encodingformat", "fileformat")
_HAS_FILES = re.compile("distribution|DataDownload")
_HAS_MARKS = re.compile(rb"""prop(?:erty)?=["']?(?:contenturl|dcat:downloadurl)""")
_MARKED = "//*[@itemprop='contentUrl' or contains(@property, 'downloadURL')]"


def local_name(name: str) -> str:
    return _PREFIX.sub("", name).lower()


class Graph:
    """The nodes of a description. Those that share an ``@id`` are one."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self._named: dict[str, Node] = {}

    def node(self, id: str) -> Node:
        """Return the node with an id, or a new one without."""
        if id in self._named:
            return self._named[id]
        self.nodes.append(node := {"id": [id]} if id else {})
        return self._named.setdefault(id, node) if id else node

    def add_json(self, value: Any) -> Any:
        """Enter the objects of a JSON value, and return what stands for it."""
        if isinstance(value, list):
            return [self.add_json(each) for each in value]
        if not isinstance(value, dict):
            return value
        if "@value" in value:
            return text(value["@value"])
        node = self.node(text(value.get("@id")))
        for key, each in value.items():
            if key not in ("@context", "@id"):
                node.setdefault(local_name(key), []).extend(listed(self.add_json(each)))
        return node

    def linked(self, node: Node, name: str) -> Iterator[Node]:
        for value in node.get(name, ()):
            if isinstance(value, dict):
                yield value
            elif isinstance(value, str):
                yield self._named.get(value) or {"accessurl": [value]}

    def has_type(self, *names: str) -> bool:
        types = (each for node in self.nodes for each in node.get("type", ()))
        return any(local_name(_plain(each)) in names for each in types)

    def items(self) -> list[Item]:
        """Return the files of every dataset."""
        found = []
        for node in self.nodes:
            parts = self.linked(node, "distribution")
            found += items_of(each for part in parts for each in _distributions(node, part))
        return found


def first(node: Node, *names: str) -> str:
    """Return the text of the first of some properties that a node has."""
    return next((said for name in names for v in node.get(name, ()) if (said := _plain(v))), "")


def _plain(value: Any) -> str:
    """A node stands for its address or, without one, for its label or its text in any language."""
    if isinstance(value, dict):
        keys: Iterable[str] = ("id", "url", "label", "name", "value", "en", *value)
        texts = (each for key in keys for each in value.get(key, ()) if isinstance(each, str))
        value = next((each for each in texts if not each.startswith("_:")), "")
    return text(value) if isinstance(value, str | int) else ""


def _distributions(dataset: Node, part: Node) -> Iterator[Distribution]:
    description = described(
        titled(first(dataset, "title", "name"), first(part, "title", "name")),
        first(part, "license") or first(dataset, "license"),
        *(first(node, "modified", "datemodified") for node in (part, dataset)),
        about=first(dataset, "description") or first(part, "description"),
    )
    downloads = [value for name in _DOWNLOAD for value in part.get(name, ())]
    for url in downloads or part.get("accessurl") or part.get("url") or []:
        yield Distribution(_plain(url), first(part, *_FORMAT), description, bool(downloads))


def described_in(page: Page) -> list[Item]:
    """Return the files of the datasets that a page describes in JSON-LD, microdata or RDFa."""
    graph = Graph()
    for script in page.root.iter("script"):
        if "ld+json" in script.get("type", "").lower() and _HAS_FILES.search(script.text or ""):
            with suppress(ValueError, RecursionError):
                graph.add_json(json.loads(script.text or "", strict=False))
    items = graph.items()
    for node in graph.nodes:  # a download that stands alone, or under another property
        if local_name(first(node, "type")) == "datadownload":
            items += items_of(_distributions({}, node))
    marked: Any = page.root.xpath(_MARKED) if _HAS_MARKS.search(page.markup) else []
    items += [Item(e.get("href") or e.get("content") or e.get("resource") or "") for e in marked]
    found: dict[str, Item] = {}
    for item in items:
        if item.url and (url := resolve(page.base, item.url)):
            found.setdefault(url, item._replace(url=url))
    return list(found.values())
