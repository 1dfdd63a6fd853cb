"""The index of series, and the questions that it answers."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

import sqlalchemy as sa

from warehouse_crawler.analysis.indexing import DerivedIndex, language_version
from warehouse_crawler.analysis.observations import records_at
from warehouse_crawler.analysis.series import blocks, decisions, placing
from warehouse_crawler.analysis.series.decisions import Decision
from warehouse_crawler.analysis.series.members import SERIES_ID, Editions, Membership
from warehouse_crawler.analysis.series.placing import Placer, tables_where
from warehouse_crawler.analysis.series.points import points_of
from warehouse_crawler.core.errors import NotFoundError, UsageError
from warehouse_crawler.core.unfold import Record
from warehouse_crawler.store import removals, schema
from warehouse_crawler.store.catalogue import Row
from warehouse_crawler.store.trace import locate_part

VERSION = "6"
_parts, _extractions, _versions = schema.parts.c, schema.extractions.c, schema.versions.c


class SeriesIndex(DerivedIndex):
    """Groups the tables of every version into datasets, and their dated figures into series."""

    name = "series"
    tables = placing.SCHEMA + blocks.SCHEMA

    def version(self) -> str:
        return f"{VERSION} {language_version()}"

    def covered(self) -> Iterable[Row]:
        return self.warehouse.catalogue.stream(
            sa.select(_parts.id.label("part"), _parts.first, _extractions.key, _versions.url)
            .join_from(schema.parts, schema.extractions, _parts.extraction == _extractions.key)
            .join(schema.versions, _versions.subject == _extractions.subject)
            .where(~_extractions.superseded, _versions.url.not_in(removals.removed_urls()))
            .distinct()
        )

    def add(self, db: sqlite3.Connection, rows: list[Row]) -> Iterator[Row | None]:
        placer = Placer(self.warehouse, db)
        for row in sorted(rows, key=lambda row: (row.url, row.key, row.first)):
            self.forget(db, row.part)  # what an interrupted build left
            try:
                part = locate_part(self.warehouse, f"{row.key}-{row.first}")[1]
            except NotFoundError:  # it has no tuples
                part = None
            if part and part.id == row.part:
                yield from placer.add(part, (urlsplit(row.url).hostname or "").removeprefix("www."))
            yield row

    def forget(self, db: sqlite3.Connection, part: int) -> None:
        for table in ("tables", "blocks"):
            db.execute(f"DELETE FROM {table} WHERE part = ?", (part,))

    def series_of(self, id: str) -> str | None:
        """Return the id of a figure's series, or None if it has no period."""

        def job(db: sqlite3.Connection) -> str | None:
            membership = Membership(self.warehouse, db)
            return membership.series_of(*membership.figure(id))

        return self.read(job)

    def dataset_of(self, part: int) -> str | None:
        """Return the id of a table's dataset, or None if the table has no periods."""
        found = self.read(lambda db: tables_where(db, "part = ?", part))
        return found[0].dataset if found else None

    def datasets(self) -> dict[int, str]:
        """Return the dataset of each part that has one."""
        return self.read(lambda db: dict(db.execute("SELECT part, dataset FROM tables")))

    def tables_of(self, dataset: str) -> list[str]:
        """Return the ids of a dataset's tables, the earliest edition first."""
        found = self.read(lambda db: tables_where(db, "dataset = ?", dataset))
        return [table.id for table in Editions(self.warehouse, found).sorted(found)]

    def points(self, id: str) -> list[Record]:
        """Return one figure for each period of the series that any id names, in order."""

        def job(db: sqlite3.Connection) -> list[Record]:
            membership, series = Membership(self.warehouse, db), id
            if not SERIES_ID.fullmatch(id):
                part, figure = membership.figure(id)
                if (series := membership.series_of(part, figure) or "") == "":
                    (alone,) = records_at(locate_part(self.warehouse, figure)[1], [figure])
                    return [alone | {"joined": None, "history": [], "gap": False, "break": None}]
            if not (members := membership.members(series)):
                raise NotFoundError(
                    f"{self.warehouse.folder} holds no series {id}. It may have been joined to "
                    "another: give the id of one of its figures."
                )
            return points_of(self.warehouse, series, members)

        return self.read(job)

    def decide(self, id: str, join: str | None = None) -> None:
        """Record that another series is part of this one; or, with none, split it at a figure."""
        if not join and SERIES_ID.fullmatch(id):
            raise UsageError(
                "to split a series, give the id of the figure where the new one begins."
            )
        first, other = (
            self.points(each)[-1]["id"] if each and SERIES_ID.fullmatch(each) else each
            for each in (id, join)
        )
        decision = Decision(str(first), other)
        self.read(lambda db: Membership(self.warehouse, db).apply(decision))
        decisions.append(self.warehouse, decision)
