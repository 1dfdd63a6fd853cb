"""Hand a printed table to the structure step, as a grid whose cells have pages and boxes."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from statistics import median
from typing import Any

import pyarrow as pa

from warehouse_crawler.core.relations import Extracted, Note, Place
from warehouse_crawler.formats.grid import Cell, Grid, Style
from warehouse_crawler.formats.pdf.cells import Piece, Printed
from warehouse_crawler.formats.pdf.geometry import Box
from warehouse_crawler.formats.pdf.joining import CONTINUED, repeats_header, title_of
from warehouse_crawler.formats.pdf.lines import is_value
from warehouse_crawler.tables.figures.table import Table
from warehouse_crawler.tables.sheets import tables_in

OCR_DOUBT = "read by OCR from a picture: check it against the page"
_FRAMED, _UNFRAMED, _RECOGNISED = 0.95, 0.9, 0.7  # confidences; they rank, and are not calibrated


def grid_of(parts: list[Printed]) -> Grid:
    first = parts[0]
    cells: list[Cell] = []
    top = 0
    for part in parts:
        again = part is not first and repeats_header(first, part)
        pieces = part.body if again else part.pieces
        indents, rows = _indents(part), _row_numbers(part, pieces, top)
        for piece in pieces:
            style = _style(piece, part, indents.get(piece, 0))
            row, last = rows[piece.row], rows[piece.last_row]
            spans = last - row + 1, piece.last - piece.first + 1
            place = _place(part, piece.box)
            cells.append(Cell(row, piece.first, piece.text, None, style, *spans, place))
        top = max(rows.values(), default=top - 1) + 1
    grid = Grid.from_cells(sorted(cells, key=lambda cell: cell[:2]))
    grid.bounded, grid.header_rows = True, first.depth or None
    grid.place, grid.notes = _place(first, first.box), _notes(parts)
    return grid


def _style(piece: Piece, part: Printed, indent: int) -> Style:
    word = max(piece.phrases[0].words, key=lambda word: len(word.text))
    align = "center" if piece.row < part.depth else "right" if is_value(piece.text) else ""
    size = round(word.size)
    return Style(
        word.bold, word.italic, size=size, indent=indent, align=align if piece.first else ""
    )


def _place(part: Printed, box: Box) -> Place:
    edges = part.to_display.box(*box.edges).edges
    return {"page": part.page, "box": [round(edge, 1) for edge in edges]}


def _row_numbers(part: Printed, pieces: list[Piece], top: int) -> dict[int, int]:
    """Leave an empty row where the page leaves a blank line, which often ends a group of rows."""
    edges: dict[int, tuple[float, float]] = {}
    for piece in part.body:
        if piece.row == piece.last_row:
            box = piece.box
            upper, lower = edges.get(piece.row, (box.top, box.bottom))
            edges[piece.row] = min(upper, box.top), max(lower, box.bottom)
    gaps = {row: edges[row][0] - edges[row - 1][1] for row in edges if row - 1 in edges}
    wide = median(gaps.values()) + 0.6 * part.pieces[0].phrases[0].size if gaps else 0
    numbers = {}
    for row in range(min((piece.row for piece in pieces), default=part.height), part.height):
        top += gaps.get(row, wide) > wide
        numbers[row], top = top, top + 1
    return numbers


def _indents(part: Printed) -> dict[Piece, int]:
    """Rank the left edges of the labels. Those that are centred or flush right are of one rank."""
    boxes = {piece: piece.phrases[0] for piece in part.body if not piece.first}
    lefts = {piece: box.left for piece, box in boxes.items()}
    for edges in ({p: b.x for p, b in boxes.items()}, {p: b.right for p, b in boxes.items()}):
        middle = median(edges.values()) if edges else 0
        set_so = [piece for piece, x in edges.items() if abs(x - middle) < 1]
        if len(set_so) > len(boxes) / 2 and len({len(piece.text) for piece in set_so}) > 1:
            lefts |= dict.fromkeys(set_so, max(lefts[piece] for piece in set_so))
    steps: list[float] = []
    for left in sorted(lefts.values()):
        if not steps or left - steps[-1] > (4 if part.recognised else 2):
            steps.append(left)
    return {piece: bisect_right(steps, left) - 1 for piece, left in lefts.items()}


def _notes(parts: list[Printed]) -> list[Note]:
    notes: dict[str, Note] = {}
    for part in parts:
        for note in part.notes:
            if note["kind"] == "title" and part is not parts[0] and title_of(parts[0]):
                continue
            if text := CONTINUED.sub("", note["text"]) if len(parts) > 1 else note["text"]:
                notes.setdefault(text, Note(kind=note["kind"], text=text, place=note["place"]))
    return list(notes.values())


class PdfTable:
    """A table of the structure step, with what only the PDF knows of it."""

    sheet: str | None = None

    def __init__(self, table: Table, parts: list[Printed]) -> None:
        self._table = table
        self._place = _place(parts[0], parts[0].box)
        self._pages = sorted({part.page for part in parts})
        self._certainties = {
            _key(_place(part, piece.box)): min(w.certainty for p in piece.phrases for w in p.words)
            for part in parts
            if part.recognised
            for piece in part.pieces
        }
        self._confidence = _FRAMED if parts[0].framed else _UNFRAMED
        if self._certainties:
            self._confidence = _RECOGNISED

    def record(self, cells: bool) -> dict[str, Any]:
        own = {"source": dict(self._place), "pages": self._pages, "confidence": self._confidence}
        return self._table.record(cells) | own

    def extracted(self, name: str, **where: Any) -> Extracted:
        found = self._table.extracted(name, **where)
        relation = replace(found.relation, place=self._place, confidence=self._confidence)
        if not self._certainties:
            return Extracted(relation, found.batches)
        measures = tuple(replace(each, doubt=_with_ocr(each.doubt)) for each in relation.measures)
        return Extracted(replace(relation, measures=measures), map(self._doubted, found.batches))

    def _doubted(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """A tuple is as sure as the least sure of its cells."""
        columns = dict(zip(batch.schema.names, batch.columns, strict=True))
        if "doubt" in columns:
            doubts = [doubt and _with_ocr(doubt) for doubt in columns["doubt"].to_pylist()]
            columns["doubt"] = pa.array(doubts, pa.string())
        least = (
            min((self._certainties.get(_key(place), 1) for place in places if place), default=1)
            for places in columns["places"].to_pylist()
        )
        columns["confidence"] = pa.array([round(_RECOGNISED * each, 2) for each in least])
        return pa.RecordBatch.from_pydict(columns)


def _key(place: Place) -> tuple[float, ...]:
    return place["page"], *place["box"]


def _with_ocr(doubt: str | None) -> str:
    return f"{doubt}; {OCR_DOUBT}" if doubt else OCR_DOUBT


def tables_of(parts: list[Printed], decimal: str | None) -> Iterator[PdfTable]:
    return (PdfTable(table, parts) for table in tables_in(grid_of(parts), decimal=decimal))
