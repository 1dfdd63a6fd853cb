"""Which URLs a person took out of the views.

A removal, and its undoing, is a row among the fetches. So it is in the archive's journal, a repair
brings it back, and the log of a URL shows when it happened.
"""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa

from warehouse_crawler.store import schema
from warehouse_crawler.store.warehouse import Warehouse

REMOVED, RESTORED = "removed", "restored"
_fetches = schema.fetches.c


def marks(*columns: Any) -> sa.Select[Any]:
    """Select from the fetches that are removals, or undo one."""
    return sa.select(*columns).where(sa.text(schema.IS_REMOVAL)).correlate(None)


def removed_urls(as_of: str | None = None) -> sa.Select[Any]:
    latest = marks(sa.func.max(_fetches.id)).group_by(_fetches.url)
    latest = latest.where(_fetches.fetched_at <= as_of) if as_of else latest
    query = sa.select(_fetches.url).where(_fetches.id.in_(latest), _fetches.outcome == REMOVED)
    return query.correlate(None)


def removed(warehouse: Warehouse) -> set[str]:
    return {row.url for row in warehouse.catalogue.rows(removed_urls())}


def removed_parts(warehouse: Warehouse) -> set[int]:
    """Return the ids of the parts of every version of the removed URLs."""
    parts, extractions, versions = schema.parts.c, schema.extractions.c, schema.versions.c
    subjects = sa.select(versions.subject).where(versions.url.in_(removed_urls()))
    keys = sa.select(extractions.key).where(extractions.subject.in_(subjects))
    query = sa.select(parts.id).where(parts.extraction.in_(keys))
    return {row.id for row in warehouse.catalogue.rows(query)}
