"""Gather the lines of a table's body into rows: by its rules, or by how its text wraps."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from warehouse_crawler.formats.pdf.cells import Piece
from warehouse_crawler.formats.pdf.columns import Columns
from warehouse_crawler.formats.pdf.geometry import Rule
from warehouse_crawler.formats.pdf.lines import BULLET, Line, is_value
from warehouse_crawler.language import ANY
from warehouse_crawler.language.words import plain

_OPEN_ENDED = re.compile(r"(?:[,&/]|[^\W\d]-)$")
_OWN_ROW = r"<labels.of_which>|<labels.parts>|[a-z][.)] |\([a-z]\) "
_OVERLAP = 0.8  # of the font's size: lines closer than this overlap, and are one row
_BLANK_LINE = 1.9  # of the font's size, from line to line: there is a blank one between
_MAX_LEADING = 1.7  # of the font's size: the lines of one cell are never set further apart
_TIGHTER = 0.85  # of the usual step between rows: wrapped lines are set closer
_WRAP_GAP = 0.6  # of the font's size: the most blank space between the lines of a cell
_FEWEST_BANDS = 3  # with no upright rules, fewer bands are only a header and a body
_FEW_STARTS = 3  # so many lines that look like a row's start may be one row's wrapped text


@dataclass(eq=False)
class _Row:
    pieces: list[Piece]
    top: float  # the middle of its first line
    y: float  # and of its last
    size: float

    @property
    def label(self) -> Piece | None:
        return self.pieces[0] if self.pieces[0].first == 0 else None

    @property
    def values(self) -> set[int]:
        return {piece.first for piece in self.pieces if piece.first and is_value(piece.text)}

    @property
    def is_label_only(self) -> bool:
        return len(self.pieces) == 1 and self.label is not None

    def take(self, other: _Row) -> None:
        for piece in other.pieces:
            met = [each for each in self.pieces if each.meets(piece)]
            for each in met:
                piece.take(each)
            piece.phrases.sort(key=lambda phrase: phrase.y)
            self.pieces = [each for each in self.pieces if each not in met] + [piece]
        self.pieces.sort(key=lambda piece: piece.first)
        self.y = other.y


def body_pieces(lines: list[Line], columns: Columns, across: list[Rule], top: int) -> list[Piece]:
    """Return the body's cells, in rows numbered from *top*."""
    if not lines:
        return []
    bands, borders = [[_row(lines[0], columns)]], []
    for upper, lower in pairwise(lines):
        rules = [rule for rule in across if upper.y < rule.at <= lower.y]
        covered = {col for rule in rules for col in columns.covered(rule)}
        row = _row(lower, columns)
        if len(covered) >= len(columns) / 2 or any(piece.first in covered for piece in row.pieces):
            bands.append([])
            borders.append(covered)
        bands[-1].append(row)
    bands = [_interlocked(band) for band in bands]
    wrapping = _Wrapping(bands, columns)
    ruled = _is_ruled(bands, columns)
    groups = [
        wrapping.rows(band) if _holds_rows(band) or not ruled else _ruled_rows(band)
        for band in bands
    ]
    rows = [row for group in groups for row in group]
    for number, row in enumerate(rows, top):
        for piece in row.pieces:
            piece.row = piece.last_row = number
        _span_across(row, columns)
    pieces = [piece for row in rows for piece in row.pieces]
    if ruled:
        _span_down(groups, borders, pieces, len(columns))
    return pieces


def _row(line: Line, columns: Columns) -> _Row:
    pieces: list[Piece] = []
    for whole in line.phrases:
        parts = columns.cut(whole)
        for phrase in parts if all(is_value(part.text) for part in parts[1:]) else [whole]:
            piece = Piece([phrase], *columns.span(phrase))
            if piece.last > piece.first and is_value(phrase.text) and len(phrase.words) == 1:
                piece.first = piece.last = min(
                    range(piece.first, piece.last + 1),
                    key=lambda col: abs(columns.centre((col, col)) - phrase.x),
                )
            if pieces and pieces[-1].first < piece.first <= pieces[-1].last:
                pieces[-1].last = piece.first - 1
            if pieces and pieces[-1].meets(piece):
                pieces[-1].take(piece)
            else:
                pieces.append(piece)
    return _Row(pieces, line.y, line.y, line.size)


def _is_ruled(bands: list[list[_Row]], columns: Columns) -> bool:
    """Whether there is a rule between every two rows, and not only around groups of them."""
    if len(bands) < _FEWEST_BANDS and not any(gap.rules for gap in columns.gaps):
        return False
    return sum(map(_holds_rows, bands)) <= len(bands) / 3


def _holds_rows(band: list[_Row]) -> bool:
    """Whether the lines between two rules are several rows."""
    stacked = Counter(col for row in band for col in row.values)
    if any(count > 1 for count in stacked.values()):
        return True
    starts = [
        row
        for row in band
        if row.label and len(row.pieces) > 1 and all(_starts(p.text) for p in row.pieces)
    ]
    return len(starts) > _FEW_STARTS and len(starts) > 0.6 * len(band)


def _starts(text: str) -> bool:
    return not (text[0].islower() or text[0] in "(&" or BULLET.match(text))


def _opens_row(text: str) -> bool:
    """Whether a label starts a row although it is in lower case, as "of which" and "a)" do."""
    return not _starts(text) and ANY.pattern(_OWN_ROW).match(plain(text)) is not None


