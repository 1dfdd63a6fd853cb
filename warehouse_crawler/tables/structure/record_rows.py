"""Find the header and the foot of a delimited file, and tell whether records lie between."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from warehouse_crawler.core.relations import Note
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.formats.ranges import address
from warehouse_crawler.language import ANY, Language
from warehouse_crawler.language.notes import kind_of_note
from warehouse_crawler.language.periods import is_period
from warehouse_crawler.tables.structure.columns import figure_columns
from warehouse_crawler.tables.structure.headers import are_multipliers
from warehouse_crawler.tables.structure.repeats import MOST_REGROUPED, companions, repeated_groups
from warehouse_crawler.tables.structure.sheet import BLANK, NUMBER, TEXT, YEAR, kind_of
from warehouse_crawler.tables.structure.surroundings import is_remark, split_note

_CLASS_DIGITS = 5  # an age or a class at the head of a column has fewer
_WIDE = 5  # columns of figures; among more, one may lack its header
_NARROW = 4  # columns; in a narrower file, a row of two cells is a record and no note
_SENTENCE = 80  # characters; a lone text this long is a note
HEAD, FOOT = 1000, 200  # rows looked at
_PREAMBLE = 40
_COMMENT = re.compile(r"^(?:#+|//)\s*")

Row = list[str]
NumberedRow = tuple[int, Row]  # with its index in the file


@dataclass(frozen=True)
class Top:
    """The head of a delimited file: its header, and where its records start."""

    start: int  # the index of the first record
    headers: list[str]  # as wide as the records; empty texts if the file has no header
    depth: int  # rows of headers


def _filled(row: Row) -> int:
    return sum(1 for text in row if text and not text.isspace())


def _kind(row: Row, col: int) -> int:
    return kind_of(row[col]) if col < len(row) and row[col].strip() else BLANK


def find_top(rows: list[Row]) -> Top | None:
    counts = [_filled(row) for row in rows[: _PREAMBLE + 200]]
    if not any(counts):
        return None
    first = _after_titles(counts)
    below = [row for row in rows[first + 1 : first + 30] if _filled(row)]
    return top_at(rows, first, int(_is_header([squeeze(text) for text in rows[first]], below)))


def top_at(rows: list[Row], first: int, depth: int) -> Top:
    """Return the top of records whose header has *depth* rows, from the index *first* on."""
    columns = zip_longest(*rows[first : first + depth], fillvalue="")
    headers = [" / ".join(filter(None, map(squeeze, column))) for column in columns]
    widths = Counter(map(len, rows[first : first + 200] or rows))
    width = max(widths.most_common(1)[0][0], *map(len, rows[first : first + 1]), 1)
    if depth and _has_loose_digits(rows[first + depth : first + 200], len(headers)):
        width = len(headers)
    return Top(first + depth, headers + [""] * (width - len(headers)), depth)


def _has_loose_digits(rows: list[Row], width: int) -> bool:
    """Whether some records go on past their header with digits, as unquoted commas make them."""
    surplus = [text for row in rows for text in row[width:]]
    return bool(surplus) and all(map(str.isdecimal, surplus)) and width in map(len, rows)


def _after_titles(counts: list[int]) -> int:
    """Titles are rows of one cell, or short rows that a blank row ends."""
    widest = max(counts)
    wide = [at for at, count in enumerate(counts) if count > 1]
    if not wide or (wide[0] > 0 and counts.count(1) > 4 * len(wide) + 4) or wide[0] > _PREAMBLE:
        return next(at for at, count in enumerate(counts) if count)
    first = wide[0]
    for at in range(first, min(_PREAMBLE, len(counts) - 2)):
        if counts[at] > max(2, widest / 2) or counts[at] == widest:
            break
        if not counts[at]:
            first = next((later for later in wide if later > at), first)
    return first


def _is_header(texts: Row, below: list[Row]) -> bool:
    # "2022 (p)" and "2022*" read as numbers, but in a first row they are years.
    kinds = [YEAR if is_period(text) else _kind(texts, col) for col, text in enumerate(texts)]
    if NUMBER not in kinds:
        return not (YEAR in kinds and TEXT not in kinds and len(kinds) <= 2)
    # Ages or classes may head columns: then they count up, or a word heads a column of numbers.
    if _counts_up(texts) and not any(map(_counts_up, below[:3])):
        return True
    words = (col for col, kind in enumerate(kinds) if kind == TEXT)
    return bool(below) and any(
        all(_kind(row, col) in (NUMBER, YEAR) for row in below) for col in words
    )


def _counts_up(row: Row) -> bool:
    numbers = [int(text) for text in row if text.isdecimal() and len(text) < _CLASS_DIGITS]
    return len(numbers) > max(2, len(row) / 2) and all(a < b for a, b in pairwise(numbers))


def are_records(rows: list[Row], top: Top) -> bool:
    """Whether one header row names every column, with no second header, section or indent below."""
    body = [
        (at, row) for at, row in enumerate(rows[top.start :], top.start) if any(map(str.strip, row))
    ]
    del body[len(body) - foot_length(body[-FOOT:], len(top.headers)) :]
    if not body:
        return False
    figures = _figure_columns(top.headers, [row for _, row in body[:60]])
    if not figures:  # a header such as "Sex" hides the figures under its second row
        return not _has_second_header([row for _, row in body[:60]])
    names = [top.headers[col] for col in figures]
    repeats = repeated_groups(top.headers, figures) or companions(names)
    if repeats and len(body) * len(top.headers) < MOST_REGROUPED:
        return False
    is_apart = any(map(_filled, rows[: top.start - top.depth]))
    if (is_apart and not top.depth) or (
        top.depth and any(row == rows[top.start - 1] for _, row in body[:HEAD])
    ):
        return False  # a header that was not recognised, or one that comes again
    if top.depth and sum(not top.headers[col] for col in figures) > (len(figures) > _WIDE):
        return False
    key, *rest = body[0][1]
    if are_multipliers(ANY, key, filter(None, map(str.strip, rest))):
        return False
    second = [kind for col in figures if (kind := _kind(body[0][1], col))]
    if len(body) > 1 and (set(second) == {TEXT} or (set(second) == {YEAR} and len(second) > 2)):
        return False
    after_gaps = (row for (before, _), (at, row) in pairwise(body) if at > before + 1)
    if any(_kind(row, col) == TEXT for row in after_gaps for col in figures):
        return False
    return not _has_outline([row for _, row in body[:HEAD]], figures[0])


def _has_second_header(rows: list[Row]) -> bool:
    """Whether the first row has no label, and words above columns that hold only numbers."""
    words = [col for col in range(len(rows[0])) if _kind(rows[0], col) == TEXT]
    below = {_kind(row, col) for row in rows[1:] for col in words}
    return len(words) > 1 and not _kind(rows[0], 0) and NUMBER in below and TEXT not in below


def _figure_columns(headers: Row, rows: list[Row]) -> list[int]:
    columns = [
        [squeeze(row[col]) for row in rows if col < len(row) and row[col].strip()]
        for col in range(len(headers))
    ]
    # Words at the top may be more headers, and must not hide the figures under them.
    lower = [texts[min(len(texts) // 2, 6) :] for texts in columns]
    return [col for col in figure_columns(headers, lower) if col]


def _has_outline(rows: list[Row], first_figure: int) -> bool:
    names = [row[0] for row in rows if row[0].strip()]
    indented = sum(name[0].isspace() and kind_of(name) == TEXT for name in names)
    if 1 < indented < len(names):
        return True
    recurring = len(set(names)) < len(names)
    opens_with_section = _filled(rows[0]) == 1 and _kind(rows[0], 0) == TEXT
    if opens_with_section and (len(rows[0]) > 2 or recurring):
        return True
    # A first column that names each group once, and is blank below.
    sparse = len(rows) - len(names) >= max(2, 0.4 * len(rows))
    return first_figure > 1 and sparse and not recurring and _kind(rows[0], 0) != BLANK


def foot_length(rows: list[NumberedRow], width: int) -> int:
    """Count the last rows that are notes: lone texts, from the first that is set apart."""
    start = len(rows)
    while start and _filled(rows[start - 1][1]) <= (1 if width < _NARROW else 2):
        start -= 1
    for at in range(max(start, 1), len(rows) if width > 1 else 0):
        number, row = rows[at]
        after_gap = number > rows[at - 1][0] + 1
        text = squeeze(next(filter(str.strip, row), ""))
        if not text or kind_of(text) != TEXT or (_filled(row) > 1 and not after_gap):
            continue
        worded = kind_of_note(text, above=True) not in (None, "unit") or set(text) <= set("_-=")
        if after_gap or worded or len(text) > _SENTENCE:
            return len(rows) - at
    return 0


def notes_in(rows: Iterable[NumberedRow], above: bool, language: Language) -> list[Note]:
    notes: list[Note] = []
    for number, row in rows:
        cols = [col for col, text in enumerate(row) if text.strip()]
        texts = [_COMMENT.sub("", row[col].strip()) if above else row[col].strip() for col in cols]
        if not any(map(str.isalnum, "".join(texts))):
            continue
        is_pair = len(texts) == 2 and len(texts[0]) > 2 and texts[0][-1].isalpha()
        text = (": " if is_pair else " ").join(texts)
        is_title = not is_remark(text) or (not notes and ":" not in text)
        plain = "title" if len(texts) == 1 and is_title else "note"
        kind = kind_of_note(squeeze(text), above, language) or plain
        notes += split_note(text, kind, address(number, cols[0]), language)
    return notes
