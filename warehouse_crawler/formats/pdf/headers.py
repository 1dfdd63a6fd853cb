"""Find the lines that head a table's columns, and stack them into cells with their spans."""

from __future__ import annotations

from itertools import pairwise

from warehouse_crawler.formats.pdf.cells import Piece
from warehouse_crawler.formats.pdf.columns import Columns, Span
from warehouse_crawler.formats.pdf.geometry import Rule
from warehouse_crawler.formats.pdf.lines import Line, Phrase, is_figure

_MAX_LINES = 12
_WIDE_SPACE = 0.4  # of the font's size: wider than a typed space, so it parts two headings
_OFF_CENTRE = 1.2  # of its height: how far a heading may stand from the middle of its columns
_UNLIKELY_FIT = 3  # so many parts seldom fit the columns by chance, so they get more slack


def is_data(line: Line, columns: Columns) -> bool:
    beyond = [phrase for phrase in line.phrases if columns.span(phrase)[0]]
    figures = sum(is_figure(phrase.text) for phrase in beyond)
    if all(phrase.text[0] in "([" for phrase in beyond):
        return False  # units, or the numbers of the columns
    return figures > 0 and figures >= len(beyond) / 3


def header_length(lines: list[Line], columns: Columns, across: list[Rule]) -> int:
    """Return how many lines the header takes."""
    data = [is_data(line, columns) for line in lines]
    labelled = [columns.span(line.phrases[0])[0] == 0 for line in lines]
    cuts = [
        at
        for at, (upper, lower) in enumerate(pairwise(lines), 1)
        if _is_closed(columns, [rule for rule in across if upper.y < rule.at < lower.y])
    ]
    records = [
        at
        for at, line in enumerate(lines)
        if data[at]
        and (labelled[at] or (at and labelled[at - 1] and line.shared_height(lines[at - 1]) > 1))
    ]
    if cuts and cuts[0] <= _MAX_LINES and sum(at < cuts[0] for at in records) <= 1:
        end = cuts[0]
        if all(data[:end]) and labelled[0] and len(cuts) > 2 and not _stands_out(lines):
            return 0  # the first of many ruled rows of figures
        for cut in cuts[1:4]:
            unnamed = len(_named(lines[:end], columns)) < len(columns) - 1
            more = any(len(line.phrases) > 1 for line in lines[end:cut])
            rows = sum(end <= at < cut for at in records)
            blank_stub = not any(labelled[end:cut]) and not any(data[end:cut]) and any(data)
            if rows or cut > _MAX_LINES or not (blank_stub or (more and unnamed)):
                break
            end = cut
        if end < len(lines) - 1 or data[-1] or end <= len(lines) / 2 or len(cuts) == 1:
            return end
    end = (records or [at for at, each in enumerate(data) if each] or [0])[0]
    if not any(data) or end > _MAX_LINES:
        return 1
    while end and len(lines[end - 1].phrases) == 1 and labelled[end - 1]:
        end -= 1  # a section's heading, or the start of the first label
    return end


def _is_closed(columns: Columns, rules: list[Rule]) -> bool:
    return len({col for rule in rules for col in columns.covered(rule)}) == len(columns)


def _stands_out(lines: list[Line]) -> bool:
    return lines[0].phrases[-1].bold and not lines[1].phrases[-1].bold


def _named(lines: list[Line], columns: Columns) -> set[int]:
    """Return the columns of data that have a heading to themselves."""
    spans = (columns.span(phrase) for line in lines for phrase in line.phrases)
    return {first for first, last in spans if first == last and first}


