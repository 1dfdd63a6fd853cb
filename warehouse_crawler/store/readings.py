"""Gather what the extractors give for one document, and stamp it with its source."""

from __future__ import annotations

import secrets
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from warehouse_crawler.core.keys import extraction_key, key_of
from warehouse_crawler.core.relations import Extracted, Problem
from warehouse_crawler.core.unfold import Origin
from warehouse_crawler.store import schema
from warehouse_crawler.store.catalogue import insert, upsert
from warehouse_crawler.store.parts import Part, origin_of
from warehouse_crawler.store.segments import Segment, SegmentWriter, numbered
from warehouse_crawler.store.versions import Version

SPILL_BYTES = 32 << 20  # a document that gives more gets a segment of its own, as it is read
APPLIED = (
    sa.select(schema.toolkits.c.extractors)
    .join(schema.readings, schema.readings.c.toolkit == schema.toolkits.c.id)
    .where(schema.readings.c.subject == sa.bindparam("subject"))
)


@dataclass
class Reading:
    """What some extractors made of one version."""

    version: Version
    extractors: Mapping[str, str] = field(default_factory=dict)  # those just run: {name: version}
    parts: list[Part] = field(default_factory=list)  # what they found
    problems: list[Problem] = field(default_factory=list)  # each names its extractor
    stored: list[Part] = field(default_factory=list)  # what others found before
    segment: Segment | None = None
    placeless: set[int] = field(default_factory=set)  # parts with a tuple that has no place

    @property
    def current(self) -> list[Part]:
        return [*self.stored, *self.parts]


class Gatherer:
    """Builds a :class:`Reading` in bounded memory. `record_sources` then gives it its source."""

    def __init__(self, version: Version, extractors: Mapping[str, str], folder: Path) -> None:
        self._reading = Reading(version, extractors)
        self._folder = folder
        self._writer: SegmentWriter | None = None
        self._held_bytes = 0
        self._ordinals: Counter[str] = Counter()

    def add(self, extractor: str, found: Extracted | Problem) -> None:
        if isinstance(found, Problem):
            self._reading.problems.append(replace(found, extractor=extractor))
            return
        # A random id, so that rows written twice, or never committed, belong to no part.
        part_id, first = secrets.randbits(63), self._ordinals[extractor]
        version, release = self._reading.version, self._reading.extractors[extractor]
        key = extraction_key(version.subject, extractor, release)
        origin = Origin(key, "", "", "", f"{extractor}@{release}", None, first)
        part = self._fill(Part(part_id, origin, found.relation, 0), found.batches)
        if part.count:
            self._ordinals[extractor] += part.count
            self._reading.parts.append(part)

    def _fill(self, part: Part, batches: Iterable[pa.RecordBatch]) -> Part:
        held: list[pa.RecordBatch] = []
        count = 0
        for batch in batches:
            held.append(numbered(batch, part.id, part.origin.first + count))
            count += batch.num_rows
            self._held_bytes += batch.nbytes
            if not _all_placed(held[-1]):
                self._reading.placeless.add(part.id)
            if self._writer is None and self._held_bytes > SPILL_BYTES:
                self._spill()
            while self._writer and held:
                self._writer.write(held.pop(0))
        if self._writer is None:
            return replace(part, count=count, held=tuple(held))
        path = self._folder / self._writer.name
        return replace(part, count=count, segment=path, position=self._writer.rows - count)

    def _spill(self) -> None:
        self._writer = SegmentWriter(self._folder)
        parts = self._reading.parts
        parts[:] = [write_part(self._writer, self._folder, part) for part in parts]

    def finish(self) -> Reading:
        self._reading.segment = self._writer.finish() if self._writer else None
        return self._reading

    def abandon(self) -> None:
        if self._writer:
            self._writer.abandon()


def mark_read(connection: sa.Connection, applied: dict[str, dict[str, str]]) -> None:
    """Note, for each subject, the name and version of every extractor that has seen it."""
    toolkits, marks = {}, []
    for subject, extractors in applied.items():
        toolkit = key_of(sorted(extractors.items()))
        toolkits[toolkit] = {"id": toolkit, "extractors": extractors}
        marks.append({"subject": subject, "toolkit": toolkit})
    insert(connection, schema.toolkits, list(toolkits.values()))
    upsert(connection, schema.readings, marks)


def write_part(writer: SegmentWriter, folder: Path, part: Part) -> Part:
    position = writer.rows
    for batch in part.held:
        writer.write(batch)
    return replace(part, held=(), segment=folder / writer.name, position=position)


def _all_placed(batch: pa.RecordBatch) -> bool:
    placed = batch["row"].is_valid()
    if placed.false_count:
        for kind in ("cell", "xpath", "pointer", "page"):
            placed = pc.or_(placed, pc.struct_field(batch["place"], kind).is_valid())
    return not placed.false_count


def record_sources(reading: Reading) -> None:
    """Give the new tuples their source. Take out, and report, each relation that has a tuple
    whose source is not whole."""
    version = reading.version
    cited = version.url and version.sha256 and version.fetched_at
    for part in [part for part in reading.parts if not cited or part.id in reading.placeless]:
        reading.parts.remove(part)
        message = f"relation {part.relation.name} was refused: a tuple has no source."
        reading.problems.append(Problem("unreadable", message, part.origin.extractor_name))
    for index, part in enumerate(reading.parts):
        origin = origin_of(version, part.origin.key, part.origin.extractor, part.origin.first)
        reading.parts[index] = replace(part, origin=origin)
