"""Bring the stored links up to date.

A part's links depend only on the part, on its candidates in the index and on the user's choices.
So they are the same in any order of arrival, and are redone only when one of those changes.
"""

from __future__ import annotations

import logging
import time
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from warehouse_crawler.analysis.dictionaries.choices import stored_choices
from warehouse_crawler.analysis.dictionaries.holders import Holder, current_holders, tables_of
from warehouse_crawler.analysis.dictionaries.index import Index, Profile, profile_of
from warehouse_crawler.analysis.dictionaries.inference import Match
from warehouse_crawler.analysis.dictionaries.matching import Choice, Study, matches
from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.keys import key_of
from warehouse_crawler.store import schema
from warehouse_crawler.store.catalogue import upsert
from warehouse_crawler.store.links import Link, LinkWriter
from warehouse_crawler.store.locks import try_lock
from warehouse_crawler.store.warehouse import Warehouse

CACHED_CELLS = 4_000_000
MAX_SHOWN = 64  # columns whose labels go into figures: each costs the SQL view a join
BATCH = 2000  # holders in one transaction
_DECLARES = "declares "
_index = schema.dictionary_index
logger = logging.getLogger(__name__)


@contextmanager
def alone(warehouse: Warehouse) -> Iterator[None]:
    """Wait for any other process that is linking."""
    while not (lock := try_lock(warehouse, "dictionaries")):
        time.sleep(0.1)
    try:
        yield
    finally:
        lock.release()


class Shelf:
    """Reads holders, and keeps the latest: one dictionary serves many tables."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        self._kept: OrderedDict[str, tuple[list[Study], int]] = OrderedDict()
        self._cells = 0
        self.failed: set[str] = set()

    def studies(self, holder: Holder) -> list[Study]:
        if holder.id in self._kept:
            self._kept.move_to_end(holder.id)
            return self._kept[holder.id][0]
        try:
            tables = tables_of(self._warehouse, holder)
        except WarehouseError as error:  # one damaged file must not keep the others unlinked
            logger.warning("%s was not searched for codes: %s", holder.version.url, error)
            self.failed.add(holder.id)
            tables = []
        columns = [each for table in tables for each in (*table.cells, *table.distinct.values())]
        studies, cells = list(map(Study, tables)), 100 + sum(map(len, columns))
        self._kept[holder.id] = studies, cells
        self._cells += cells
        while self._cells > CACHED_CELLS and len(self._kept) > 1:
            self._cells -= self._kept.popitem(last=False)[1][1]
        return studies


@dataclass
class _Entry:
    holder: Holder
    method: str
    profile: Profile
    declares: bool
    matched: str = ""

    def row(self) -> dict[str, Any]:
        return {
            "holder": self.holder.id,
            "method": _DECLARES * self.declares + self.method,
            "wants": self.profile.wants,
            "offers": self.profile.offers,
            "matched": self.matched,
        }


def relink(warehouse: Warehouse, method: str) -> bool:
    """Redo the links that may have changed; tell whether all could be read."""
    shelf = Shelf(warehouse)
    entries = _entries(warehouse, shelf, method)
    index, choices = Index([each.profile for each in entries]), defaultdict(list)
    for choice in stored_choices(warehouse):
        choices[choice.file.url].append(choice)
    at_url = defaultdict(set)
    for position, entry in enumerate(entries):
        at_url[entry.holder.version.url].add(position)
    reread = {each.holder.id: at for at, each in enumerate(entries) if not each.holder.row}
    writer, changed = LinkWriter(), list[_Entry]()
    for position, entry in enumerate(entries):
        own = choices.get(entry.holder.version.url, [])
        found = index.offering(position) if entry.holder.row else set()
        found.update(*(index.offering(at) for at in found if entries[at].declares))
        found.update(*(at_url[each.dictionary.url] for each in own if each.dictionary))
        if found and entry.holder.version.subject in reread:
            found.add(reread[entry.holder.version.subject])
        others = [entries[at] for at in found - {position}]
        matched = key_of(entry.method, sorted((e.holder.id, e.method) for e in others), own)
        if matched != entry.matched and entry.holder.id not in shelf.failed:
            if entry.holder.row:
                links = _links(shelf, entry.holder, [each.holder for each in others], own, writer)
                writer.replace(entry.holder.row.part, links)
            whole = not any(each.holder.id in shelf.failed for each in (entry, *others))
            entry.matched = matched if whole else ""
            changed.append(entry)
        if len(changed) >= BATCH or position == len(entries) - 1:
            with warehouse.catalogue.writing() as connection:
                writer.write(connection)
                upsert(connection, _index, [each.row() for each in changed])
            writer, changed = LinkWriter(), []
    return not shelf.failed


def _entries(warehouse: Warehouse, shelf: Shelf, method: str) -> list[_Entry]:
    """Profile the holders that are new, and forget those that are no longer current."""
    known = {row.holder: row for row in warehouse.catalogue.rows(sa.select(_index))}
    entries = []
    for holder in sorted(current_holders(warehouse), key=lambda each: each.order):
        own, row = key_of(method, holder.pages), known.pop(holder.id, None)
        if row and row.method.removeprefix(_DECLARES) == own:
            profile = Profile(row.wants, row.offers)
            entries.append(_Entry(holder, own, profile, row.method != own, row.matched))
        else:
            studies = shelf.studies(holder)
            declares = any(study.declarations for study in studies)
            entries.append(_Entry(holder, own, profile_of(studies), declares))
    if known:
        with warehouse.catalogue.writing() as connection:
            gone = _index.delete().where(_index.c.holder == sa.bindparam("id"))
            connection.execute(gone, [{"id": holder} for holder in known])
    return entries


def _links(
    shelf: Shelf,
    holder: Holder,
    others: Sequence[Holder],
    choices: Sequence[Choice],
    writer: LinkWriter,
) -> list[Link]:
    if not others:
        return []
    studies = [
        each for other in sorted(others, key=lambda h: h.order) for each in shelf.studies(other)
    ]
    found = (each for study in shelf.studies(holder) for each in matches(study, studies, choices))
    links = [_link(match, writer.keep_codes(match.codes)) for match in found]
    return [*links[:MAX_SHOWN], *(replace(each, echoed=True) for each in links[MAX_SHOWN:])]


def _link(match: Match, codes: str) -> Link:
    column, listed = match.column, match.listed
    return Link(
        column.name,
        column.field,
        listed.table.source,
        listed.name,
        match.kind,
        match.confidence,
        match.evidence,
        codes,
        column.separator,
        column.component,
        match.echoed,
    )
