"""Merge small segments, and remove the files that nothing names any more."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from warehouse_crawler.core.system import remove_if_free
from warehouse_crawler.store import manifests, schema
from warehouse_crawler.store.catalogue import Row, insert
from warehouse_crawler.store.locks import try_lock
from warehouse_crawler.store.readings import APPLIED, mark_read
from warehouse_crawler.store.segments import SegmentWriter, is_sound, read_rows
from warehouse_crawler.store.warehouse import Warehouse

# Each query opens every segment, so small ones are merged until they reach a fair size.
SMALL_BYTES = 8 << 20
MERGED_BYTES = 64 << 20
RETIRED_SECONDS = 3600  # a query that began before a merge may still be reading the old files
ORPHAN_SECONDS = 86_400  # a file that no transaction names may be another run's next segment
_segments, _parts = schema.segments.c, schema.parts.c


def tidy(warehouse: Warehouse) -> None:
    """Do the upkeep, unless another process is at it."""
    if lock := try_lock(warehouse, "upkeep"):
        try:
            for group in _groups(warehouse):
                _merge(warehouse, group)
            manifests.write_missing(warehouse)
            _sweep(warehouse)
        finally:
            lock.release()


def live_segments(warehouse: Warehouse, *where: Any) -> Sequence[Row]:
    query = sa.select(schema.segments).where(_segments.retired.is_(None), *where)
    return warehouse.catalogue.rows(query.order_by(_segments.bytes))


def _groups(warehouse: Warehouse) -> Iterator[list[Row]]:
    small = live_segments(warehouse, _segments.bytes < SMALL_BYTES)
    group: list[Row] = []
    for segment in small if len(small) > 1 else ():
        if is_sound(warehouse.segments, segment):  # a merge must not give damage a fresh hash
            group.append(segment)
        if sum(each.bytes for each in group) >= MERGED_BYTES:
            yield group
            group = []
    if len(group) > 1:
        yield group


def _merge(warehouse: Warehouse, group: list[Row]) -> None:
    writer, starts = SegmentWriter(warehouse.segments), {}
    try:
        for old in group:
            starts[old.name] = writer.rows
            for batch in read_rows(warehouse.segments / old.name, 0, old.rows):
                writer.write(batch)
        merged = writer.finish()
    except BaseException:
        writer.abandon()
        raise
    with warehouse.catalogue.writing() as connection:
        insert(connection, schema.segments, [asdict(merged)])
        for name, start in starts.items():
            moved = schema.parts.update().where(_parts.segment == name)
            connection.execute(moved.values(segment=merged.name, position=_parts.position + start))
            retired = schema.segments.update().where(_segments.name == name)
            connection.execute(retired.values(retired=time.time()))


def _sweep(warehouse: Warehouse) -> None:
    now = time.time()
    expired = schema.segments.delete().where(_segments.retired < now - RETIRED_SECONDS)
    with warehouse.catalogue.writing() as connection:
        removed = set(connection.scalars(expired.returning(_segments.name)))
        named = set(connection.scalars(sa.select(_segments.name)))
    for path in warehouse.segments.glob("*.parquet"):
        manifest = manifests.path_of(warehouse, path.name)
        # A segment with a manifest was once committed, and a repair can enter it again.
        is_orphan = path.name not in named and not manifest.exists()
        if path.name in removed or (is_orphan and path.stat().st_mtime < now - ORPHAN_SECONDS):
            manifest.unlink(missing_ok=True)
            remove_if_free(path)


def forget_damaged(warehouse: Warehouse) -> int:
    """Unmark the extractions of damaged segments, so that they are redone. Count the segments."""
    damaged = [
        each.name for each in live_segments(warehouse) if not is_sound(warehouse.segments, each)
    ]
    extractions, problems = schema.extractions.c, schema.problems.c
    current = sa.select(extractions.subject, extractions.extractor).where(~extractions.superseded)
    with warehouse.catalogue.writing() as connection:
        for name in damaged:
            lost = extractions.key.in_(sa.select(_parts.extraction).where(_parts.segment == name))
            for subject, extractor in connection.execute(current.where(lost)).all():
                applied = dict(connection.scalar(APPLIED, {"subject": subject}) or {})
                applied.pop(extractor, None)
                mark_read(connection, {subject: applied})
                its = (problems.subject == subject) & (problems.extractor == extractor)
                connection.execute(schema.problems.delete().where(its))
            connection.execute(schema.extractions.delete().where(lost))
            connection.execute(schema.parts.delete().where(_parts.segment == name))
            connection.execute(schema.segments.delete().where(_segments.name == name))
    for name in damaged:
        manifests.path_of(warehouse, name).unlink(missing_ok=True)
    return len(damaged)
