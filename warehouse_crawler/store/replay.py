"""Offer a warehouse as a mirror: its site as it stood after any earlier crawl."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import sqlalchemy as sa

from warehouse_crawler import archive
from warehouse_crawler.core import clock
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.store import schema
from warehouse_crawler.store.warehouse import Warehouse, is_warehouse

_fetches, _documents, _versions = schema.fetches.c, schema.documents.c, schema.versions.c


def open_any_mirror(path: Path, url: str | None, as_of: str | None) -> archive.Mirror:
    """Open a warehouse, or else any mirror. *as_of* is a date, or the number of a crawl."""
    if not is_warehouse(path):
        if as_of:
            raise UsageError(f"{path} is not a warehouse, so leave out mirror_as_of.")
        return archive.open_mirror(path, url)
    with Warehouse(path) as warehouse:
        until = _until(as_of)
        index, bodies = _locations(warehouse, until)
        if not index:
            raise UsageError(f"{path} holds no crawl{f' as of {as_of}' if as_of else ''}.")
        return archive.IndexedMirror(warehouse.archive, url or _start(warehouse), index, bodies)


def _until(as_of: str | None) -> Any:
    if not as_of:
        return sa.true()
    if as_of.isdecimal() and len(as_of) < len("20240630"):
        return _fetches.crawl <= int(as_of)
    return _fetches.fetched_at <= clock.read_moment(as_of)


def _locations(warehouse: Warehouse, until: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    query = (
        sa.select(_fetches.url, _fetches.outcome, _fetches.warc, _fetches.offset, _fetches.length)
        .add_columns(_documents.warc, _documents.offset, _documents.length)
        .outerjoin(schema.versions, _versions.id == _fetches.version)
        .outerjoin(schema.documents, _documents.sha256 == _versions.sha256)
        .where(_fetches.warc.is_not(None), _fetches.outcome.not_in(["retried", "probe"]), until)
        .order_by(_fetches.fetched_at, _fetches.id)
    )
    index: dict[str, archive.Location] = {}
    bodies: dict[str, archive.Location] = {}
    for url, outcome, *places in warehouse.catalogue.stream(query):
        if outcome in ("failed", "postponed") and url in index:
            continue  # a bad day does not undo a good copy
        index[url] = archive.Location(*places[:3])
        if places[3]:
            bodies[url] = archive.Location(*places[3:])
    return index, bodies


def _start(warehouse: Warehouse) -> str:
    urls = sorted({row.url for row in warehouse.catalogue.rows(sa.select(schema.sites.c.url))})
    if len(urls) != 1:
        choices = ", ".join(urls) or "it holds only added files"
        raise UsageError(f"{warehouse.folder}: say which site to replay, with url ({choices}).")
    return urls[0]
