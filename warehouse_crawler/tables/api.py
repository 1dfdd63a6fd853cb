"""From a document to its grids, tables and relations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any, Protocol

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.relation_names import relation_name
from warehouse_crawler.core.relations import Extracted, Problem, Relation, Row, batched
from warehouse_crawler.formats.content import Archive, Content, DelimitedText
from warehouse_crawler.formats.cube import Cube
from warehouse_crawler.formats.filetypes import sniff, type_in_name
from warehouse_crawler.formats.grid import Grid, PrintedGrid
from warehouse_crawler.formats.listing import Listing
from warehouse_crawler.formats.records import Records
from warehouse_crawler.formats.registry import FORMATS, format_of, load
from warehouse_crawler.tables.setting import Setting


class Found(Protocol):
    """A table that was found in cells, and is not yet read into tuples."""

    sheet: str | None

    def record(self, cells: bool) -> dict[str, Any]:
        """Return its ``table`` record, whose source has only place keys."""

    def extracted(self, name: str, **where: Any) -> Extracted:
        """Return its relation."""


def reads(type: str) -> bool:
    return type in FORMATS


def read_grids(document: Document, type: str | None = None) -> Iterator[Grid]:
    """Yield each sheet of a workbook, a CSV file, or each data table of a page."""
    if type is None:
        kind = sniff(document)
        type = kind.type if kind.role != "other" else type_in_name(document.name) or ""
    format = format_of(document, type)
    if format is None or format.grids is None:
        raise UnreadableError("is not a spreadsheet, a CSV file or a page. Save it as one.")
    return load(format.grids)(document)


def find_tables(
    document: Document, type: str, cells: bool = False
) -> Iterator[dict[str, Any] | Problem]:
    """Yield the ``table`` record of each table; its source holds only the place keys."""
    for found in _read(document, type, with_text=False):
        if isinstance(found, Problem):
            yield found
        else:
            yield _relation_record(found) if isinstance(found, Extracted) else found.record(cells)


def extract(document: Document, type: str) -> Iterator[Extracted | Problem]:
    """Yield a relation for each table. Raises UnreadableError for a damaged or encrypted file."""
    positions: Counter[str | None] = Counter()
    for found in _read(document, type, with_text=True):
        if isinstance(found, Extracted | Problem):
            yield found
        else:
            positions[found.sheet] += 1
            yield found.extracted(relation_name(document, found.sheet, positions[found.sheet]))


def _read(document: Document, type: str, with_text: bool) -> Iterator[Found | Extracted | Problem]:
    format = format_of(document, type)
    if format is None:
        yield Problem("unsupported", f"no reader knows this kind of {type or 'unknown'} file")
        return
    is_empty, setting = True, Setting.of(document)
    for content in load(format.read)(document):
        is_empty = False
        if isinstance(content, Problem):
            yield content
        elif with_text or not isinstance(content, Listing) or content.is_table:
            yield from _tables_of(content, setting, format.quiet)
    if is_empty and not format.quiet:
        yield Problem("empty", "the file holds no table")


def _tables_of(
    content: Content, setting: Setting, quiet: bool
) -> Iterator[Found | Extracted | Problem]:
    # Most pages have no table, so a worker may never need these modules, which are slow to load.
    from warehouse_crawler.tables.archives import archive_relations
    from warehouse_crawler.tables.checks import Reading
    from warehouse_crawler.tables.cubes import cube_relation
    from warehouse_crawler.tables.delimited import find_tables as delimited_tables
    from warehouse_crawler.tables.printed import printed_tables
    from warehouse_crawler.tables.record_tables import records_relation
    from warehouse_crawler.tables.sheets import problems_in, tables_in

    match content:
        case PrintedGrid():
            yield from printed_tables(content, setting)
        case Grid():
            tables = tables_in(content, setting=setting)
            yield from tables
            yield from () if quiet else problems_in(content, tables)
        case DelimitedText():
            yield from delimited_tables(content.document, setting)
        case Cube():
            yield Reading(cube_relation(content, setting)).extracted()
        case Records():
            yield Reading(records_relation(content, setting)).extracted()
        case Listing():
            yield _listing_relation(content)
        case Archive():
            yield from archive_relations(content, extract)


def _listing_relation(listing: Listing) -> Extracted:
    relation = Relation(
        listing.name,
        "flat",
        listing.fields,
        place=listing.place,
        title=listing.title,
        notes=tuple(listing.notes),
    )
    rows = (Row(values=list(values), place=place) for place, values in listing.entries)
    return Extracted(relation, batched(rows))


def _relation_record(extracted: Extracted) -> dict[str, Any]:
    relation = extracted.relation
    return {
        "source": {"member": relation.member, "sheet": relation.sheet, **relation.place},
        "range": relation.place.get("cell"),
        "title": relation.title,
        "notes": list(relation.notes),
        "confidence": relation.confidence,
    }
