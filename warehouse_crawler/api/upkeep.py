"""Say what state a warehouse is in."""

from __future__ import annotations

from collections import Counter

from warehouse_crawler.api.base import Methods, PathLike, Tell, ignore
from warehouse_crawler.api.records import Record
from warehouse_crawler.api.repairing import Repair, repair


class Status(Record):
    """What a warehouse holds, how its crawls went, and what could not be fetched or read."""

    pages: int
    files: int
    file_types: Record
    vanished: int
    relations: int
    tuples: int
    outdated: int
    sites: list[Record]
    schedule: list[Record]
    failed: list[Record]
    problems: list[Record]


class Verification(Record):
    """How much ``verify`` checked, and a sentence for each fault. A sound warehouse has none."""

    documents: int
    tuples: int
    faults: list[str]


class Upkeep(Methods):
    """The methods that look after a warehouse."""

    def status(self) -> Status:
        """Return the counts, the crawls of each site, the schedule and the errors."""
        from warehouse_crawler import tables
        from warehouse_crawler.store import listings, schedules

        store = self._store
        return Status(
            self.totals(),
            outdated=listings.outdated(store, tables.NAME, tables.VERSION),
            sites=listings.sites(store),
            schedule=schedules.listing(store),
            failed=listings.failed_urls(store),
            problems=[row._asdict() for row in store.catalogue.rows(listings.problems())],
        )

    def totals(self) -> Record:
        """Return only the counts of ``status``, which is quicker."""
        from warehouse_crawler.store import listings

        return Record(listings.totals(self._store))

    def repair(
        self,
        *,
        wrappers: PathLike | None = None,
        extractors: str | None = None,
        tell: Tell = ignore,
    ) -> Repair:
        """Do as :func:`repair`, which also takes a warehouse that is too damaged to open."""
        self._store.close()  # the catalogue may be replaced; the next call connects again
        return repair(self._store.folder, wrappers=wrappers, extractors=extractors, tell=tell)

    def verify(self, *, tell: Tell = ignore) -> Verification:
        """Check every hash, and that each tuple's source is in the archive."""
        from warehouse_crawler.store.verify import verify

        checked, faults = Counter[str](), []
        for fault in verify(self._store, checked):
            tell(fault)
            faults.append(fault)
        return Verification(documents=checked["documents"], tuples=checked["tuples"], faults=faults)
