"""Store readings: their rows in a segment, then their extractions in one transaction."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from warehouse_crawler.core import clock
from warehouse_crawler.core.keys import extraction_key
from warehouse_crawler.store import manifests, schema
from warehouse_crawler.store.catalogue import insert, insert_new
from warehouse_crawler.store.parts import Part
from warehouse_crawler.store.readings import APPLIED, Reading, mark_read, write_part
from warehouse_crawler.store.segments import Segment, SegmentWriter
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

# Tuples are committed at the first of these: they bound memory, and what a crash costs.
SEGMENT_BYTES = 64 << 20
SEGMENT_SECONDS = 60.0
SEGMENT_READINGS = 5000


def applied_to(warehouse: Warehouse, version: Version) -> Mapping[str, str]:
    """Return the latest version of each extractor that has seen this document at this URL."""
    row = warehouse.catalogue.first(APPLIED, subject=version.subject)
    return row.extractors if row else {}


class TupleWriter:
    """Holds readings in memory, and commits them together as one segment."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        self._readings: dict[str, Reading] = {}
        self._bytes = 0
        self._since = time.monotonic()

    def add(self, reading: Reading) -> None:
        if not reading.extractors:
            return
        if not self._readings:
            self._since = time.monotonic()
        self._readings[reading.version.subject] = reading
        self._bytes += sum(batch.nbytes for part in reading.parts for batch in part.held)

    @property
    def due(self) -> bool:
        return bool(self._readings) and (
            self._bytes >= SEGMENT_BYTES
            or len(self._readings) >= SEGMENT_READINGS
            or time.monotonic() - self._since >= SEGMENT_SECONDS
        )

    def commit(self) -> None:
        """Store what was added. The versions read must have been committed before."""
        readings = [reading for _, reading in sorted(self._readings.items())]
        if not readings:
            return
        parts, written = self._write_segment([part for each in readings for part in each.parts])
        segments = [each for each in (written, *(r.segment for r in readings)) if each]
        with self._warehouse.catalogue.writing() as connection:
            insert(connection, schema.segments, [asdict(segment) for segment in segments])
            new = insert_new(connection, schema.extractions, _extraction_rows(readings))
            rows = [_part_row(part) for part in parts if part.origin.key in new]
            insert(connection, schema.parts, rows)
            _mark_read(connection, readings)
        self._readings, self._bytes = {}, 0
        for segment in segments:
            manifests.write(self._warehouse, segment.name)

    def _write_segment(self, parts: list[Part]) -> tuple[list[Part], Segment | None]:
        if not any(part.held for part in parts):
            return parts, None
        folder = self._warehouse.segments
        writer = SegmentWriter(folder)
        try:
            parts = [write_part(writer, folder, part) if part.held else part for part in parts]
            return parts, writer.finish()
        except BaseException:
            writer.abandon()
            raise


def _extraction_rows(readings: list[Reading]) -> list[dict[str, Any]]:
    now = clock.now()
    rows = {
        part.origin.key: {
            "key": part.origin.key,
            "subject": reading.version.subject,
            "extractor": part.origin.extractor_name,
            "version": reading.extractors[part.origin.extractor_name],
            "extracted_at": now,
            "superseded": False,
        }
        for reading in readings
        for part in reading.parts
    }
    return list(rows.values())


def _part_row(part: Part) -> dict[str, Any]:
    assert part.segment
    return {
        "id": part.id,
        "extraction": part.origin.key,
        "name": part.relation.name.replace("\0", ""),
        "first": part.origin.first,
        "tuples": part.count,
        "segment": part.segment.name,
        "position": part.position,
        "relation": json.dumps(part.relation.to_json(), ensure_ascii=False),
    }


def _mark_read(connection: sa.Connection, readings: list[Reading]) -> None:
    applied = {}
    for reading in readings:
        subject = reading.version.subject
        before = connection.scalar(APPLIED, {"subject": subject})
        if before:
            _supersede(connection, reading)
        applied[subject] = {**(before or {}), **reading.extractors}
    mark_read(connection, applied)
    problems = [
        {
            "subject": reading.version.subject,
            "extractor": problem.extractor,
            "kind": problem.kind,
            "message": problem.message.replace("\0", ""),
        }
        for reading in readings
        for problem in reading.problems
    ]
    insert(connection, schema.problems, problems)


def _supersede(connection: sa.Connection, reading: Reading) -> None:
    """Hide what other versions of the same extractors had found, and forget their problems."""

    def of_these(table: sa.Table) -> sa.ColumnElement[bool]:
        named = table.c.extractor.in_(list(reading.extractors))
        return (table.c.subject == reading.version.subject) & named

    keys = [extraction_key(reading.version.subject, *each) for each in reading.extractors.items()]
    other = schema.extractions.c.key.not_in(keys)
    update = schema.extractions.update().where(of_these(schema.extractions))
    connection.execute(update.values(superseded=other))
    connection.execute(schema.problems.delete().where(of_these(schema.problems)))