def header_pieces(lines: list[Line], columns: Columns, across: list[Rule]) -> list[Piece]:
    """Return the header's cells. One with nothing over or under it takes those rows too."""
    rows = [_line_pieces(line, lines, columns, across) for line in lines]
    for at in reversed(range(len(rows) - 1)):
        _spread(rows[at], [piece for row in rows[at + 1 :] for piece in row], columns)
    pieces: list[Piece] = []
    for at, row in enumerate(rows):
        later = [piece for each in rows[at:] for piece in each]
        for piece in row:
            over = [each for each in pieces if each.meets(piece)]
            upper = max(over, key=lambda each: each.box.bottom, default=None)
            if upper and _goes_on(upper, piece, later, across):
                upper.take(piece)
            else:
                piece.row = max((each.row + 1 for each in over), default=0)
                pieces.append(piece)
    depth = max((piece.row for piece in pieces), default=0)
    for piece in pieces:
        under = (each.row - 1 for each in pieces if each.meets(piece) and each.row > piece.row)
        piece.last_row = min(under, default=depth)
    _keep_under_rules(pieces, across)
    return pieces


def _keep_under_rules(pieces: list[Piece], across: list[Rule]) -> None:
    """A heading does not take a row from which a rule parts it."""
    for piece in pieces:
        box = piece.box
        ys = [rule.at for rule in across if rule.start < box.x < rule.end]
        for other in pieces:
            if other.row == other.last_row and piece.row < piece.last_row:
                y = other.box.y
                if other.row == piece.row and any(y < at < box.y for at in ys):
                    piece.row += 1
                elif other.row == piece.last_row and any(box.y < at < y for at in ys):
                    piece.last_row -= 1


def _line_pieces(
    line: Line, lines: list[Line], columns: Columns, across: list[Rule]
) -> list[Piece]:
    pieces: list[Piece] = []
    for whole in line.phrases:
        for phrase in _cut_if_tight(whole, line is lines[-1], columns):
            piece = Piece([phrase], *columns.span(phrase))
            if pieces and pieces[-1].last >= piece.first:
                if pieces[-1].first < piece.first:
                    pieces[-1].last = piece.first - 1
                elif piece.last > pieces[-1].last:
                    piece.first = pieces[-1].last + 1
                else:
                    pieces[-1].take(piece)
                    continue
            pieces.append(piece)
    for piece in pieces:
        _widen_to_rules(piece, lines, columns, across)
    return pieces


def _widen_to_rules(piece: Piece, lines: list[Line], columns: Columns, across: list[Rule]) -> None:
    """Give a heading the columns between the rules at its sides, or over the rule under it."""
    box = piece.box
    walled = columns.walled((piece.first, piece.last), box.y)
    for first, last in (walled, _underlined(piece, lines, columns, across)):
        beside = [
            phrase
            for line in lines
            for phrase in line.phrases
            if phrase.shared_width(box) < 0
            and Piece([], first, last).meets(Piece([], *columns.span(phrase)))
            and not _is_ruled_off(box.y, phrase, across)
        ]
        centred = abs(columns.centre((first, last)) - box.x) < 2 * box.height
        merged = all(gap.rules for gap in columns.gaps[first:last])
        over_all = first and all(phrase.y > box.bottom for phrase in beside)
        if not beside or (over_all and (centred or merged)):
            piece.first, piece.last = min(piece.first, first), max(piece.last, last)


def _is_ruled_off(y: float, phrase: Phrase, across: list[Rule]) -> bool:
    low, high = sorted((y, phrase.y))
    return any(low < rule.at < high and rule.start < phrase.x < rule.end for rule in across)


def _cut_if_tight(phrase: Phrase, is_lowest: bool, columns: Columns) -> list[Phrase]:
    """Headings of narrow columns may stand as close as the words of one that spans them."""
    parts = columns.cut(phrase)
    wide = all(b.left - a.right > _WIDE_SPACE * phrase.size for a, b in pairwise(parts))
    slack = 1.5 if len(parts) < _UNLIKELY_FIT else phrase.size / 2
    set_apart = (wide and not phrase.words[0].fixed) or all(columns.fits(p, slack) for p in parts)
    return parts if is_lowest or set_apart else [phrase]


