"""Read from the warehouse whatever may hold codes: parts, and sheets that gave no part."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from warehouse_crawler.analysis.dictionaries.lists import may_hold_lists
from warehouse_crawler.analysis.dictionaries.locations import Location
from warehouse_crawler.analysis.dictionaries.table import SAMPLE, Table, may_hold_codes, sample_of
from warehouse_crawler.core import unfold
from warehouse_crawler.store import listings, schema, versions
from warehouse_crawler.store.catalogue import Row
from warehouse_crawler.store.parts import Part, part_from, parts_of, select_current
from warehouse_crawler.store.texts import texts_of
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

MAX_CELLS = 3_000_000  # of a dictionary
MAX_CODES = 200_000  # of a column: with more, it holds identifiers or amounts
MAX_REREAD = 2 << 20  # bytes of a file whose sheets are searched for lists that gave no table
_SMALL = 2000  # cells: a part with fewer is read whole, without asking what it is
_DELIMITED = ("csv", "tsv", "tab", "psv")
_SHEETS = (*_DELIMITED, "xls", "xlsx", "xlsm", "xlsb", "ods")
_fetches = schema.fetches.c


@dataclass(frozen=True, slots=True)
class TableSource:
    """Where tables come from: a current part or, without a *row*, a file's unread sheets."""

    id: str
    version: Version
    pages: tuple[str, ...]
    row: Row | None = None

    @property
    def order(self) -> tuple[str, int]:
        """Where it is stored: reading in this order opens each row group once."""
        return (self.row.segment, self.row.position) if self.row else ("", 0)

    def location(self, member: str | None, sheet: str | None) -> Location:
        return Location(self.version.url, self.version.name, member, sheet, self.pages)


def current_sources(warehouse: Warehouse) -> list[TableSource]:
    catalogue, pages = warehouse.catalogue, _linking_pages(warehouse)
    found, reread = [], {}
    for row in catalogue.rows(select_current()):
        version = Version.from_row(row)
        found.append(TableSource(str(row.part), version, pages.get(row.url, ()), row))
        if row.type in _DELIMITED and '"kind": "cross"' in row.relation:
            reread[version.subject] = version
    troubled = listings.problems().subquery().c
    emptied = sa.select(troubled.url).where(troubled.kind == "empty", troubled.type.in_(_SHEETS))
    shown = versions.current(None, schema.versions.c.url.in_(emptied))
    reread |= {row.subject: Version.from_row(row) for row in catalogue.rows(sa.select(shown))}
    return found + [
        TableSource(subject, version, pages.get(version.url, ()))
        for subject, version in sorted(reread.items())
        if version.bytes <= MAX_REREAD
    ]


def _linking_pages(warehouse: Warehouse) -> dict[str, tuple[str, ...]]:
    """Map a URL to the pages that led to it. A sitemap links everything, and does not count."""
    sitemaps = sa.select(_fetches.url).where(_fetches.outcome == "sitemap")
    query = (
        sa.select(schema.versions.c.url, _fetches.linked_from)
        .join_from(schema.fetches, schema.versions, schema.versions.c.id == _fetches.version)
        .where(_fetches.linked_from.is_not(None), _fetches.linked_from.not_in(sitemaps))
        .distinct()
    )
    found = defaultdict(list)
    for url, page in warehouse.catalogue.stream(query):
        found[url].append(page)
    return {url: tuple(sorted(pages)[:4]) for url, pages in found.items()}


def tables_of(warehouse: Warehouse, source: TableSource) -> list[Table]:
    if source.row is None:
        return list(_unread_tables(warehouse, source))
    return [_table(part_from(warehouse, source.version, source.row), source)]


def _table(part: Part, source: TableSource) -> Table:
    relation, width = part.relation, len(part.relation.fields)
    location = source.location(relation.member, relation.sheet)
    cited = unfold.source_of(part.origin, relation, relation.place)
    batches, size = texts_of(part), part.count * width
    if size <= _SMALL or (size <= MAX_CELLS and may_hold_lists(relation)):
        flat = [text or None for texts in batches for text in texts.to_pylist()]
        return Table(location, relation, [flat[at::width] for at in range(width)], source=cited)
    first = next(batches)
    flat = first[: SAMPLE * width].to_pylist()
    cells = [flat[at::width] for at in range(width)]
    wanted = [
        at
        for at, header in enumerate(relation.fields)
        if (at < 2 if relation.kind == "cross" else may_hold_codes(header, sample_of(cells[at])))
    ]
    distinct = _distinct(chain([first], batches), wanted, width)
    return Table(location, relation, cells, False, distinct, cited)


def _distinct(batches: Iterator[pa.Array], fields: list[int], width: int) -> dict[int, list[str]]:
    found: dict[int, dict[str, None]] = {at: {} for at in fields}
    open_fields = set(fields)
    for flat in batches:
        for at in list(open_fields):
            texts = pc.unique(flat.take(np.arange(at, len(flat), width)))
            found[at].update(dict.fromkeys(filter(None, texts.to_pylist())))
            if len(found[at]) > MAX_CODES:
                found[at] = {}
                open_fields.remove(at)
        if not open_fields:
            break
    return {at: list(texts) for at, texts in found.items()}


def _unread_tables(warehouse: Warehouse, source: TableSource) -> Iterator[Table]:
    """A code list has no figures, so the search for tables may have passed it over."""
    from warehouse_crawler import tables
    from warehouse_crawler.analysis.dictionaries.sheets import tables_in

    version = source.version
    relations = [part.relation for part in parts_of(warehouse, version)]
    read = {each.sheet for each in relations if version.type not in _DELIMITED}
    with versions.opened(warehouse, version) as document:
        for grid in tables.read_grids(document, version.type):
            if grid.sheet in read:
                continue
            for relation, cells in tables_in(grid):
                cited = version.source() | {"member": None, "sheet": grid.sheet, **relation.place}
                yield Table(
                    source.location(None, grid.sheet), relation, cells, source=cited, reread=True
                )
