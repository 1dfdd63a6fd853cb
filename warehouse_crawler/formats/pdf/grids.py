"""Turn the parts of a printed table into one grid, whose cells have pages and boxes."""

from __future__ import annotations

from bisect import bisect_right
from statistics import median

from warehouse_crawler.core.relations import Note, Place
from warehouse_crawler.formats.grid import Cell, PrintedGrid, Style
from warehouse_crawler.formats.pdf.cells import Piece, Printed
from warehouse_crawler.formats.pdf.geometry import Box
from warehouse_crawler.formats.pdf.joining import repeats_header, title_of, without_continued
from warehouse_crawler.formats.pdf.lines import is_value

_BLANK_LINE = 0.6  # of the font's size, beyond the usual gap between rows


def grid_of(parts: list[Printed]) -> PrintedGrid:
    first = parts[0]
    cells: list[Cell] = []
    certainties: dict[tuple[float, ...], float] = {}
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
            if part.recognised:
                words = (word for phrase in piece.phrases for word in phrase.words)
                certainties[part.page, *place["box"]] = min(word.certainty for word in words)
        top = max(rows.values(), default=top - 1) + 1
    grid = PrintedGrid.from_cells(sorted(cells, key=lambda cell: cell[:2]))
    grid.bounded, grid.header_rows = True, first.depth or None
    grid.place, grid.notes = _place(first, first.box), _notes(parts)
    grid.pages = sorted({part.page for part in parts})
    grid.framed, grid.certainties = first.framed, certainties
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
    wide = median(gaps.values()) + _BLANK_LINE * part.pieces[0].phrases[0].size if gaps else 0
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
            if text := without_continued(note["text"]) if len(parts) > 1 else note["text"]:
                notes.setdefault(text, Note(kind=note["kind"], text=text, place=note["place"]))
    return list(notes.values())