def _is_unfinished(text: str) -> bool:
    last = text.rpartition(" ")[2]
    is_word = last.islower() and len(last) > 1  # a single letter is rather a class: "Vitamin a"
    return bool(_OPEN_ENDED.search(text)) or (
        is_word and ANY.equals("labels.unfinished", plain(last))
    )


def _interlocked(band: list[_Row]) -> list[_Row]:
    """Join the lines that overlap, as figures do when set midway between those of their label."""
    rows = band[:1]
    for row in band[1:]:
        if row.top - rows[-1].y < _OVERLAP * row.size and not _clash(rows[-1], row):
            rows[-1].take(row)
        else:
            rows.append(row)
    return rows


def _clash(upper: _Row, lower: _Row) -> bool:
    """Whether joining two lines would put a value in one cell with something else."""
    return any(
        piece.first in other.values
        for own, other in ((upper, lower), (lower, upper))
        for piece in own.pieces
    )


def _ruled_rows(band: list[_Row]) -> list[_Row]:
    """The lines between two rules are one row, unless a blank line comes before a new label."""
    rows = band[:1]
    for row in band[1:]:
        upper = rows[-1]
        starts = row.label and len(row.pieces) > 1 and all(_starts(p.text) for p in row.pieces)
        if starts and upper.label and row.top - upper.y > _BLANK_LINE * row.size:
            rows.append(row)
        else:
            upper.take(row)
    return rows


class _Wrapping:
    """Tells the next line of a row from the next row, where no rule does."""

    def __init__(self, bands: list[list[_Row]], columns: Columns) -> None:
        rows = [row for band in bands for row in band]
        steps = [b.top - a.y for a, b in pairwise(rows) if a.values & b.values]
        steps = steps or [
            b.top - a.y for a, b in pairwise(rows) if b.label and _starts(b.label.text)
        ]
        self._pitch = median(steps) if steps else 0.0
        labels = [row.label.text for row in rows if row.label and len(row.pieces) > 1]
        led = bool(rows[0].label and _starts(rows[0].label.text))
        self._cased = led or sum(map(_starts, labels)) > len(labels) / 2
        self._margin = max((r.label.box.right for r in rows if r.label), default=0.0)
        self._margin = min(self._margin, columns.lefts[min(1, len(columns) - 1)])

    def rows(self, band: list[_Row]) -> list[_Row]:
        rows = [band[0]]
        for row, after in zip(band[1:], [*band[2:], None], strict=False):
            if self._goes_on(rows[-1], row, after):
                rows[-1].take(row)
            else:
                rows.append(row)
        return rows

    def _goes_on(self, upper: _Row, row: _Row, after: _Row | None) -> bool:
        step = row.top - upper.y
        if step > _MAX_LEADING * row.size or _clash(upper, row):
            return False
        if not row.label:
            spanning = any(piece.last > piece.first for piece in row.pieces)
            return upper.is_label_only if row.values else not (spanning or upper.is_label_only)
        if not upper.label:
            return False
        last, first = upper.label.phrases[-1], row.label.phrases[0]
        if last.text.endswith(":") or last.led or last.bold != first.bold:
            return False
        if _opens_row(first.text) or BULLET.match(first.text):
            return False
        if _is_unfinished(last.text) or (self._cased and not _starts(first.text)):
            return True
        nearer = not after or step < after.top - row.y - 0.5
        if step < _TIGHTER * self._pitch and (
            upper.is_label_only or (row.is_label_only and nearer)
        ):
            return True
        # A full line, then one that hangs further in than the next row does.
        full = last.right + first.words[0].width > self._margin and len(last.words) > 2
        hangs = first.left > last.left + 2 and not (
            after and after.label and after.label.box.left > first.left - 2
        )
        return full and hangs and (upper.is_label_only or row.is_label_only)


def _span_across(row: _Row, columns: Columns) -> None:
    for piece in row.pieces:
        if is_value(piece.text) and not all(gap.rules for gap in columns.gaps):
            continue
        room = Piece([], *columns.walled((piece.first, piece.last), piece.box.y))
        if not any(other.meets(room) for other in row.pieces if other is not piece):
            centred = abs(columns.centre((room.first, room.last)) - piece.box.x) < 2 * row.size
            if centred or not is_value(piece.text):
                piece.first, piece.last = room.first, room.last


def _span_down(
    groups: list[list[_Row]], borders: list[set[int]], pieces: list[Piece], width: int
) -> None:
    """Make one cell of those in a column that the rules between their rows leave out."""
    for col in range(width):
        runs = [list(groups[0])]
        for group, border in zip(groups[1:], borders, strict=True):
            if col in border:
                runs.append([])
            runs[-1] += group
        for run in runs:
            own = [piece for row in run for piece in row.pieces if piece.first == col]
            if len(run) < 2 or not own or not _is_one_cell(own, run):
                continue
            wide = Piece([], col, max(piece.last for piece in own))
            if any(p.meets(wide) and p not in own for row in run for p in row.pieces):
                continue
            numbers = [piece.row for row in run for piece in row.pieces]
            own[0].row, own[0].last_row = min(numbers), max(numbers)
            for piece in own[1:]:
                own[0].take(piece)
                pieces.remove(piece)


def _is_one_cell(own: list[Piece], run: list[_Row]) -> bool:
    if len(own) == 1:
        return True
    if any(is_value(piece.text) for piece in own):
        return False
    close = all(b.box.top - a.box.bottom < _WRAP_GAP * run[0].size for a, b in pairwise(own))
    return close and (len(own) < len(run) or not all(_starts(piece.text) for piece in own))
