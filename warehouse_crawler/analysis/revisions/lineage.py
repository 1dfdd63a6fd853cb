"""Follow one figure, or one table, through its versions and editions."""

from __future__ import annotations

import sqlite3
from functools import cmp_to_key

from warehouse_crawler.analysis.observations import records_at
from warehouse_crawler.analysis.revisions import index
from warehouse_crawler.analysis.revisions.linking import EditionIndex, Entry, entry_of
from warehouse_crawler.analysis.revisions.records import Record
from warehouse_crawler.analysis.series import SeriesIndex
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.store import versions
from warehouse_crawler.store.parts import find_part
from warehouse_crawler.store.trace import locate
from warehouse_crawler.store.warehouse import Warehouse


def revisions_of(warehouse: Warehouse, figure_id: str) -> list[Record]:
    """Return a figure as each version and edition gives it, oldest first, itself included."""
    _, one = locate(warehouse, figure_id)
    own = next((each for each in one.figures() if each["id"] == figure_id), None)
    if own is None or not (whole := find_part(warehouse, one.origin.key, one.origin.first)):
        raise WarehouseError(f"{figure_id} is not a figure's id. Copy one from `figures`.")
    row, measure = one.origin.first - whole[1].origin.first, int(figure_id.rpartition(".")[2]) - 1
    start = row * len(one.relation.measures) + measure
    entries = EditionIndex(warehouse).read(lambda db: _paired(db, one.id, start))
    if len(entries) < 2:
        return [own]
    found = []
    for entry, position in entries:
        version, stored = entry.stored(warehouse)
        row, measure = divmod(position, len(stored.relation.measures))
        [figure] = records_at(stored, [f"{entry.key}-{entry.first + row}.{measure + 1}"])
        # A URL may have gone back to an earlier document.
        for each in versions.history(warehouse, entry.url):
            if each.subject == version.subject:
                dated = figure | {"source": figure["source"] | each.source()}
                found.append((each.fetched_at, each.serial, entry, dated))
    found.sort(key=lambda each: each[:2])
    by_edition = cmp_to_key(_earlier)
    found.sort(key=lambda each: by_edition(each[2]))
    return [each[3] for each in found]


def _paired(db: sqlite3.Connection, start: int, position: int) -> list[tuple[Entry, int]]:
    """Return each table that a chain of pairs leads to, with the figure's position in it."""
    positions, waiting = {start: position}, [start]
    for part in waiting:
        for other, there in index.partners(db, part, positions[part]):
            if other not in positions:
                positions[other] = there
                waiting.append(other)
    return [(entry, at) for part, at in positions.items() if (entry := entry_of(db, part))]


def _earlier(one: Entry, other: Entry) -> int:
    return 0 if one.url == other.url else other.dating.order(one.dating)[0]


def later_editions(warehouse: Warehouse) -> dict[int, int]:
    """Map the id of each part that has a later edition at another URL to that edition's part.

    The later edition may lack some of the figures: :func:`revisions_of` tells for each. While
    an index is being built elsewhere, only the links that are made so far are given.
    """
    query = "SELECT kind, old, new FROM links WHERE kind != 'version' ORDER BY crawl"
    editions = EditionIndex(warehouse)
    busy = editions.is_busy() or SeriesIndex(warehouse).is_busy()
    read = editions.glance if busy else editions.read
    links = read(lambda db: db.execute(query).fetchall()) or []
    later = {old: new for kind, old, new in links if kind == "edition"}
    copies = [(old, new) for kind, old, new in links if kind == "copy"]
    for one, other in [*copies, *reversed(copies)]:
        if (edition := later.get(one) or later.get(other)) is not None:
            later.setdefault(one, edition)
            later.setdefault(other, edition)
    return later
