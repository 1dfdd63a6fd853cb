"""Turn a paper's pages into one run of lines, with their spacing, end marks and headings."""

from __future__ import annotations

import re
from itertools import groupby, pairwise

from warehouse_crawler.extractors.pdf import Page
from warehouse_theorems import furniture, marks, words
from warehouse_theorems.measures import ALIGNED, Measures, measure
from warehouse_theorems.rows import Row

SECTION_NUMBER = re.compile(
    r"§? ?(?:\d{1,2}|[IVX]+|[A-Z])(?P<lower>(?:\.\d{1,2})*)\.? +(?=[A-Z\d])"
)
_NAMED_SECTION = re.compile(rf"(?=[A-Z]){words.SECTION}(?: [A-Z])?(?:$|[.:])")
_LARGER = 1.12  # of the body's size


def running_text(pages: list[Page]) -> tuple[list[Row], Measures]:
    rows = furniture.without_running_heads(furniture.without_line_numbers(pages))
    paper = measure(rows)
    rows = furniture.without_margin_notes(rows, paper)
    boxes = {page.number: marks.drawn_boxes(page, paper) for page in pages}
    text: list[Row] = []
    for (number, _), lines in groupby(rows, lambda row: (row.page.number, row.column)):
        column = furniture.without_footnotes(list(lines), paper)
        if not column:
            continue
        lowest = column[0].main.baseline
        for row in column[1:]:
            row.gap = row.main.baseline - lowest - paper.leading
            lowest = row.main.baseline
        for row in column:
            marks.take_glyph(row, paper)
        marks.take_boxes(column, boxes[number], paper)
        floating = furniture.floats(column, paper)
        for above, row in pairwise(column):
            if above in floating:
                row.gap = None
        text += [row for row in column if row not in floating]
    for row in text:
        row.heading = _is_heading(row, paper)
    _find_insets(text, paper)
    return text, paper


def _find_insets(rows: list[Row], paper: Measures) -> None:
    """An item may be indented just as a paragraph is, but so is its second line."""
    for above, row in pairwise(rows):
        formula = not row.letters and (row.gap or 0) > ALIGNED
        row.inset = row.is_item or formula or not paper.is_in_line(row) or _has_bullet(row, paper)
        close = above.is_wordy if row.gap is None else row.gap < ALIGNED
        runs_on = close and not paper.is_short(above)
        if runs_on and row.indent > ALIGNED and (above.inset or not above.ends_sentence):
            row.inset = True
            above.inset |= abs(above.indent - row.indent) < ALIGNED
        elif runs_on and abs(row.indent) < ALIGNED and not above.ends_sentence:
            row.inset = False  # "(2)" or a dash that starts the line by chance


def _has_bullet(row: Row, paper: Measures) -> bool:
    return row.indent > ALIGNED and any(
        row.box.top < shape.y < row.box.bottom and 0 < row.box.left - shape.left < 2 * paper.size
        for shape in row.page.shapes
        if shape.height < paper.size
    )


def _is_heading(row: Row, paper: Measures) -> bool:
    if row.mark or not row.worded or (row.gap is not None and row.gap < ALIGNED):
        return False
    first = row.worded[0][0]
    if row.main.size > _LARGER * paper.size and row.letters > len(row.plain) / 2:
        return True
    if _NAMED_SECTION.match(row.plain):
        return first.font != paper.font or not row.ends_sentence
    if not (number := SECTION_NUMBER.match(row.plain)):
        return False
    title = row.span_at(number.end())
    if number["lower"] and title.font != paper.font and (title.bold or not row.ends_sentence):
        return paper.is_at_margin(row)
    if row.plain[-1:] in ".,;:" or row.letters < len(row.plain) / 2:
        return False
    centred = row.indent > 2 * paper.size and abs(row.indent - row.slack) < ALIGNED
    apart = all(span.font != paper.font for span, _ in row.worded) and abs(row.indent) < ALIGNED
    lettered = row.plain[0].isalpha() and row.plain[1] == "." and paper.is_short(row)
    capitals = row.plain.isupper() and row.letters > len(row.plain) / 2
    return centred or capitals or (apart and (title.bold or lettered))
