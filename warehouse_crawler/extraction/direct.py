"""Read local files in this process, without a warehouse: for `extract` and `diff`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from warehouse_crawler import tables
from warehouse_crawler.core import clock, unfold
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.keys import extraction_key, hash_of, subject_of
from warehouse_crawler.core.relations import Extracted, Problem, Relation
from warehouse_crawler.extraction.toolkit import TABLES, Toolkit, problem_from
from warehouse_crawler.formats.filetypes import sniff

Shape = Literal["tuples", "figures", "tables"]
Tell = Callable[[Problem], None]


class LocalFile:
    """A file as typed. Its tuples get the ids that `warehouse add` would give them."""

    def __init__(self, argument: str) -> None:
        self.document = Document.from_argument(argument)
        path = self.document.content
        assert isinstance(path, Path)
        kind = sniff(self.document)
        if kind.role not in ("page", "file"):
            raise UnreadableError(f"{argument}: not a page or a data file ({kind.reason}).")
        self.type, self.sha256 = kind.type, hash_of(path)
        self.dated = clock.stamp(datetime.fromtimestamp(path.stat().st_mtime, UTC))

    def _origin(self, extractor: str, release: str, first: int) -> unfold.Origin:
        url = self.document.url
        subject = subject_of(url, self.sha256, self.document.sheet or "")
        key = extraction_key(subject, extractor, release)
        return unfold.Origin(
            key, url, self.sha256, self.dated, f"{extractor}@{release}", None, first
        )

    def records(
        self, toolkit: Toolkit, shape: Shape, tell: Tell, cells: bool = False
    ) -> Iterator[dict[str, Any]]:
        """Yield what the toolkit's wrappers find or, if it has none, what the tables hold."""
        try:
            if shape == "tables" and tables.reads(self.type):
                yield from self._tables(tell, cells)
            else:
                yield from self._unfolded(toolkit, shape, tell)
        except Exception as error:
            tell(problem_from(error))

    def _tables(self, tell: Tell, cells: bool) -> Iterator[dict[str, Any]]:
        origin, whole = self._origin(TABLES, tables.VERSION, 0), Relation("", "flat", ())
        for table in tables.find_tables(self.document, self.type, cells):
            if isinstance(table, Problem):
                tell(table)
            else:
                yield table | {"source": unfold.source_of(origin, whole, table["source"])}

    def _unfolded(self, toolkit: Toolkit, shape: Shape, tell: Tell) -> Iterator[dict[str, Any]]:
        releases = toolkit.extractors(self.type)
        results: Iterator[Extracted | Problem] = (
            toolkit.apply_wrappers(self.document, self.type, releases)
            if toolkit.wrappers
            else toolkit.read_tables(self.document, self.type)
        )
        ordinals = dict.fromkeys(releases, 0)

        def counting(name: str, batches: Any) -> Iterator[Any]:
            for batch in batches:
                ordinals[name] += batch.num_rows
                yield batch

        for found in results:
            if isinstance(found, Problem):
                tell(found)
                continue
            name = found.relation.name if toolkit.wrappers else TABLES
            origin = self._origin(name, releases[name], ordinals[name])
            batches = counting(name, found.batches)
            yield from getattr(unfold, shape)(origin, found.relation, batches)
            for _ in batches:  # a relation without figures still takes its ordinals
                pass
