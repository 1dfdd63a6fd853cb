"""Leave out what interrupts the text: line numbers, running heads, notes and floats."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise, takewhile

from warehouse_crawler.extractors.pdf import Page, Span
from warehouse_theorems import words
from warehouse_theorems.measures import ALIGNED, Measures
from warehouse_theorems.rows import Row

_CAPTION = re.compile(rf"(?=[A-Z]){words.CAPTION} ?{words.NUMBER}(?P<stop> ?[.:–—]|$)?")
_NOTE_SIGN = re.compile(r"[\d∗*†‡§¶⋆]")
_NUMBERED_LINES = 12  # fewer numbers in a row are those of a list or a table
_FURNITURE_LINES = 2  # at the head or the foot of a page
_NOTE = 0.92  # of the body's size: the most for a note in the margin
_RULE = 3  # points: a shape that is no thicker


def without_line_numbers(pages: list[Page]) -> list[list[Row]]:
    """Return each page's lines. Their numbers stand one under another, and count up."""
    stacks: dict[tuple[str, int], list[Span]] = defaultdict(list)
    for page in pages:
        for line in page.lines:
            for span in line.spans:
                outermost = span.left == line.left or span.right == line.right
                if outermost and re.fullmatch(r" ?[0-9]{1,5}", span.text):
                    stacks[span.font, round(span.right)].append(span)
    numbers: set[Span] = set()
    for stack in stacks.values():
        steps = sum(
            int(b.text) - int(a.text) in (1, 5) and b.top > a.top + 1 for a, b in pairwise(stack)
        )
        if steps >= max(_NUMBERED_LINES, len(stack) / 2):
            numbers.update(stack)
    return [
        [
            Row(page, spans)
            for line in page.lines
            if (
                spans := [
                    span for span in line.spans if span not in numbers and span.text.strip(" ")
                ]
            )
        ]
        for page in pages
    ]


def without_running_heads(pages: list[list[Row]]) -> list[Row]:
    """At their height, most pages repeat some words or give their own number."""
    for outermost in (min, max) * _FURNITURE_LINES:
        levels: dict[int, list[list[Row]]] = defaultdict(list)
        for rows in filter(None, pages):
            edge = outermost(row.main.baseline for row in rows)
            levels[round(edge)].append([r for r in rows if abs(r.main.baseline - edge) < ALIGNED])
        dropped: set[Row] = set()
        for level in levels.values():
            signs = [_signs(rows) for rows in level]
            seen = Counter(sign for each in signs for sign in each)
            running = sum(any(seen[sign] > 1 for sign in each) for each in signs) > len(level) / 2
            for rows in level:
                if running or [row.plain for row in rows] == [str(rows[0].page.number)]:
                    dropped.update(rows)
        pages = [[row for row in rows if row not in dropped] for rows in pages]
    return [row for rows in pages for row in rows]


def _signs(rows: list[Row]) -> set[str | int]:
    """Return a line's words, and how far the numbers at its ends are from the page's."""
    text = " ".join(row.plain for row in rows)
    ends = re.findall(r"^[0-9]{1,5}(?= |$)|(?<=[ :])[0-9]{1,5}$", text)
    signs: set[str | int] = {int(end) - rows[0].page.number for end in ends}
    if re.match(f"{words.HEAD}|{words.PROOF}", text):  # two of these may start pages by chance
        signs.update([text] if any(row.is_wordy for row in rows) else [])
    elif any(row.letters for row in rows):
        signs.add(re.sub(r"[\d ]", "", text))
    return signs


def without_margin_notes(rows: list[Row], paper: Measures) -> list[Row]:
    """They are small, and lie outside the columns. One may share a line with the text."""
    last = max((row.column for row in rows), default=0)
    kept = []
    for row in rows:
        left = row.box.left - row.indent if row.column == 0 else 0
        right = row.box.right + row.slack if row.column == last else row.page.width
        outside = [span for span in row.spans if span.right < left or span.left > right + ALIGNED]
        spans = [span for span in row.spans if span not in outside]
        worded = any(span in outside for span, _ in row.worded)  # not an exponent that juts out
        if (spans and not worded) or any(span.size > _NOTE * paper.size for span in outside):
            kept.append(row)
        elif spans:
            rest = replace(row, spans=spans)
            rest.indent += rest.box.left - row.box.left
            rest.slack += row.box.right - rest.box.right
            kept.append(rest)
    return kept


def without_footnotes(column: list[Row], paper: Measures) -> list[Row]:
    """They are the small lines that end a column, from a rule or a note's sign on."""
    small = list(takewhile(lambda r: paper.is_small(r) or not r.letters, reversed(column)))
    for at in range(len(column) - len(small), len(column)):
        row = column[at]
        if row.letters and paper.is_at_margin(row):
            first = row.spans[0]
            signed = _NOTE_SIGN.match(row.plain) and first.baseline < row.main.baseline - 1
            parted = at and row.box.top - column[at - 1].box.bottom > paper.size
            if signed or _is_under_rule(row, paper) or (parted and _NOTE_SIGN.match(row.plain)):
                return column[:at]
    return column


def _is_under_rule(row: Row, paper: Measures) -> bool:
    return any(
        shape.height < _RULE
        and shape.width > 2 * paper.size
        and 0 < row.main.baseline - shape.bottom < 2 * paper.size
        and abs(shape.left - (row.box.left - row.indent)) < ALIGNED
        for shape in row.page.shapes
    )


def floats(column: list[Row], paper: Measures) -> set[Row]:
    """Return each caption, with the lines around it that are no running text."""
    found: set[Row] = set()
    for at, row in enumerate(column):
        caption = _CAPTION.match(row.plain)
        if not caption or (row.gap is not None and row.gap < ALIGNED):
            continue
        if caption["stop"] is None and not (row.spans[0].bold or paper.is_small(row)):
            continue
        end = at + 1
        while end < len(column) and (column[end].gap or 0) < ALIGNED and not column[end].mark:
            end += 1
        found.update(column[at:end])
        over = list(takewhile(lambda r: not _is_text(r, paper), reversed(column[:at])))
        atop = found.issuperset(column[: at - len(over)])
        while over and not atop and not _is_parted(over[-1], paper):
            over.pop()  # a display that ends the text
        found.update(over)
        if not over and _is_over_ink(column[end - 1], paper):
            found.update(takewhile(lambda r: not _is_text(r, paper), column[end:]))
    return found


def _is_text(row: Row, paper: Measures) -> bool:
    in_line = paper.is_in_line(row)
    filled = row.is_wordy and abs(row.slack) < ALIGNED
    return bool(row.mark) or (not paper.is_small(row) and (filled or (in_line and row.letters > 0)))


def _is_parted(row: Row, paper: Measures) -> bool:
    return row.gap is None or row.gap > paper.leading


def _is_over_ink(row: Row, paper: Measures) -> bool:
    return any(0 < shape.top - row.main.baseline < 2 * paper.leading for shape in row.page.shapes)
