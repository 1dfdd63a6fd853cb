"""Which figures a series has, once people's joins and splits are applied."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from functools import cmp_to_key
from typing import NamedTuple

import sqlalchemy as sa

from warehouse_crawler.analysis.observations import Observations
from warehouse_crawler.analysis.series import blocks, decisions
from warehouse_crawler.analysis.series.blocks import UNDATED, Cell, Join
from warehouse_crawler.analysis.series.captions import Dates
from warehouse_crawler.analysis.series.datasets import hash_of
from warehouse_crawler.analysis.series.decisions import Decision
from warehouse_crawler.analysis.series.placing import Table, tables_where
from warehouse_crawler.core.errors import NotFoundError, UsageError
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.store import schema
from warehouse_crawler.store.parts import parts_of
from warehouse_crawler.store.trace import locate_part
from warehouse_crawler.store.warehouse import Warehouse

SERIES_ID = re.compile(r"([0-9a-f]{20}-\d{1,15})s([0-9a-f]{16})")
BY_PERSON = Join(None, "a person joined them", None)


class Member(NamedTuple):
    """The figures that one table gives to a series."""

    table: Table
    number: int  # of the series that the index put them in
    cells: list[Cell]

    def id(self, cell: Cell) -> str:
        return f"{self.table.id.partition('-')[0]}-{cell.ordinal}.{cell.number}"


def series_id(dataset: str, number: int) -> str:
    return f"{dataset}s{number.to_bytes(8, signed=True).hex()}"


class Editions:
    """Orders tables by what they say of themselves, and not by when they were added."""

    def __init__(self, warehouse: Warehouse, tables: Iterable[Table]) -> None:
        self._warehouse, self._last = warehouse, dict[str, str]()
        self._versions: dict[str, dict[str, int]] = {}
        for caption in (table.caption for table in tables):
            self._last[caption.document] = max(caption.last, self._last.get(caption.document, ""))

    def compare(self, first: Table, second: Table) -> int:
        """Return 1 if the first is the later edition, -1 if the second is, and 0 if unknown."""
        a, b = first.caption, second.caption
        if a.url == b.url and a.document != b.document:
            fetched = self._fetched(a.url)
            return 1 if fetched[a.document] > fetched[b.document] else -1
        own, other = (Dates(c.released, self._last[c.document], c.named, c.stage) for c in (a, b))
        return other.order(own)[0] or (a.last > b.last) - (a.last < b.last)

    def sorted(self, tables: Iterable[Table]) -> list[Table]:
        """Return the tables, the earliest first."""
        by_name = sorted(tables, key=lambda table: (table.caption.url, table.id))
        return sorted(by_name, key=cmp_to_key(self.compare))

    def _fetched(self, url: str) -> dict[str, int]:
        if url not in self._versions:
            versions = schema.versions.c
            query = sa.select(versions.sha256).where(versions.url == url)
            query = query.order_by(versions.fetched_at, versions.serial)
            rows = self._warehouse.catalogue.rows(query)
            self._versions[url] = {row.sha256: at for at, row in enumerate(rows)}
        return self._versions[url]


class Membership:
    """One state of the index, with the decisions on top of it."""

    def __init__(self, warehouse: Warehouse, db: sqlite3.Connection) -> None:
        self._warehouse, self._db = warehouse, db
        self.moved: dict[tuple[int, int], str] = {}  # the series of a part's run, by its number
        self._joined: set[tuple[int, int]] = set()
        for decision in decisions.read(warehouse):
            with suppress(NotFoundError, UsageError):  # its file was removed, or is read otherwise
                self.apply(decision)

    def figure(self, id: str) -> tuple[int, str]:
        """Return the part and the id of the figure that an id stands for in today's reading."""
        version, part, ordinal = locate_part(self._warehouse, id)
        one = part.slice(ordinal)
        if (at := Observations(one).find(id)) is None:
            raise NotFoundError(f"{id} is no figure. Copy an id from the view `figures`.")
        record = Observations(one).records([at])[0]
        today = parts_of(self._warehouse, version)
        if all(each.id != part.id for each in today):
            place = part.relation.member, part.relation.sheet
            for each in today:
                if (each.relation.member, each.relation.sheet) == place:
                    for figure in each.figures(labelled=False):
                        if _place(figure) == _place(record):
                            return each.id, figure["id"]
        return part.id, record["id"]

    def series_of(self, part: int, figure: str) -> str | None:
        ordinal, measure = map(int, figure.rpartition("-")[2].split("."))
        if not (tables := tables_where(self._db, "part = ?", part)):
            return None
        first, numbers = blocks.around(self._db, part, ordinal)
        number = int(numbers[ordinal - first, measure - 1])
        if number == UNDATED:
            return None
        return self.moved.get((part, number)) or series_id(tables[0].dataset, number)

    def members(self, series: str) -> list[Member]:
        """Return what each table gives to a series, the earliest edition first."""
        dataset, _, digits = series.partition("s")
        own = int.from_bytes(bytes.fromhex(digits), signed=True)
        held = [(table, own) for table in tables_where(self._db, "dataset = ?", dataset)]
        held = [(table, number) for table, number in held if (table.part, number) not in self.moved]
        for (part, number), target in self.moved.items():
            if target == series:
                held += [(table, number) for table in tables_where(self._db, "part = ?", part)]
        found = []
        for table, number in held:
            cells = list(blocks.cells_of(self._db, table.part, number))
            if (table.part, number) in self._joined:
                cells = [cell._replace(join=BY_PERSON) for cell in cells]
            found += [Member(table, number, cells)] * bool(cells)
        tables = [member.table for member in found]
        order = {
            t.part: at for at, t in enumerate(Editions(self._warehouse, tables).sorted(tables))
        }
        return sorted(found, key=lambda member: order[member.table.part])

    def apply(self, decision: Decision) -> None:
        part, series, members = self._around(decision.figure)
        if decision.join:
            _, other, moving = self._around(decision.join)
            mine, theirs = (each[0].cells[0].when.frequency for each in (members, moving))
            if other == series:
                raise UsageError(
                    f"{decision.figure} and {decision.join} are in one series already."
                )
            if mine != theirs:
                raise UsageError(
                    f"{decision.figure} is by {mine} and {decision.join} is by {theirs}. "
                    "Only series of one frequency can be joined."
                )
            self._joined.update((each.table.part, each.number) for each in moving)
        else:
            at = [member.table.part for member in members].index(part)
            if not at:
                raise UsageError(
                    f"{decision.figure} is in the first table of its series. Name a figure of the "
                    "first table that does not belong with it."
                )
            moving, series = members[at:], series_id(members[at].table.id, hash_of(series))
        self.moved.update({(each.table.part, each.number): series for each in moving})

    def _around(self, id: str) -> tuple[int, str, list[Member]]:
        part, figure = self.figure(id)
        if not (series := self.series_of(part, figure)):
            raise UsageError(f"{id} is in no series. Give it a period with `warehouse correct`.")
        return part, series, self.members(series)


def _place(figure: Record) -> list[object]:
    return [figure["source"][key] for key in ("cell", "xpath", "pointer", "page", "box")]
