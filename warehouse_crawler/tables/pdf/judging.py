"""Tell tables from the other things that stand in columns: charts, lists, contents and prose."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise
from statistics import median

from warehouse_crawler.tables.pdf.cells import Piece, Printed
from warehouse_crawler.tables.pdf.geometry import Drawing
from warehouse_crawler.tables.pdf.lines import is_value
from warehouse_crawler.tables.pdf.prose import is_caption, is_figure_caption

_ITEM = re.compile(r"\W{1,3}|\(?(?:\d\d?(?:\.\d+)*|[a-zA-Z]|[ivxIVX]+)[.)]?|\[\w+\]")
_PAGE = re.compile(r"\d{1,4}|[ivxl]+")
_CONTENTS = re.compile(r"contents|sommaire|mati[eè]res|inhalt|[ií]ndice|^list of|\bpage$", re.I)


def is_table(table: Printed, drawing: Drawing) -> bool:
    """*drawing* is what is drawn in and close around it."""
    columns = _by_column(table)
    full = [count for count in Counter(piece.row for piece in table.pieces).values() if count > 1]
    if len(table.columns) < 2 or len(full) < 2 or not table.body:
        return False
    if _is_chart(table, columns, drawing) or _is_contents(table, columns):
        return False
    titles = [note["text"] for note in table.notes if note["kind"] == "title"]
    named = any(is_caption(text) and not is_figure_caption(text) for text in titles)
    if table.framed:
        return named or len(full) > 2 or len(table.columns) > 2 or any(map(_is_numeric, columns))
    if sum(map(_is_aligned, columns)) < 0.7 * len(columns):
        return False
    ruled = sum(
        r.shared(table.box.left, table.box.right) > 0.85 * table.box.width for r in drawing.across
    )
    figures = [column for column in columns[1:] if _is_numeric(column)]
    if figures:
        count = sum(is_value(piece.text) for column in figures for piece in column)
        backed = named or ruled > 1
        return (
            max(map(len, figures)) >= 3 - backed
            and count >= (2 if backed else 4)
            or (backed and count >= 3)
        )
    if all(_ITEM.fullmatch(piece.text) for piece in columns[0]) and len(columns) == 2:
        return named
    short = median(len(piece.text) for piece in table.body) < 25
    if named or ruled > 2:
        return len(full) > 2
    return len(columns) > 2 and short and sum(count > 2 for count in full) > 3 and _is_headed(table)


def is_fragment(table: Printed) -> bool:
    """Whether these could be the last rows of a table that began on the page before."""
    return len(table.columns) > 1 and any(p.first and is_value(p.text) for p in table.body)


def _by_column(table: Printed) -> list[list[Piece]]:
    columns: list[list[Piece]] = [[] for _ in range(len(table.columns))]
    for piece in table.body:
        columns[piece.first].append(piece)
    return columns


def _is_headed(table: Printed) -> bool:
    return all(piece.phrases[0].bold for piece in table.header) and not all(
        piece.phrases[0].bold for piece in table.body
    )


def _is_numeric(column: list[Piece]) -> bool:
    return sum(is_value(piece.text) for piece in column) > len(column) / 2


def _is_aligned(column: list[Piece]) -> bool:
    """Whether the cells share an edge or a centre, but for indents and decimals."""
    boxes = [piece.box for piece in column if piece.first == piece.last]
    if len(boxes) < 2:
        return bool(column)
    reach = 1.1 * column[0].phrases[0].size
    for xs in ([b.left for b in boxes], [b.right for b in boxes], [b.x for b in boxes]):
        middle = median(xs)
        if sum(abs(x - middle) < reach for x in xs) >= 0.6 * len(xs):
            return True
    return False


def _is_chart(table: Printed, columns: list[list[Piece]], drawing: Drawing) -> bool:
    size = median(piece.phrases[0].size for piece in table.pieces)
    filled = sum((p.last - p.first + 1) * (p.last_row - p.row + 1) for p in table.pieces)
    density = filled / (table.height * len(columns))
    body = table.box.grown(0, -size)
    art = [box for box in drawing.art if max(box.width, box.height) > 2 * size and body.holds(box)]
    words = [phrase for piece in table.pieces for phrase in piece.phrases]
    bare = [
        box
        for box in drawing.fills
        if min(box.width, box.height) > size / 2 and not any(map(box.overlaps, words))
    ]
    bars = max(len({round(b.width) for b in bare}), len({round(b.height) for b in bare})) > 3
    figure = any(is_figure_caption(note["text"]) for note in table.notes)
    if _is_axis(columns[0]) and (density < 0.75 or len(columns) < 3):
        return True
    if art or bars:
        return density < 0.8 or (len(columns) < 3 and not table.framed) or len(art) > table.height
    return density < (0.6 if figure else 0.25 if table.framed else 0.4)


def _is_axis(column: list[Piece]) -> bool:
    """Whether numbers fall by equal steps, as down the side of a chart."""
    digits = (re.sub(r"[\s,.%$€£]", "", piece.text).replace("−", "-") for piece in column)
    numbers = [int(text) for text in digits if re.fullmatch(r"-?\d{1,15}", text)]
    steps = Counter(a - b for a, b in pairwise(numbers))
    if len(numbers) < max(4, 0.6 * len(column)) or all(1900 < n < 2100 for n in numbers):
        return False
    step, count = steps.most_common(1)[0]
    return step > 0 and count >= 0.7 * (len(numbers) - 1)


def _is_contents(table: Printed, columns: list[list[Piece]]) -> bool:
    """Whether titles are followed by page numbers."""
    last = [piece.text for piece in columns[-1]]
    pages = [int(text) for text in last if text.isdecimal() and len(text) < 5]
    if len(columns) > 3 or len(pages) < 2 or any(map(_is_numeric, columns[1:-1])):
        return False
    if sum(bool(_PAGE.fullmatch(text)) for text in last) < 0.8 * len(last):
        return False
    if sum(a <= b for a, b in pairwise(pages)) < 0.9 * (len(pages) - 1):
        return False
    around = [piece.text for piece in table.header] + [note["text"] for note in table.notes]
    headed = any(piece.last == len(columns) - 1 for piece in table.header)
    return any(map(_CONTENTS.search, around)) or not (headed or table.framed)
