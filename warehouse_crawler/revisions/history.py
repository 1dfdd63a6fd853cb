"""What a URL held, one document after another, as far as the extractors could read it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import sqlalchemy as sa

from warehouse_crawler.store import schema
from warehouse_crawler.store.parts import Part, parts_of
from warehouse_crawler.store.tuples import applied_to
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

_versions, _problems = schema.versions.c, schema.problems.c


@dataclass(frozen=True)
class State:
    """One document at a URL: whole, or the sheets of it that were added."""

    versions: tuple[Version, ...]
    crawl: int  # the one that first saw it

    @property
    def fetched_at(self) -> str:
        return self.versions[0].fetched_at

    @property
    def whole(self) -> bool:
        return not self.versions[0].sheet

    def parts(self, warehouse: Warehouse, extractor: str) -> list[Part]:
        found = (part for version in self.versions for part in parts_of(warehouse, version))
        return [part for part in found if part.origin.extractor_name == extractor]

    def trouble(self, warehouse: Warehouse, extractor: str) -> bool:
        """Whether an extractor missed some of the document: that is no removal."""
        query = sa.select(_problems.kind).where(
            _problems.subject.in_([version.subject for version in self.versions]),
            _problems.extractor == extractor,
            _problems.kind.in_(["unreadable", "crashed", "unsupported", "template"]),
        )
        return warehouse.catalogue.first(query.limit(1)) is not None

    def was_read(self, warehouse: Warehouse, extractor: str) -> bool:
        if not any(extractor in applied_to(warehouse, version) for version in self.versions):
            return False
        return not self.trouble(warehouse, extractor) or bool(self.parts(warehouse, extractor))


def states(warehouse: Warehouse, url: str, until: int) -> list[State]:
    """Return a URL's documents as known after a crawl, oldest first."""
    query = sa.select(schema.versions).where(_versions.url == url, _versions.crawl <= until)
    rows = warehouse.catalogue.rows(query.order_by(_versions.fetched_at, _versions.serial))
    found = []
    for _, same in groupby(rows, lambda row: row.sha256):
        run = list(same)
        sheets = {row.sheet: Version.from_row(row) for row in reversed(run)}
        versions = (sheets[""],) if "" in sheets else tuple(reversed(sheets.values()))
        found.append(State(versions, min(row.crawl for row in run)))
    return found


def steps(
    warehouse: Warehouse, known: list[State], extractor: str, crawl: int
) -> Iterator[tuple[State, State]]:
    """Yield the old and new documents that a crawl made neighbours; a replay may add an old one."""
    for at, state in enumerate(known):
        if state.crawl != crawl or not state.was_read(warehouse, extractor):
            continue
        before, after = (
            next((each for each in side if each.was_read(warehouse, extractor)), None)
            for side in (reversed(known[:at]), known[at + 1 :])
        )
        for old, new in pairwise([before, state, after if after and after.crawl < crawl else None]):
            if old and new:
                yield old, new
