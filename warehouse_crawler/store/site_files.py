"""What a site's crawls have brought, over all their runs."""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa

from warehouse_crawler.store import listings, schema
from warehouse_crawler.store.part_rows import select_current
from warehouse_crawler.store.warehouse import Warehouse

_fetches, _crawls = schema.fetches.c, schema.crawls.c


def _urls(site: str) -> sa.Select[Any]:
    crawls = sa.select(_crawls.id).where(_crawls.site == site)
    return sa.select(_fetches.url).where(
        _fetches.crawl.in_(crawls), _fetches.outcome.in_(["file", "page"])
    )


def _files(site: str) -> sa.Select[Any]:
    return listings.files(None, schema.versions.c.url.in_(_urls(site)))


def _tuples(warehouse: Warehouse, urls: sa.Select[Any] | list[str]) -> dict[str, int]:
    parts = select_current().order_by(None).subquery().c
    query = sa.select(parts.url, sa.func.sum(parts.tuples)).where(parts.url.in_(urls))
    return {url: int(n) for url, n in warehouse.catalogue.rows(query.group_by(parts.url))}


def count_files(warehouse: Warehouse, site: str) -> int:
    query = sa.select(sa.func.count()).select_from(_files(site).order_by(None).subquery())
    return int(warehouse.catalogue.rows(query)[0][0])


def count_tuples(warehouse: Warehouse, site: str) -> int:
    """Count the current tuples of the site's files and pages."""
    return sum(_tuples(warehouse, _urls(site)).values())


def some_files(warehouse: Warehouse, site: str, skip: int, most: int) -> list[dict[str, Any]]:
    """List the site's data files by URL, each with its number of tuples."""
    rows = warehouse.catalogue.rows(_files(site).offset(skip).limit(most))
    tuples = _tuples(warehouse, [row.url for row in rows])
    return [listings.file_record(row) | {"tuples": tuples.get(row.url, 0)} for row in rows]
