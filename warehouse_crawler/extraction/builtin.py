"""The extractors that come with the product: the table reader, and one for each wrapper."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from warehouse_crawler import tables
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.markup import may_have_table
from warehouse_crawler.core.relations import Extracted, Problem
from warehouse_crawler.wrappers import Wrapper, WrapperSet
from warehouse_crawler.wrappers.sources import MEDIUM_OF

Results = list[Extracted | Problem]


class TableReader:
    """Finds the tables of any page or data file, and their figures."""

    name = tables.NAME
    version = tables.VERSION

    def accepts(self, document: Document) -> bool:
        """A file with no reader is accepted to be reported, as is a correction with no table."""
        if document.type != "html" or document.corrections:
            return True
        return may_have_table(document.read())

    def extract(self, document: Document) -> Iterator[Extracted | Problem]:
        if tables.reads(document.type):
            yield from tables.extract(document, document.type)
        else:
            message = f"no reader for {document.type} files; it is archived as it is."
            yield Problem("unsupported", message)


class WrapperExtractor:
    """One wrapper. It takes its share of what all the wrappers found in one pass."""

    def __init__(self, wrapper: Wrapper, apply_all: Callable[[Document], Results | None]) -> None:
        self.name, self.version = wrapper.name, wrapper.version
        self.types = {type for type, medium in MEDIUM_OF.items() if medium == wrapper.medium}
        self._wrapper, self._apply_all = wrapper, apply_all

    def accepts(self, document: Document) -> bool:
        return document.type in self.types

    def extract(self, document: Document) -> Iterator[Extracted | Problem]:
        if (results := self._apply_all(document)) is None:
            yield from WrapperSet([self._wrapper]).extract(document, document.type)
        for found in results or ():
            if self.name == (
                found.extractor if isinstance(found, Problem) else found.relation.name
            ):
                yield found


def wrapper_extractors(*saved: Any) -> list[WrapperExtractor]:
    """Make an extractor of each wrapper, given as JSON. They parse a document once for all."""
    together = WrapperSet(map(Wrapper.from_json, saved))
    last: tuple[Document, Results | None] | None = None

    def apply_all(document: Document) -> Results | None:
        nonlocal last
        if last is None or last[0] is not document:
            try:
                last = document, list(together.extract(document, document.type))
            except Exception:  # each then runs alone, and only the one at fault fails
                last = document, None
        return last[1]

    return [WrapperExtractor(wrapper, apply_all) for wrapper in together.wrappers]
