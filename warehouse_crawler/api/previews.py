"""Show a record's place in its archived document."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from warehouse_crawler.api.archived import Archived
from warehouse_crawler.api.sheet_window import COLUMNS, ROWS, Pinned, window
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.core.relations import Relation
from warehouse_crawler.formats.filetypes import sniff
from warehouse_crawler.formats.grid import Grid
from warehouse_crawler.formats.pdf import page_image
from warehouse_crawler.formats.ranges import Range, address, column_index
from warehouse_crawler.store.parts import Part
from warehouse_crawler.store.trace import locate_part
from warehouse_crawler.tables import read_grids

Data = dict[str, Any]
Place = Mapping[str, Any]
SHOWN_BYTES = 50_000_000  # a larger document is not opened: its stored rows are drawn
FLAT_BYTES = 2_000_000  # the same for a list of records, whose stored rows look much like it
THUMBNAIL = 0.1  # pixels per point: only the page's size is wanted
PINNED = 3  # the most header rows, or label columns, that leave room for the figures
EXCERPT = 5, 5  # rows and columns that fit on paper


def preview(
    archived: Archived, record: Mapping[str, Any], from_row: int = 0, excerpt: bool = False
) -> Data:
    """Return what to draw for a traced record: its ``kind`` is pdf, page or sheet.

    A format without a layout gives a sheet of the stored rows, which has ``as_read``. An *excerpt*
    is small, and is never a whole web page.
    """
    _, part, ordinal = locate_part(archived.warehouse._store, record["id"])
    where, size = record["source"], EXCERPT if excerpt else (ROWS, COLUMNS)
    most = FLAT_BYTES if part.relation.columns else SHOWN_BYTES
    if where["pointer"] is None and archived.version.bytes <= SHOWN_BYTES:
        with suppress(UnreadableError), archived.open(where["member"]) as document:
            type = sniff(document).type
            if where["page"]:
                return _pdf(document, part.relation, record)
            if type == "html" and not excerpt:
                return {"kind": "page"}
            if document.size <= most:
                sheet = Document(
                    document.content, document.url, document.name, document.content_type,
                    where["sheet"],
                )  # fmt: skip
                for grid in read_grids(sheet, type):
                    if view := _sheet(grid, part, record, from_row, size):
                        return view
    return _as_read(part, ordinal, record, from_row, size)


def own_field(relation: Relation, record_id: str) -> int | None:
    """Return the index of the field that holds a figure. A tuple has none."""
    number = record_id.partition(".")[2]
    return relation.measures[int(number) - 1].field if number else None


def label_fields(relation: Relation) -> Sequence[int]:
    """Return the fields that name a figure's row."""
    if relation.kind == "cross":
        return [0]
    measured = {measure.field for measure in relation.measures}
    return relation.label_fields or sorted({0} - measured)


def _places(record: Mapping[str, Any]) -> list[Place | None]:
    return [record["places"].get(name) for name in record["fields"]]


def _marked(record: Mapping[str, Any]) -> list[Place]:
    fields = [] if "value" in record else [*filter(None, record["places"].values())]
    return fields or [record["source"]]


def _pdf(document: Document, relation: Relation, record: Mapping[str, Any]) -> Data:
    page, places = record["source"]["page"], _places(record)
    _, width, height = page_image(document, page, THUMBNAIL)
    leading = [0, 1] if relation.kind == "cross" else label_fields(relation)

    def boxes(places: Sequence[Place | None]) -> list[list[float]]:
        return [each["box"] for each in places if each and each.get("box") and each["page"] == page]

    return {
        "kind": "pdf",
        "width": width,
        "height": height,
        "boxes": boxes(_marked(record)),
        "leading": boxes([places[at] for at in leading]) if "value" in record else [],
    }


def _range_in(grid: Grid, place: Place | None) -> Range | None:
    """Find a place in a grid; None if it lies in another."""
    path = f"{place and place.get('xpath')}/"
    if not place or (grid.place.get("xpath") and not path.startswith(f"{grid.place['xpath']}/")):
        return None
    if place.get("cell"):
        return Range.parse(place["cell"])
    found = (at for at, own in grid.places.items() if path.startswith(f"{own.get('xpath')}/"))
    return next((Range(*at, *at) for at in found), None)


def _sheet(
    grid: Grid, part: Part, record: Mapping[str, Any], from_row: int, size: tuple[int, int]
) -> Data | None:
    marked = [_range_in(grid, place) for place in _marked(record)]
    if not all(marked):
        return None
    relation, places = part.relation, [_range_in(grid, each) for each in _places(record)]
    merges = {merge[:2]: merge for merge in grid.merges}
    named = (merges.get(cell[:2], cell) for at in label_fields(relation) if (cell := places[at]))
    labels = {col for cell in named for col in range(cell.left, cell.right + 1)}
    if relation.kind == "cross":
        body = places[1] and places[1].bottom + 1
    else:
        first = next(part.slice(part.origin.first).tuples())["source"]
        body = (row := _range_in(grid, first)) and row.top
    table = Range.parse(relation.place["cell"]) if relation.place.get("cell") else None
    headers = range(table.top, body)[-PINNED:] if table and body else range(0)
    pinned = Pinned(headers or range(grid.header_rows or 0), sorted(labels)[:PINNED])
    return window(grid, [*map(str, marked)], from_row, pinned, size)


def _as_read(
    part: Part, ordinal: int, record: Mapping[str, Any], from_row: int, size: tuple[int, int]
) -> Data:
    """Draw the stored tuples round one, under the names of their fields and numbered from 1."""
    relation, own, height = part.relation, ordinal - part.origin.first, size[0]
    start = max(0, min(from_row - 1 if from_row else own - height // 2, part.count - 1))
    grid = Grid(relation.sheet)
    for row, each in enumerate(part.slice(part.origin.first + start, height).tuples(), start):
        for col, text in enumerate(each["fields"].values()):
            grid.add(row, col, text or "·")
    field = own_field(relation, record["id"])
    fields = [at for at, name in enumerate(relation.fields) if name in record["places"]]
    cells = [address(own, at) for at in (fields if field is None else [field])]
    pinned = Pinned((), label_fields(relation)[:PINNED])
    view = window(grid, cells, start + 1, pinned, size) or {"rows": [], "columns": []}
    return view | {
        "kind": "sheet",
        "as_read": True,
        "names": [relation.fields[column_index(letters)] for letters in view["columns"]],
        "earlier": max(1, start + 1 - height) if start else None,
        "later": start + height + 1 if start + height < part.count else None,
    }
