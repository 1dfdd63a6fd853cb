"""What a URL held, one document after another, as far as the extractors could read it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import sqlalchemy as sa

from warehouse_crawler.store import schema
from warehouse_crawler.store.parts import Part, parts_of
from warehouse_crawler.store.tuples import applied_to
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

_versions, _problems = schema.versions.c, schema.problems.c
_LOSSES = ("unreadable", "crashed", "unsupported", "template")
_KNOWN = (
    sa.select(schema.versions)
    .where(_versions.url == sa.bindparam("url"), _versions.crawl <= sa.bindparam("until"))
    .order_by(_versions.fetched_at, _versions.serial)
)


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

    def trouble(
        self, warehouse: Warehouse, extractor: str, kinds: Sequence[str] = _LOSSES
    ) -> str | None:
        """Return why an extractor missed some of the document, if it did: that is no removal."""
        query = sa.select(_problems.message).where(
            _problems.subject.in_([version.subject for version in self.versions]),
            _problems.extractor == extractor,
            _problems.kind.in_(kinds),
        )
        row = warehouse.catalogue.first(query.order_by(_problems.message).limit(1))
        return str(row.message) if row else None

    def was_tried(self, warehouse: Warehouse, extractor: str) -> bool:
        return any(extractor in applied_to(warehouse, version) for version in self.versions)

    def was_read(self, warehouse: Warehouse, extractor: str) -> bool:
        """Whether there is anything to compare: a notice in place of a table removes nothing."""
        parts = self.parts(warehouse, extractor)
        return any(
            part.count and (part.relation.measures or part.relation.has_view) for part in parts
        )


def states(warehouse: Warehouse, url: str, until: int) -> list[State]:
    """Return a URL's documents as known after a crawl, oldest first."""
    rows = warehouse.catalogue.rows(_KNOWN, url=url, until=until)
    found = []
    for _, same in groupby(rows, lambda row: row.sha256):
        run = list(same)
        sheets = {row.sheet: Version.from_row(row) for row in reversed(run)}
        versions = (sheets[""],) if "" in sheets else tuple(reversed(sheets.values()))
        found.append(State(versions, min(row.crawl for row in run)))
    return found


def last_read(warehouse: Warehouse, known: list[State], extractor: str) -> State | None:
    return next((each for each in reversed(known) if each.was_read(warehouse, extractor)), None)


def steps(
    warehouse: Warehouse, known: list[State], extractor: str, crawl: int
) -> Iterator[tuple[State, State]]:
    """Yield the old and new documents that a crawl made neighbours; a replay may add an old one."""
    for at, state in enumerate(known):
        if state.crawl != crawl or not state.was_read(warehouse, extractor):
            continue
        before = last_read(warehouse, known[:at], extractor)
        if not before and at and known[at - 1].was_tried(warehouse, extractor):
            before = known[at - 1]  # a page that has gained its first table
        after = last_read(warehouse, known[:at:-1], extractor)
        for old, new in pairwise([before, state, after if after and after.crawl < crawl else None]):
            if old and new:
                yield old, new
