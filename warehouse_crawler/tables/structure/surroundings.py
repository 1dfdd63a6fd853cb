"""Give the text around tables to the tables that it speaks of, as titles and notes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from warehouse_crawler.core.relations import Note
from warehouse_crawler.core.text import squeeze
from warehouse_crawler.formats.ranges import Range, address
from warehouse_crawler.language import ANY, Language
from warehouse_crawler.language.marks import note_mark
from warehouse_crawler.language.notes import (
    NAVIGATION,
    NOTE,
    kind_of_note,
    opens_as,
)
from warehouse_crawler.language.notes import TITLE as NUMBERED
from warehouse_crawler.language.periods import YEAR
from warehouse_crawler.language.words import plain
from warehouse_crawler.tables.structure.detect import Detector
from warehouse_crawler.tables.structure.model import TITLE
from warehouse_crawler.tables.structure.sheet import Sheet

_LONGEST_MARK = 3  # characters; a longer lead is a key, and takes a colon
_MAY_BE_TITLE = 0.3  # the model's belief, above which a line goes with the table below it
_LONGEST_TITLE = 400  # characters
_IS_TITLE = 0.4  # the belief above which a line is a title
_FULL_LINE = 50  # characters; a shorter note was not broken to fit the page
_WORDED = re.compile(rf"[^\W\d]|%|^{YEAR}$|^{YEAR} ?[-–/=]|[./]{YEAR}$")
_REMARK = re.compile(
    r"^[^:]{0,30}:(?:.{0,18}$|.{0,12}\d)|https?:|www\.|@"
    r"|\w{3}\.$|\w{3}\. [A-Z]\w* \w|^[\d./-]{8,10}$"
)
MAX_LINES = 2000
# A mark or a key, which makes one line with the cell after it.
_LEAD = (
    r"\W{0,2}\w{0,2}\W{0,2}|[^\W\d]{1,12}(?: \w+)? ?:"
    r"|<notes.source>|<notes.note>|<notes.scope>|<notes.title_key>|<units.stated>"
)


@dataclass
class Line:
    """A run of text outside the tables: a cell, or a key or a mark with the cell after it."""

    row: int
    col: int
    cells: list[int]
    text: str
    title: float  # the classifier's belief


_Lines = list[tuple[Line, bool]]  # each with whether it stands above its table


def note_place(sheet: Sheet, cell: int) -> str:
    position = sheet.position(cell)
    place = sheet.grid.places.get(position, {})
    return f"page {place['page']}" if "page" in place else place.get("xpath") or address(*position)


def surroundings(detector: Detector, areas: list[Range]) -> list[list[tuple[Note, list[int]]]]:
    """Return, for each table, its notes with the cells that they were read from."""
    found: list[list[tuple[Line, bool]]] = [[] for _ in areas]
    subtitle_row = -1
    for line in _lines(detector, areas):
        for index in _owners(line, areas, detector.sheet.language, line.row == subtitle_row):
            found[index].append((line, line.row <= areas[index].top))
            subtitle_row = line.row + 1 if line.row + 2 == areas[index].top else subtitle_row
    for index in range(1, len(areas)):
        if areas[index].top > areas[0].bottom:
            found[index][:0] = _inherited(found[0], found[index], detector.sheet.language)
    return [list(_notes(detector.sheet, lines)) for lines in found]


def _inherited(first: _Lines, later: _Lines, language: Language) -> _Lines:
    """Return the heading of a sheet's first table, less what a later one says again for itself.

    A table with one line of its own, such as "Women", replaces only the first table's last line.
    """
    heading = [line for line, above in first if above]
    own = [line for line, above in later if above and line not in heading]
    replaced = sorted({line.row for line in heading})[::-1][: len({line.row for line in own})]
    if any(opens_as(NUMBERED, line.text, language) for line in own):
        replaced += [line.row for line in heading if opens_as(NUMBERED, line.text, language)][-1:]
    end = min(replaced, default=np.inf)
    return [(line, True) for line in heading if line.row < end and (line, True) not in later]


def _lines(detector: Detector, areas: list[Range]) -> Iterator[Line]:
    sheet = detector.sheet
    outside = sheet.own >= 0
    for area in areas:
        outside[area.slices] = False
    line = None
    for row, col in np.argwhere(outside)[:MAX_LINES].tolist():
        cell = int(sheet.own[row, col])
        text = sheet.text(cell).strip()
        if (
            line
            and line.row == row
            and len(line.cells) == 1
            and sheet.language.pattern(_LEAD).fullmatch(plain(line.text))
        ):
            colon = ":" if len(line.text) > _LONGEST_MARK and line.text[-1].isalpha() else ""
            line.text, line.cells = f"{line.text}{colon} {text}", [*line.cells, cell]
            continue
        if line and _says_something(line.text, sheet.language):
            yield line
        title = float(detector.beliefs_in(Range(row, col, row, col))[0, 0, TITLE])
        line = Line(row, col, [cell], text, title)
    if line and _says_something(line.text, sheet.language):
        yield line


def _says_something(text: str, language: Language) -> bool:
    return bool(_WORDED.search(text)) and not opens_as(NAVIGATION, text, language)


def _owners(line: Line, areas: list[Range], language: Language, is_subtitle: bool) -> list[int]:
    """*is_subtitle*: the line stands between a table and a line that heads it."""
    if len(areas) == 1:
        return [0]
    every = range(len(areas))
    above = [at for at in every if areas[at].bottom < line.row]
    below = [at for at in every if areas[at].top >= line.row]
    kind = kind_of_note(squeeze(line.text), True, language)
    heads = kind in ("title", "unit") or (kind is None and line.title > _MAY_BE_TITLE)
    heads |= kind is None and is_subtitle and bool(above)
    if below and (heads or not above):
        top = min(areas[at].top for at in below)
        beside = [at for at in below if areas[at].top <= top + 1]
        if not above and not (heads and line.row >= top - 2 and len(beside) > 1):
            return beside
        return [_nearest(line, areas, beside)]
    if above and not below:  # notes at the foot of the sheet are those of all its tables
        return list(every)
    bottom = max((areas[at].bottom for at in above), default=line.row)
    return [
        _nearest(line, areas, [at for at in above if areas[at].bottom == bottom] or list(every))
    ]


def _nearest(line: Line, areas: list[Range], among: list[int]) -> int:
    return min(among, key=lambda at: max(areas[at].left - line.col, line.col - areas[at].right, 0))


def _notes(sheet: Sheet, lines: list[tuple[Line, bool]]) -> Iterator[tuple[Note, list[int]]]:
    kinds = [kind_of_note(squeeze(line.text), above, sheet.language) for line, above in lines]
    open_ = [
        at
        for at, kind in enumerate(kinds)
        if kind is None and len(lines[at][0].text) < _LONGEST_TITLE
    ]
    titles = {at for at in open_ if lines[at][0].title > _IS_TITLE}
    if not titles and "title" not in kinds and open_:
        titles = {max(open_, key=lambda at: lines[at][0].title)}
    # What stands between a title and its table is a subtitle.
    first = min((at for at, kind in enumerate(kinds) if at in titles or kind == "title"), default=0)
    titles |= {at for at in open_ if at > first and not is_remark(lines[at][0].text)}
    last: tuple[Note, list[int]] | None = None
    for at, (line, above) in enumerate(lines):
        place = note_place(sheet, line.cells[0])
        kind = kinds[at] or ("title" if at in titles else "note")
        if last and kind == "note" and not above and _continues(last[0], line, lines[at - 1][0]):
            last[0]["text"] += " " + squeeze(line.text)
            last[1].extend(line.cells)
            continue
        for note in split_note(line.text, kind, place, sheet.language):
            last = note, list(line.cells)
            yield last


def is_remark(text: str) -> bool:
    """Whether a line over a table is "Released: 3 May", a link or a sentence, and so no title."""
    return _REMARK.search(text) is not None


def _continues(note: Note, line: Line, before: Line) -> bool:
    """Whether a line is the rest of a note that was broken to fit the page."""
    if line.row != before.row + 1 or opens_as(NOTE, line.text):
        return False
    bare_heading = note["kind"] == "source" and note["text"].endswith(":")
    return bare_heading or (
        line.text[0].islower() and note["text"][-1] not in ".;" and len(note["text"]) > _FULL_LINE
    )


def split_note(text: str, kind: str, place: str | None, language: Language = ANY) -> list[Note]:
    """One cell often holds several notes, a line each."""
    notes: list[Note] = []
    for part in filter(None, map(squeeze, text.splitlines())):
        own = kind_of_note(part, kind == "title", language) if notes else kind
        starts = own not in (None, "note", "title") or opens_as(NOTE, part, language)
        if not notes or (starts and (own != "footnote" or note_mark(part))):
            notes.append(Note(kind=own or "note", text=part, place=place))
        else:
            notes[-1]["text"] += " " + part
    return notes
