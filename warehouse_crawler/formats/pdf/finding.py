"""Find the tables of one page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from warehouse_crawler.core.relations import Note
from warehouse_crawler.formats.pdf.captions import notes_around
from warehouse_crawler.formats.pdf.cells import Printed
from warehouse_crawler.formats.pdf.columns import Columns
from warehouse_crawler.formats.pdf.frames import frames_in, stacks_in
from warehouse_crawler.formats.pdf.geometry import Box, Drawing, Rule, View, around, joined_rules
from warehouse_crawler.formats.pdf.headers import header_length, header_pieces, is_data
from warehouse_crawler.formats.pdf.lines import (
    Line,
    Phrase,
    is_figure,
    is_value,
    lines_of,
    phrases_of,
    typed_rules,
)
from warehouse_crawler.formats.pdf.prose import is_caption, is_note
from warehouse_crawler.formats.pdf.regions import Regions
from warehouse_crawler.formats.pdf.rejection import is_fragment, is_table
from warehouse_crawler.formats.pdf.rows import body_pieces

_MARGIN = 0.1  # of the page's height, at its head and foot: where running heads and folios stand
_SAME_HEIGHT = 20  # points: tables whose tops are this close are read from left to right
_DOUBLE_RULE = 12  # points: two rules this close, with no text between, are one
_INDENT = 20  # points: the deepest indent of a paragraph's first line
_STRAY_WORDS = 3  # a phrase of so few may be a page number or running head, not body text
_TOO_TALL_FOR_HEADER = 5  # lines: a band of so many is the body of something
_HEADER_GAP = 4  # type sizes, between a header that is set apart and its first row
_LABEL_WORDS = 4  # a first column with more words to the line reads as prose


@dataclass(eq=False)
class _Candidate:
    lines: list[Line]
    drawing: Drawing
    framed: bool

    @property
    def phrases(self) -> list[Phrase]:
        return [phrase for line in self.lines for phrase in line.phrases]


def tables_on(view: View) -> list[Printed]:
    """Return the tables of a page from the top down, with any rows that may continue one."""
    words, across, down = typed_rules(view.words)
    if across or down:
        across, down = view.drawing.across + across, view.drawing.down + down
        drawing = replace(view.drawing, across=joined_rules(across), down=joined_rules(down))
        view = replace(view, drawing=drawing)
    phrases = phrases_of(words, view.drawing.down)
    page = _Page(view, phrases)
    page.take_frames()
    page.take_outgrown()
    page.take_stacks()
    page.take_regions()
    page.take_headers()
    return page.finish()


class _Page:
    def __init__(self, view: View, phrases: list[Phrase]) -> None:
        self._view, self._phrases = view, phrases
        self._tables: dict[Printed, set[Phrase]] = {}

    def _free(self) -> list[Phrase]:
        taken = set().union(*self._tables.values())
        return [phrase for phrase in self._phrases if phrase not in taken]

    def take_frames(self) -> None:
        for box, drawing in frames_in(self._view.drawing):
            if any(box.holds(table.box) for table in self._tables):
                continue  # a border around tables
            inside = [phrase for phrase in self._phrases if box.holds(phrase)]
            for lines in _without_remarks(lines_of(inside), drawing, box):
                self._take(_Candidate(lines, drawing, framed=True))

    def take_regions(self) -> None:
        for lines in Regions(self._view, self._free()):
            self._take(self._unframed(lines))

    def take_stacks(self) -> None:
        """Take the tables of words between rules across: their cells may look like prose."""
        for rules in stacks_in(self._view.drawing):
            for lines in _worded_runs(rules, self._free()):
                self._take(self._unframed(lines))

    def _take(self, candidate: _Candidate) -> None:
        box = around(candidate.lines)
        if not any(box.overlaps(t.box) for t in self._tables) and (table := self._table(candidate)):
            self._tables[table] = set(candidate.phrases)

    def take_outgrown(self) -> None:
        """Replace the frames that hold only a part of their table."""
        free = set(self._free())
        for lines in Regions(self._view, self._phrases) if self._tables else ():
            own = {phrase for line in lines for phrase in line.phrases}
            parts = [table for table, phrases in self._tables.items() if phrases & own]
            if not parts or not _outgrows(lines, free, parts):
                continue
            self._join(parts, own)

    def take_headers(self) -> None:
        """Join a table that has no header to a few rows of words that stand just over it."""
        for parts in pairwise(sorted(self._tables, key=lambda table: table.box.top)):
            if all(each in self._tables for each in parts) and _heads(*parts):
                self._join(parts, set())

    def _join(self, parts: Sequence[Printed], others: set[Phrase]) -> None:
        candidate = self._unframed(lines_of(others.union(*(self._tables[t] for t in parts))))
        if (table := self._table(candidate)) and not table.fragment:
            for part in parts:
                del self._tables[part]
            self._tables[table] = set(candidate.phrases)

    def _unframed(self, lines: list[Line]) -> _Candidate:
        size = lines[0].size
        return _Candidate(
            lines, self._view.drawing.within(around(lines).grown(size, 2 * size)), False
        )

    def _table(self, candidate: _Candidate) -> Printed | None:
        lines, drawing, view = candidate.lines, candidate.drawing, self._view
        if len(lines) < 2 and (not lines or lines[0].top > view.box.height / 4):
            return None
        columns = Columns(lines, drawing.down)
        if len(columns) < 2:
            return None
        length = header_length(lines, columns, drawing.across)
        header = header_pieces(lines[:length], columns, drawing.across)
        depth = max((piece.last_row + 1 for piece in header), default=0)
        body = body_pieces(lines[length:], columns, drawing.across, depth)
        table = Printed(header + body, columns, depth, around(lines), candidate.framed)
        table.page, table.to_display, table.recognised = (
            view.number,
            view.to_display,
            view.recognised,
        )
        own = set(candidate.phrases)
        table.notes, _ = self._notes(table, [p for p in self._free() if p not in own])
        if is_table(table, drawing):
            return table
        table.fragment = True
        return table if is_fragment(table) and table.box.top < view.box.height / 4 else None

    def _notes(self, table: Printed, others: list[Phrase]) -> tuple[list[Note], Box]:
        """Look no further than the tables above and below."""
        stacked = [
            t.box for t in self._tables if t is not table and t.box.shared_width(table.box) > 0
        ]
        top = max((box.bottom for box in stacked if box.y < table.box.top), default=0)
        end = min((box.top for box in stacked if box.y > table.box.bottom), default=float("inf"))
        size = median(piece.phrases[0].size for piece in table.pieces)
        room = Box(table.box.left, top, table.box.right, end)
        return notes_around(table.box, size, others, room, table.page)

    def finish(self) -> list[Printed]:
        free, page = self._free(), self._view.box
        text = page.grown(0, -_MARGIN * page.height)
        tables = sorted(
            self._tables, key=lambda table: (round(table.box.top / _SAME_HEIGHT), table.box.left)
        )
        for table in tables:
            table.notes, whole = self._notes(table, free)
            body = [
                phrase for phrase in free if text.holds(phrase) and len(phrase.words) > _STRAY_WORDS
            ]
            table.opens_page = len(lines_of(p for p in body if p.y < whole.top)) < 2
            table.closes_page = len(lines_of(p for p in body if p.y > whole.bottom)) < 2
        return tables


def _outgrows(lines: list[Line], free: set[Phrase], parts: list[Printed]) -> bool:
    """Whether rows of figures, the labels of rows, or the header lie outside the frames."""
    box = around(part.box for part in parts)
    outside = [line for line in lines if free.issuperset(line.phrases) and len(line.phrases) > 1]
    records = [line for line in outside if is_data(line, parts[0].columns)]
    if any(len(line.phrases) >= len(parts[0].columns) - 1 for line in records):
        return True
    if len(parts) > 1:
        return False
    over = [line for line in outside if 0 < box.top - line.bottom < 2 * line.size]
    if over and not parts[0].depth:
        return True
    beside = [
        line
        for line in lines
        if box.top < line.y < box.bottom
        and not free.issuperset(line.phrases)
        and (
            (line.phrases[0] in free and is_value(line.phrases[1].text))
            or (line.phrases[-1] in free and is_figure(line.phrases[-1].text))
        )
    ]
    return len(beside) > max(1, 0.6 * len({piece.row for piece in parts[0].body}))


def _heads(upper: Printed, lower: Printed) -> bool:
    if lower.depth or (lower.notes[:1] and lower.notes[0]["kind"] == "title"):
        return False
    gap = (lower.box.top - upper.box.bottom) / lower.pieces[0].phrases[0].size
    is_over = 0 < gap < _HEADER_GAP and upper.box.shared_width(lower.box) > lower.box.width / 2
    is_worded = not any(is_figure(piece.text) for piece in upper.pieces)
    return is_over and is_worded and upper.height < _TOO_TALL_FOR_HEADER


def _worded_runs(rules: list[Rule], phrases: list[Phrase]) -> Iterator[list[Line]]:
    """Yield the lines of each series of bands that starts with a header, and has few figures."""
    run: list[list[Line]] = []
    for upper, lower in pairwise([*rules, rules[-1]]):
        box = Box(upper.start, upper.at, upper.end, lower.at)
        band = lines_of(filter(box.holds, phrases))
        if not band and 0 < box.height < _DOUBLE_RULE:
            continue
        parted = any(len(line.phrases) > 1 for line in band)
        fits = band and not any(is_caption(line.text) or is_note(line.text) for line in band)
        if fits and (
            parted or len(band) == 1 if run else parted and len(band) < _TOO_TALL_FOR_HEADER
        ):
            run.append(band)
            continue
        while run and len(run[-1]) == len(run[-1][0].phrases) == 1:
            run.pop()
        lines = [line for each in run for line in each]
        figures = sum(any(is_figure(p.text) for p in line.phrases[1:]) for line in lines)
        if len(run) > 1 and figures < len(lines) / 5 and not _is_text_in_columns(run):
            yield lines
        run = []


def _is_text_in_columns(bands: list[list[Line]]) -> bool:
    """Whether a band's first column is prose too, as between a page's head rule and foot rule."""
    for band in bands:
        margin = around(band).left + _INDENT
        long = sum(
            line.left < margin and len(line.phrases[0].words) > _LABEL_WORDS for line in band
        )
        if long > max(4, len(band) / 2):
            return True
    return False


def _without_remarks(lines: list[Line], drawing: Drawing, box: Box) -> Iterator[list[Line]]:
    """Leave out the captions and notes inside a frame; one in its middle parts two tables."""
    inner = [rule for rule in drawing.down if box.left + 5 < rule.at < box.right - 5]
    bands = [lines[:1]] if lines else []
    for upper, lower in pairwise(lines):
        if any(upper.y < rule.at < lower.y for rule in drawing.across):
            bands.append([])
        bands[-1].append(lower)

    def is_open(band: list[Line]) -> bool:
        return not any(rule.start < line.y < rule.end for rule in inner for line in band)

    def is_lone(band: list[Line]) -> bool:
        apart = is_caption(band[0].text) or is_note(band[0].text)
        return is_open(band) and (apart or all(len(line.phrases) == 1 for line in band))

    part: list[list[Line]] = []
    for band in (*bands, None):
        if band and not (is_open(band) and (is_caption(band[0].text) or is_note(band[0].text))):
            if part or not is_lone(band):
                part.append(band)
            continue
        while part and is_lone(part[-1]):
            part.pop()
        if part:
            yield [line for each in part for line in each]
        part = []
