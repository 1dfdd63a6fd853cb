"""What the module of each kind of portal is given, and what it gives back."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from warehouse_crawler.core.descriptions import Description
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.encoding import decode
from warehouse_crawler.frontier import Page
from warehouse_crawler.frontier.urls import split

HEAD_BYTES = 65_536  # searched for a portal's marks, so that no other file is parsed
MAX_LISTING_BYTES = 256 << 20  # a listing is parsed in memory, which takes several times its size


class Answer:
    """A response that may be a listing, or a table that its server has cut short."""

    def __init__(self, document: Document, said: Description | None = None) -> None:
        self.url, self.path = document.url, split(document.url).path
        self.said = said or Description()  # by the listing that named this address
        self._document = document

    @cached_property
    def head(self) -> bytes:
        return self._document.read(HEAD_BYTES)

    def has(self, *marks: bytes) -> bool:
        return any(mark in self.head for mark in marks)

    @cached_property
    def body(self) -> bytes:
        return self._document.read() if self._document.size <= MAX_LISTING_BYTES else b""

    @cached_property
    def json(self) -> Any:
        """The body's value, or None if it is not JSON."""
        try:
            return json.loads(decode(self.body), strict=False)
        except (ValueError, RecursionError):
            return None


class Item(NamedTuple):
    """An address that a listing names. It may be relative to the listing's."""

    url: str
    kind: Literal["file", "listing", "page"] = "file"
    description: Description = Description()


@dataclass
class Listing:
    """One page of a catalogue or a feed."""

    items: list[Item] = field(default_factory=list)
    next: str | None = None  # the following page
    is_data: bool = False  # it also holds figures or code lists, and so is kept as a data file
    loss: str | None = None  # what it has that cannot be asked for, and why


class Cut(NamedTuple):
    """Why a file holds only a part of its table, and where the whole or the next part is."""

    reason: str
    rest: str | None = None


class Portal:
    """One kind of catalogue. Each method is a pure function, and by default finds nothing.

    All that a module needs for its next step is in a URL or in its description, so a crawl can stop
    after any request and go on later.
    """

    name = ""
    is_catalogue = True  # it lists a whole site's files, and keeps their dates up
    marks: tuple[bytes, ...] = ()  # `entrances` sees only the pages that hold one, in lower case

    def entrances(self, page: Page) -> Iterable[str]:
        """Return the first listings of the catalogue that a page shows its site to have."""
        return ()

    def read(self, answer: Answer) -> Listing | None:
        """Read a listing of this kind. Any other answer gives None."""
        return None

    def instead(self, url: str) -> Iterable[str]:
        """Return what to try when an address is forbidden, missing or of no use."""
        return ()

    def cut(self, answer: Answer) -> Cut | None:
        """Tell whether a data file is only a part of its table."""
        return None
