"""List the tables that a warehouse holds."""

from __future__ import annotations

from warehouse_crawler.api.base import Methods
from warehouse_crawler.api.records import Area, Record, Source
from warehouse_crawler.api.results import Results
from warehouse_crawler.core.errors import UsageError


class CatalogueEntry(Record):
    """A stored table and what it is about. *listing* is what its site says of its file."""

    id: str
    title: str | None
    relation: str
    site: str | None
    type: str
    tuples: int
    figures: int
    measures: list[str]
    measure_count: int
    units: list[str]
    dimensions: list[Record]
    areas: list[Area]
    area_count: int
    periods: Record | None
    doubted: int
    doubts: list[Record]
    dataset: str | None
    editions: list[Record]
    edition_count: int
    latest: bool
    listing: Record
    source: Source


class Catalogue(Results[CatalogueEntry]):
    """Entries of the catalogue. *total* counts those of all pages."""

    total: int


class Cataloguing(Methods):
    """The method that says what there is."""

    def tables(
        self,
        words: str = "",
        *,
        site: str | None = None,
        area: str | None = None,
        period: str | int | None = None,
        type: str | None = None,
        doubtful: bool | None = None,
        file: str | None = None,
        n: int | None = None,
        page: int = 1,
    ) -> Catalogue:
        """List the tables that have all the *words* and pass the filters: all, or *n* to a page.

        *site* includes its subdomains, *area* (a name or an id) the areas inside it, and *period*
        all that overlap it. *type* is the file's, such as ``csv``. *doubtful* keeps the tables
        that have a doubt or, if false, those that have none. *file* is one file's address.
        """
        from warehouse_crawler.analysis import catalogue

        if page < 1 or (n is not None and n < 1) or (n is None and page > 1):
            raise UsageError("Pages count from 1, and n says how many tables each has: 1 or more.")
        filters = catalogue.Filters(site, area, str(period or ""), type, doubtful, file)
        found = catalogue.find_tables(self._store, words, filters, (page - 1) * (n or 0), n)
        entries = Catalogue(CatalogueEntry, found.tables)
        entries.total = found.total
        return entries
