"""From a document to its grids, tables and relations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Any

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.relation_names import relation_name
from warehouse_crawler.core.relations import Extracted, Problem, Relation, Row, batched
from warehouse_crawler.core.text import counted
from warehouse_crawler.formats.allowance import Allowance, SwollenError
from warehouse_crawler.formats.content import Archive, Content, DelimitedText
from warehouse_crawler.formats.cube import Cube
from warehouse_crawler.formats.filetypes import sniff, type_in_name
from warehouse_crawler.formats.grid import Grid, PrintedGrid
from warehouse_crawler.formats.listing import Listing
from warehouse_crawler.formats.records import Records
from warehouse_crawler.formats.registry import FORMATS, format_of, load
from warehouse_crawler.tables.found import Found
from warehouse_crawler.tables.setting import Setting

if TYPE_CHECKING:
    from warehouse_crawler.tables.corrections.applying import Corrector, Reviewed
    from warehouse_crawler.tables.structure.plan import Plan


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
    corrector = _corrector(document) if document.corrections else None
    yield from _relations(corrector, document, type)
    yield from corrector.problems() if corrector else ()


def review(document: Document, type: str, member: str | None) -> Iterator[Reviewed]:
    """Yield each table of a document, or of one *member*, with its cells and its correction."""
    from warehouse_crawler.tables.archives import open_member
    from warehouse_crawler.tables.corrections.applying import Reviewed

    corrector = _corrector(document)
    with open_member(document, member) if member else nullcontext(document) as inner:
        found = _read(inner, sniff(inner).type if member else type, True, corrector, member)
        yield from (each for each in found if isinstance(each, Reviewed))


def _corrector(document: Document) -> Corrector:
    from warehouse_crawler.tables.corrections.applying import Corrector

    return Corrector(document)


def _relations(
    corrector: Corrector | None, document: Document, type: str, member: str | None = None
) -> Iterator[Extracted | Problem]:
    positions: Counter[str | None] = Counter()
    setting = Setting.of(document)
    for found in _read(document, type, True, corrector, member):
        if not isinstance(found, Extracted | Problem):
            positions[found.sheet] += 1
            found = found.extracted(relation_name(document, found.sheet, positions[found.sheet]))
        # A corrector locates the figures itself, before a person's word is applied.
        if isinstance(found, Extracted) and found.relation.measures and not corrector:
            from warehouse_crawler.tables.locating.relations import located

            found = located(found, document, setting)
        yield found


def _read(
    document: Document,
    type: str,
    with_text: bool,
    corrector: Corrector | None = None,
    member: str | None = None,
) -> Iterator[Found | Extracted | Problem]:
    format = format_of(document, type)
    if format is None:
        yield Problem("unsupported", f"no reader knows this kind of {type or 'unknown'} file")
        return
    is_empty, count = True, 0
    setting, allowance = Setting.of(document), Allowance(document.size)
    try:
        for content in load(format.read)(document):
            is_empty = False
            if isinstance(content, Problem):
                yield content
            elif isinstance(content, Archive):
                from warehouse_crawler.tables.archives import archive_relations

                yield from archive_relations(content, partial(_relations, corrector))
            elif with_text or not isinstance(content, Listing) or content.is_table:
                _count_cells(content, allowance)
                read = partial(_tables_of, content, setting, format.quiet)
                for found in corrector.tables(content, member, read) if corrector else read(()):
                    if not isinstance(found, Problem) and not isinstance(
                        content, PrintedGrid | Listing
                    ):
                        allowance.table()
                        count += 1
                    yield found
    except SwollenError as error:
        if not count:
            raise
        yield Problem("unreadable", f"nothing was read after {counted(count, 'table')}: {error}")
    if is_empty and not format.quiet:
        yield Problem("empty", "the file holds no table")


def _count_cells(content: Content, allowance: Allowance) -> None:
    """A PDF is bounded by its pages, and a delimited file is counted as its rows are split."""
    if isinstance(content, Grid) and not isinstance(content, PrintedGrid):
        allowance.grid(content)
    elif isinstance(content, Cube | Records):
        fields = len(content.components if isinstance(content, Cube) else content.columns)
        allowance.columns(fields)
        allowance.records(content.count, fields)


def _tables_of(
    content: Content, setting: Setting, quiet: bool, plans: Sequence[Plan]
) -> Iterator[Found | Extracted | Problem]:
    # Most pages have no table, so a worker may never need these modules, which are slow to load.
    from warehouse_crawler.tables.checks import Reading
    from warehouse_crawler.tables.cubes import cube_relation
    from warehouse_crawler.tables.delimited import find_tables as delimited_tables
    from warehouse_crawler.tables.printed import printed_tables
    from warehouse_crawler.tables.record_tables import records_relation
    from warehouse_crawler.tables.sheets import problems_in, tables_in

    match content:
        case PrintedGrid():
            yield from printed_tables(content, setting, plans)
        case Grid():
            tables = tables_in(content, plans, setting=setting)
            yield from tables
            yield from () if quiet else problems_in(content, tables)
        case DelimitedText():
            yield from delimited_tables(content.document, setting, plans)
        case Cube():
            yield Reading(cube_relation(content, setting)).extracted()
        case Records():
            yield Reading(records_relation(content, setting)).extracted()
        case Listing():
            yield _listing_relation(content)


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
