"""Keep a site's frontier in the catalogue, and find what its earlier runs visited."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from warehouse_crawler.core.keys import key_of
from warehouse_crawler.frontier import ArmRow, Changes, LinkRow, Saved, Trap
from warehouse_crawler.frontier.urls import split
from warehouse_crawler.store import schema
from warehouse_crawler.store.catalogue import Row, insert, upsert
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

_crawls, _fetches, _versions = schema.crawls.c, schema.fetches.c, schema.versions.c


def site_id(url: str, mirror: str | None) -> str:
    return key_of(url, mirror)[:12]


def lock_name(url: str, mirror: str | None) -> str:
    """One crawl of a host at a time, whatever its start URL, so that the delay holds."""
    return mirror or split(url).host.lower().removeprefix("www.")


class Site:
    """A start URL, live or in one mirror. A replay never touches the live site's frontier."""

    def __init__(self, warehouse: Warehouse, url: str, mirror: str | None) -> None:
        self.id, self.url, self.mirror = site_id(url, mirror), url, mirror
        self._catalogue = warehouse.catalogue
        self._this = schema.sites.c.id == self.id

    @property
    def lock_name(self) -> str:
        return lock_name(self.url, self.mirror)

    def register(self) -> str | None:
        """Enter the site if it is new. Return where its start URL was last redirected."""
        with self._catalogue.writing() as connection:
            row = {"id": self.id, "url": self.url, "mirror": self.mirror}
            insert(connection, schema.sites, [row])
            return connection.scalar(sa.select(schema.sites.c.moved_to).where(self._this))

    def last_crawl(self) -> Row | None:
        """Return the latest run that committed anything, and so left the frontier as it is."""
        query = sa.select(schema.crawls).where(_crawls.site == self.id, _crawls.tally.is_not(None))
        return self._catalogue.first(query.order_by(_crawls.id.desc()).limit(1))

    def _records(self, table: sa.Table) -> Iterator[list[Any]]:
        query = sa.select(table.c.record).where(table.c.site == self.id).order_by(table.c.id)
        return (json.loads(row.record) for row in self._catalogue.stream(query))

    def arms(self) -> list[ArmRow]:
        return [ArmRow(*record) for record in self._records(schema.arms)]

    def saved(self) -> Saved | None:
        if not (arms := self.arms()):
            return None
        state = self._catalogue.rows(sa.select(schema.sites.c.state).where(self._this))[0].state
        return Saved((LinkRow(*record) for record in self._records(schema.links)), arms, state)

    def save(
        self, connection: sa.Connection, changes: Changes, traps: list[Trap], moved_to: str | None
    ) -> None:
        for table, rows in ((schema.links, changes.links), (schema.arms, changes.arms)):
            records = [{"site": self.id, "id": row.id, "record": json.dumps(row)} for row in rows]
            upsert(connection, table, records)
        values: dict[str, Any] = {"moved_to": moved_to, "traps": traps}
        if changes.state is not None:
            values["state"] = changes.state
        connection.execute(schema.sites.update().where(self._this).values(values))

    def visited_earlier(
        self, crawl: int, round: int, is_pending: Callable[[Version, Mapping[str, str]], object]
    ) -> Sequence[Version]:
        """Return what earlier runs of this round visited, and what any run left unread.

        Most pages gave no tuple and no problem. They are left out, unless *is_pending* says
        otherwise of the extractors that were applied to them.
        """
        earlier = sa.select(_crawls.id).where(_crawls.site == self.id, _crawls.id < crawl)
        same_round = earlier.where(_crawls.round == round)
        visited = sa.select(_fetches.version).where(_fetches.crawl.in_(same_round))
        readings, toolkits = schema.readings.c, schema.toolkits.c
        gave = sa.or_(
            *(
                sa.exists().where(table.c.subject == _versions.subject)
                for table in (schema.extractions, schema.problems)
            )
        )
        query = (
            sa.select(schema.versions, toolkits.extractors, gave.label("gave"))
            .outerjoin(schema.readings, readings.subject == _versions.subject)
            .outerjoin(schema.toolkits, toolkits.id == readings.toolkit)
            .where(
                _versions.id.in_(visited)
                | (_versions.crawl.in_(earlier) & readings.subject.is_(None))
            )
        )
        latest: dict[str, Version] = {}
        for row in self._catalogue.stream(query.order_by(_versions.fetched_at, _versions.serial)):
            version = Version.from_row(row)
            if row.gave or is_pending(version, row.extractors or {}):
                latest[row.url] = version
            else:
                latest.pop(row.url, None)
        return list(latest.values())
