"""Check that the files hold what the catalogue says and no more, and that tuples have sources."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import pyarrow.compute as pc
import pyarrow.parquet as pq
import sqlalchemy as sa

from warehouse_crawler import archive
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.store import recovery, schema, upkeep, versions
from warehouse_crawler.store.segments import is_sound
from warehouse_crawler.store.warehouse import Warehouse

_REPAIR = "Run `warehouse repair`."
_REEXTRACT = "Run `warehouse reextract --repair`."


def verify(warehouse: Warehouse, checked: Counter[str]) -> Iterator[str]:
    """Yield a sentence for each fault, and count in *checked* what was looked at."""
    if damage := warehouse.catalogue.damage():
        yield f"{warehouse.catalogue.name} is damaged ({damage}). {_REPAIR}"
        return
    for file in recovery.unlisted(warehouse):
        if not recovery.is_crash_remnant(warehouse, file):
            yield file.complaint()
    yield from _warcs(warehouse)
    yield from _documents(warehouse, checked)
    yield from _segments(warehouse, checked)
    yield from _sources(warehouse)


def _warcs(warehouse: Warehouse) -> Iterator[str]:
    advice = "Restore it from a backup, or else run `warehouse repair`."
    for name, length in warehouse.catalogue.rows(sa.select(schema.warcs)):
        path = warehouse.archive / name
        if not path.is_file():
            # Once all its documents have been fetched again, no tuple depends on it.
            if warehouse.catalogue.first(sa.select(1).where(schema.documents.c.warc == name)):
                yield f"{path} is missing. Restore it from a backup, or fetch its documents again."
        elif path.stat().st_size < length:
            yield f"{path} is cut short. {advice}"
        else:
            for found in archive.scan(path, bool, end=length):
                if (
                    found.damage
                    and not recovery.damage_note(warehouse, name, found.offset).exists()
                ):
                    yield f"{path}, at byte {found.offset:,}: {found.damage}. {advice}"


def _documents(warehouse: Warehouse, checked: Counter[str]) -> Iterator[str]:
    documents = schema.documents.c
    query = sa.select(documents.sha256, documents.url).order_by(documents.warc, documents.offset)
    for sha256, url in warehouse.catalogue.rows(query):
        checked["documents"] += 1
        try:
            versions.copy_document(warehouse, sha256, None)
        except UnreadableError as error:
            yield f"{url}: {error}"


def _segments(warehouse: Warehouse, checked: Counter[str]) -> Iterator[str]:
    parts = schema.parts.c
    for segment in upkeep.live_segments(warehouse):
        path = warehouse.segments / segment.name
        if not is_sound(warehouse.segments, segment):
            yield f"{path} is missing or no longer has its hash. {_REEXTRACT}"
            continue
        held: Counter[int] = Counter()
        with pq.ParquetFile(path) as file:
            for batch in file.iter_batches(columns=["part"]):
                counts = pc.value_counts(batch["part"]).to_pylist()
                held.update({each["values"]: each["counts"] for each in counts})
        query = sa.select(parts.id, parts.name, parts.tuples).where(parts.segment == segment.name)
        for part, name, tuples in warehouse.catalogue.rows(query):
            checked["tuples"] += tuples
            if held[part] != tuples:
                yield f"{path} has {held[part]} tuples of {name}, not {tuples}."


def _sources(warehouse: Warehouse) -> Iterator[str]:
    extractions, parts, every = schema.extractions.c, schema.parts.c, schema.versions.c
    archived = sa.select(every.subject).join(
        schema.documents, schema.documents.c.sha256 == every.sha256
    )
    sourceless = sa.select(extractions.key).where(
        ~archived.where(every.subject == extractions.subject).exists()
    )
    for (key,) in warehouse.catalogue.rows(sourceless):
        yield f"the source of the tuples {key}-* is not in the archive."
    unlisted = sa.select(parts.segment).distinct()
    unlisted = unlisted.where(parts.segment.not_in(sa.select(schema.segments.c.name)))
    for (name,) in warehouse.catalogue.rows(unlisted):
        yield f"the catalogue has tuples in {name}, a segment that it does not list."
