"""From a document to its grids, tables and relations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.relations import Extracted, Problem
from warehouse_crawler.formats.grid import Grid
from warehouse_crawler.formats.names import relation_name
from warehouse_crawler.formats.registry import FORMATS, Format, Found, format_of, load


def reads(type: str) -> bool:
    return type in FORMATS


def read_grids(document: Document, type: str | None = None) -> Iterator[Grid]:
    """Yield each sheet of a workbook, a CSV file, or each data table of a page."""
    if type is None:
        from warehouse_crawler.formats.filetypes import sniff, type_in_name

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
    format = format_of(document, type)
    if format and format.relations and not format.tables:
        for each in extract(document, type):
            yield each if isinstance(each, Problem) else _relation_record(each)
        return
    for found in _tables(document, type, format):
        yield found if isinstance(found, Problem) else found.record(cells)


def extract(document: Document, type: str) -> Iterator[Extracted | Problem]:
    """Yield a relation for each table. Raises UnreadableError for a damaged or encrypted file."""
    format = format_of(document, type)
    if format and format.relations:
        yield from load(format.relations)(document)
        return
    positions: Counter[str | None] = Counter()
    for found in _tables(document, type, format):
        if isinstance(found, Problem):
            yield found
        else:
            positions[found.sheet] += 1
            yield found.extracted(relation_name(document, found.sheet, positions[found.sheet]))


def _tables(document: Document, type: str, format: Format | None) -> Iterator[Found | Problem]:
    if format is None:
        yield Problem("unsupported", f"no reader knows this kind of {type or 'unknown'} file")
    elif format.tables:
        yield from load(format.tables)(document)
    elif format.grids:
        seen = False
        for grid in load(format.grids)(document):
            # Most pages have no table, and never load the structure step.
            from warehouse_crawler.tables.sheets import problems_in, tables_in

            tables, seen = tables_in(grid), True
            yield from tables
            yield from () if format.quiet else problems_in(grid, tables)
        if not seen and not format.quiet:
            yield Problem("empty", "the file holds no table")


def _relation_record(extracted: Extracted) -> dict[str, Any]:
    relation = extracted.relation
    return {
        "source": {"member": relation.member, "sheet": relation.sheet, **relation.place},
        "range": relation.place.get("cell"),
        "title": relation.title,
        "notes": list(relation.notes),
        "confidence": relation.confidence,
    }