def _underlined(piece: Piece, lines: list[Line], columns: Columns, across: list[Rule]) -> Span:
    """Return the columns of the short rule that is drawn under a heading."""
    box = piece.box
    under = [line.y for line in lines if line.y > box.bottom]
    for rule in across if under else ():
        if box.y < rule.at < under[0] and rule.start < box.x < rule.end:
            covered = columns.covered(rule)
            if covered and covered[0]:
                return covered[0], covered[-1]
    return piece.first, piece.last


def _spread(row: list[Piece], below: list[Piece], columns: Columns) -> None:
    """Widen the headings that no rule bounds, over the columns on which they are centred."""
    row = [piece for piece in row if piece.first]
    if not row or any(piece.text.endswith("-") for piece in row) or _share_out(row, below, columns):
        return
    for at, piece in enumerate(row):
        box = piece.box
        low = row[at - 1].last + 1 if at else 1
        high = row[at + 1].first - 1 if at + 1 < len(row) else len(columns) - 1
        off = abs(columns.centre((piece.first, piece.last)) - box.x)
        in_gap = not columns.lefts[piece.first] < box.x < columns.rights[piece.last]
        alone = len(row) == 1 and abs(columns.centre((low, high)) - box.x) < 1.5 * box.height
        if not (piece.last > piece.first or in_gap or (alone and _is_level(below))):
            continue
        options = [
            (first, last)
            for first in range(low, piece.first + 1)
            for last in range(piece.last, high + 1)
            if abs(columns.centre((first, last)) - box.x) < max(off, _OFF_CENTRE * box.height)
            and not any(gap.is_ruled_at(box.y) for gap in columns.gaps[first:last])
            and _keeps_whole((first, last), below)
            and all(_is_nearest(piece, row, columns.centre((c, c))) for c in (first, last))
        ]
        if options:
            piece.first, piece.last = max(options, key=lambda span: span[1] - span[0])


def _is_nearest(piece: Piece, row: list[Piece], x: float) -> bool:
    return all(abs(piece.box.x - x) <= 1.6 * abs(other.box.x - x) for other in row)


def _is_level(below: list[Piece]) -> bool:
    """Whether most columns have a heading on the first line: none is then the start of a longer."""
    top = min(piece.box.y for piece in below)
    return sum(piece.box.y < top + 2 for piece in below) > len({p.first for p in below}) / 2


def _keeps_whole(span: Span, below: list[Piece]) -> bool:
    return not any(p.first < span[0] <= p.last or p.first <= span[1] < p.last for p in below)


def _share_out(row: list[Piece], below: list[Piece], columns: Columns) -> bool:
    """Where the headings below repeat, as Men Women Men Women, each series has one above."""
    texts = [
        tuple(piece.text for piece in below if piece.first <= col <= piece.last)
        for col in range(len(columns))
    ]
    for start in range(row[0].first, 0, -1) if len(row) > 1 else ():
        for size in range(2, (len(columns) - start) // len(row) + 1):
            spans = [(start + at * size, start + (at + 1) * size - 1) for at in range(len(row))]
            series = {tuple(texts[first : last + 1]) for first, last in spans}
            fits = all(a <= p.first and p.last <= b for p, (a, b) in zip(row, spans, strict=True))
            if fits and len(series) == 1 and all(one := series.pop()) and len(set(one)) > 1:
                for piece, span in zip(row, spans, strict=True):
                    piece.first, piece.last = span
                return True
    return False


def _goes_on(upper: Piece, lower: Piece, later: list[Piece], across: list[Rule]) -> bool:
    """Whether a line is the rest of the heading above it."""
    box = lower.box
    if any(upper.box.bottom - 3 < r.at < box.y and r.start < box.x < r.end for r in across):
        return False
    if (upper.first, upper.last) == (lower.first, lower.last):
        return True
    others = (piece for piece in later if piece is not lower and piece.meets(upper))
    return all(piece.box.y > box.bottom for piece in others) and not any(
        piece.box.shared_height(upper.box) > 0 for piece in later if piece is not lower
    )
