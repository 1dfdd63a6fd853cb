"""The item of the site spider."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypedDict

from warehouse_crawler.store.readings import Reading
from warehouse_crawler.store.versions import Version


class Source(TypedDict):
    """Which bytes something was read from, and where and when they were fetched."""

    url: str
    sha256: str
    fetched_at: str
    mirror: str | None


@dataclass(init=False, eq=False, repr=False)
class DocumentItem:
    """A page or data file with its tuples, in batches: an item for each tuple would be slow.

    The fields, which `ItemAdapter` shows, are plain values. The other attributes are what our
    pipelines hand to each other.
    """

    url: str
    name: str
    role: str  # page or file
    type: str  # html, csv, xlsx...
    size: int  # in bytes
    source: Source | None  # this and the next two are set by ProvenancePipeline
    tuple_count: int
    problems: list[str]

    def __init__(
        self,
        version: Version,
        content: bytes | None = None,
        replaces: Version | None = None,
        reading: Reading | None = None,
        link_text: str = "",
    ) -> None:
        self.url, self.name, self.size = version.url, version.name, version.bytes
        self.role, self.type = version.role, version.type
        self.source, self.tuple_count, self.problems = None, 0, []
        self.version = version
        self.content = content  # None: the bytes are in the archive only
        self.replaces = replaces  # what the URL held until this fetch, if it has changed
        self.link_text = link_text  # of the link that led to this fetch
        self.reading = reading  # set by ExtractionPipeline

    def tuples(self) -> Iterator[dict[str, Any]]:
        """Yield the document's current tuples, as the records that ``-O`` writes."""
        for part in self.reading.current if self.reading else ():
            yield from part.tuples()

    def __repr__(self) -> str:
        return f"DocumentItem({self.url!r})"
