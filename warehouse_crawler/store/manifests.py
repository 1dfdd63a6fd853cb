"""Keep a copy of the catalogue's rows for each segment, so that its tuples outlive the catalogue.

A segment alone cannot be read: its relations, and the keys that its ids are made of, are in the
catalogue. Extracting again gives other ids once the extractor has changed, and none without it.
"""

from __future__ import annotations

import gzip
import json
import time
import zlib
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from warehouse_crawler.core.system import replacing
from warehouse_crawler.store import schema
from warehouse_crawler.store.catalogue import insert, insert_new
from warehouse_crawler.store.readings import APPLIED, mark_read
from warehouse_crawler.store.segments import Segment, is_sound
from warehouse_crawler.store.warehouse import Warehouse

FORMAT = 1
_parts, _extractions, _problems = schema.parts.c, schema.extractions.c, schema.problems.c


def path_of(warehouse: Warehouse, segment: str) -> Path:
    return warehouse.manifests / f"{segment}.json.gz"


def write(warehouse: Warehouse, segment: str) -> None:
    """Write the manifest of a committed segment."""
    held = _extractions.key.in_(sa.select(_parts.extraction).where(_parts.segment == segment))
    about = (_problems.subject == _extractions.subject) & (
        _problems.extractor == _extractions.extractor
    )
    queries: dict[str, sa.Select[Any]] = {
        "segments": sa.select(schema.segments).where(schema.segments.c.name == segment),
        "parts": sa.select(schema.parts).where(_parts.segment == segment),
        "extractions": sa.select(schema.extractions).where(held),
        "problems": sa.select(schema.problems, _extractions.key)
        .join(schema.extractions, about)
        .where(held, ~_extractions.superseded),
    }
    manifest: dict[str, Any] = {"format": FORMAT, "written": time.time()}
    for table, query in queries.items():
        manifest[table] = [row._asdict() for row in warehouse.catalogue.rows(query)]
    warehouse.manifests.mkdir(exist_ok=True)
    with replacing(path_of(warehouse, segment)) as out:
        out.write(gzip.compress(json.dumps(manifest).encode(), compresslevel=1))


def write_missing(warehouse: Warehouse) -> None:
    live = sa.select(schema.segments.c.name).where(schema.segments.c.retired.is_(None))
    for (name,) in warehouse.catalogue.rows(live):
        if not path_of(warehouse, name).exists():
            write(warehouse, name)


def restore(warehouse: Warehouse) -> int:
    """Enter each sound segment that has a manifest and is not listed. Count the tuples entered."""
    catalogue = warehouse.catalogue
    listed = {row.name for row in catalogue.rows(sa.select(schema.segments.c.name))}
    subjects = {row.subject for row in catalogue.rows(sa.select(schema.versions.c.subject))}
    unlisted = (each for each in warehouse.segments.glob("*.parquet") if each.name not in listed)
    found = filter(None, (_read(warehouse, each.name) for each in unlisted))
    tuples = 0
    # Newest first: a merged segment before its sources, and an extraction before older ones.
    for manifest in sorted(found, key=lambda each: -each["written"]):
        with catalogue.writing() as connection:
            tuples += _enter(connection, manifest, subjects)
    return tuples


def _read(warehouse: Warehouse, segment: str) -> dict[str, Any] | None:
    try:
        manifest = json.loads(gzip.decompress(path_of(warehouse, segment).read_bytes()))
    except (OSError, EOFError, ValueError, zlib.error):
        return None
    if manifest["format"] != FORMAT:
        return None
    (row,) = manifest["segments"]
    described = Segment(segment, row["rows"], row["bytes"], row["sha256"])
    return manifest if is_sound(warehouse.segments, described) else None


def _enter(connection: sa.Connection, manifest: dict[str, Any], subjects: set[str]) -> int:
    # A tuple whose source is unknown must not be shown.
    extractions = [row for row in manifest["extractions"] if row["subject"] in subjects]
    new = insert_new(connection, schema.extractions, extractions)
    parts = [row for row in manifest["parts"] if row["extraction"] in new]
    if not parts:
        return 0
    insert(connection, schema.segments, manifest["segments"])
    insert(connection, schema.parts, parts)
    current = set()
    for row in extractions:
        if row["key"] in new and not row["superseded"] and _make_current(connection, row):
            current.add(row["key"])
    problems = [row for row in manifest["problems"] if row.pop("key") in current]
    insert(connection, schema.problems, problems)
    return sum(row["tuples"] for row in parts)


def _make_current(connection: sa.Connection, extraction: dict[str, Any]) -> bool:
    """Mark the subject as read by this extraction, or the extraction as superseded by a later."""
    subject, extractor = extraction["subject"], extraction["extractor"]
    applied = connection.scalar(APPLIED, {"subject": subject}) or {}
    if extractor in applied and applied[extractor] != extraction["version"]:
        this = schema.extractions.update().where(_extractions.key == extraction["key"])
        connection.execute(this.values(superseded=True))
        return False
    mark_read(connection, {subject: applied | {extractor: extraction["version"]}})
    return True
