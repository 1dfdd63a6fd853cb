"""The item of the site spider."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from warehouse_crawler.store.readings import Reading
from warehouse_crawler.store.versions import Version


@dataclass(eq=False, repr=False)
class DocumentItem:
    """A page or data file with its tuples, in batches: an item for each tuple would be slow."""

    version: Version
    content: bytes | None = None  # None: the bytes are in the archive only
    replaces: Version | None = None  # what the URL held until this fetch, if it has changed
    reading: Reading | None = None  # set by ExtractionPipeline

    @property
    def url(self) -> str:
        return self.version.url

    def tuples(self) -> Iterator[dict[str, Any]]:
        """Yield the document's current tuples, as the records that ``-O`` writes."""
        for part in self.reading.current if self.reading else ():
            yield from part.tuples()

    def __repr__(self) -> str:
        return f"DocumentItem({self.url!r})"
