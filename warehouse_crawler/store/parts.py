"""Find stored relations, and read their tuples back."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from warehouse_crawler.core import unfold
from warehouse_crawler.core.relations import ROW, Relation
from warehouse_crawler.store import labelling, schema, segments, versions
from warehouse_crawler.store.catalogue import Row
from warehouse_crawler.store.links import NO_LINKS, Links
from warehouse_crawler.store.part_rows import select_current, select_rows
from warehouse_crawler.store.versions import Version
from warehouse_crawler.store.warehouse import Warehouse

_parts, _extractions, _versions = schema.parts.c, schema.extractions.c, schema.versions.c
_COLUMNS = ROW.names


@dataclass(frozen=True)
class Part:
    """One relation of one extraction. Its rows are in memory, or in a segment."""

    id: int
    origin: unfold.Origin
    relation: Relation
    count: int
    held: tuple[pa.RecordBatch, ...] = ()
    segment: Path | None = None
    position: int = 0
    links: Links = field(default=NO_LINKS, compare=False)  # to dictionaries

    def batches(self) -> Iterator[pa.RecordBatch]:
        """Yield the rows, without the columns that they leave empty."""
        stored = self.segment and segments.read_rows(self.segment, self.position, self.count)
        for batch in stored or self.held:
            columns = zip(batch.schema.names, batch.columns, strict=True)
            held = {name for name, column in columns if column.null_count < len(batch)}
            yield batch.select([name for name in _COLUMNS if name in held])

    def tuples(self) -> Iterator[unfold.Record]:
        return unfold.tuples(self.origin, self.relation, self.batches())

    def figures(self, labelled: bool = True) -> Iterator[unfold.Record]:
        """Yield the figures; if *labelled*, each code is followed by its dictionary's label."""
        if labelled and self.links.made:
            return labelling.figures(self.origin, self.relation, self.batches(), self.links)
        return unfold.figures(self.origin, self.relation, self.batches())

    def slice(self, ordinal: int, count: int = 1) -> Part:
        """Narrow a stored part to *count* tuples, from the one with this ordinal."""
        skipped = ordinal - self.origin.first
        return replace(
            self,
            origin=replace(self.origin, first=ordinal),
            position=self.position + skipped,
            count=min(count, self.count - skipped),
        )


def origin_of(version: Version, key: str, extractor: str, first: int) -> unfold.Origin:
    return unfold.Origin(
        key, version.url, version.sha256, version.fetched_at, extractor, version.mirror, first
    )


def select_parts(ids: Sequence[int]) -> sa.Select[Any]:
    """Select some parts, be they current or not, each with the latest version that gave it."""
    other = schema.versions.alias()
    latest = sa.select(sa.func.max(other.c.id)).where(other.c.subject == _extractions.subject)
    return (
        select_rows(*(_versions[name] for name in versions.FIELDS))
        .join(schema.versions, _versions.subject == _extractions.subject)
        .where(_parts.id.in_(ids), _versions.id == latest.scalar_subquery())
    )


def part_from(warehouse: Warehouse, version: Version, row: Row) -> Part:
    return Part(
        row.part,
        origin_of(version, row.key, row.extractor, row.first),
        Relation.from_json(json.loads(row.relation)),
        row.tuples,
        segment=warehouse.segments / row.segment,
        position=row.position,
        links=Links(row.links, warehouse.catalogue) if row.links else NO_LINKS,
    )


def current_parts(
    warehouse: Warehouse, as_of: str | None = None, *where: sa.ColumnElement[bool]
) -> Iterator[Part]:
    for row in warehouse.catalogue.rows(select_current(as_of, *where)):
        yield part_from(warehouse, Version.from_row(row), row)


_OF_SUBJECT = (
    select_rows()
    .where(_extractions.subject == sa.bindparam("subject"), ~_extractions.superseded)
    .order_by(_extractions.extractor, _parts.first)
)


def parts_of(warehouse: Warehouse, version: Version) -> list[Part]:
    """Return what the latest extractors found in a version, be it current or not."""
    rows = warehouse.catalogue.rows(_OF_SUBJECT, subject=version.subject)
    return [part_from(warehouse, version, row) for row in rows]


_ORDINAL = sa.bindparam("ordinal", type_=sa.BigInteger)
_HOLDING = (
    select_rows(*(_versions[name] for name in versions.FIELDS))
    .join(schema.versions, _versions.subject == _extractions.subject)
    .where(_extractions.key == sa.bindparam("key"), _parts.first <= _ORDINAL)
    .where(_parts.first + _parts.tuples > _ORDINAL)
    .order_by(*versions.NEWEST_FIRST)
    .limit(1)
)
_WITH_ID = select_rows().where(_parts.id == sa.bindparam("id"))


def without_relations(query: sa.Select[Any]) -> sa.Select[Any]:
    """Leave out the bulk of each part's row. :func:`part_at` reads it when it is needed."""
    return query.with_only_columns(*(c for c in query.selected_columns if c.name != "relation"))


def part_at(warehouse: Warehouse, row: Row) -> Part | None:
    """Return the part that a row of :func:`select_current` names, unless it has gone since."""
    whole = warehouse.catalogue.first(_WITH_ID, id=row.part)
    return part_from(warehouse, Version.from_row(row), whole) if whole else None


def find_part(warehouse: Warehouse, key: str, ordinal: int) -> tuple[Version, Part] | None:
    """Find the part that holds a tuple, however old its document or its extractor."""
    if (row := warehouse.catalogue.first(_HOLDING, key=key, ordinal=ordinal)) is None:
        return None
    version = Version.from_row(row)
    return version, part_from(warehouse, version, row)
