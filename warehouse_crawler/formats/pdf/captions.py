"""Read the caption over a table, and the source and footnotes under it."""

from __future__ import annotations

from collections.abc import Iterator

from warehouse_crawler.core.relations import Note
from warehouse_crawler.formats.pdf.geometry import SAME_SIZE, SIMILAR_SIZE, Box, around
from warehouse_crawler.formats.pdf.lines import Line, Phrase, lines_of
from warehouse_crawler.formats.pdf.prose import is_caption, is_figure_caption, is_note
from warehouse_crawler.language.notes import kind_of_note
from warehouse_crawler.language.units import is_unit

_MAX_TITLE = 5  # lines
_MAX_NOTES = 40  # lines
_TOO_LONG_FOR_LEAD = 4  # words: "Table 3" in the margin has fewer
_HEADING_LINES = 3  # at most, or it is a paragraph; so many must be bold or large to count
_NOTE_LEADING = 0.6  # type sizes between the lines of one note; a wider gap ends it
_NOTE_GAP = 1.5  # type sizes: small print further below the table is not its note


def notes_around(
    box: Box, size: float, others: list[Phrase], room: Box, page: int
) -> tuple[list[Note], Box]:
    """Return a table's notes, and the box that holds it and them.

    *size* is that of the table's type, *others* are the phrases that belong to no table, and
    *room* reaches to the tables above and below.
    """
    near = lines_of(p for p in others if p.shared_width(box) > 0 and room.top < p.y < room.bottom)
    under = [line for line in near if line.y > box.bottom]
    above = _caption([line for line in near if line.y < box.top], box, size)
    lead = [p for p in others if above and abs(p.y - above[0].y) < 2 and p.right <= above[0].left]
    # "Table 3", in the margin
    if lead and is_caption(lead[-1].text) and len(lead[-1].words) < _TOO_LONG_FOR_LEAD:
        above[0] = Line.of([lead[-1], *above[0].phrases])
    # Some houses set the caption under the table, where the next table's may stand too.
    titled = bool(above) and is_caption(above[0].text)
    next_one = bool(under) and room.bottom - under[0].bottom < 4 * size
    below = _foot(under, box, size, may_name=not titled and not next_one)
    notes = _notes(below, around([box, *below]))
    if any(is_caption(text) for _, text in notes):
        above, notes = [], [("title" if is_caption(text) else kind, text) for kind, text in notes]
    found = [
        Note(kind=kind, text=text, place=f"page {page}") for kind, text in (*_titles(above), *notes)
    ]
    return found, around([box, *above, *below])


def _caption(lines: list[Line], box: Box, size: float) -> list[Line]:
    """Take the lines from "Table 3" down or, with no such line, a heading that stands alone."""
    block: list[Line] = []
    edge = box.top
    for line in reversed(lines[-_MAX_TITLE - 1 :]):
        if edge - line.bottom > (1.8 if block else 3.5) * max(size, line.size) or is_note(
            line.text
        ):
            break
        block.insert(0, line)
        edge = line.top
        if is_caption(line.text):
            return block
    title: list[Line] = []
    for line in reversed(block):
        last = title[0] if title else None
        if last and not is_unit(last.text) and not last.text.startswith("("):
            alike = abs(line.size - last.size) < SAME_SIZE and _is_bold(line) == _is_bold(last)
            if not alike or last.top - line.bottom > 0.6 * line.size:
                break
        title.insert(0, line)
    if not title or len(title) > _HEADING_LINES:
        return []
    stands_out = _is_bold(title[0]) or title[0].size > size + 0.5
    sentence = title[-1].text.endswith(".") or title[0].text[0].islower()
    return title if not sentence and (stands_out or len(title) < _HEADING_LINES) else []


def _is_bold(line: Line) -> bool:
    return line.phrases[-1].bold


def _titles(lines: list[Line]) -> Iterator[tuple[str, str]]:
    units = [line for line in lines[-1:] if is_unit(line.text) and not line.text[0].islower()]
    if title := " ".join(line.text for line in lines if line not in units):
        yield "title", title
    yield from (("unit", line.text) for line in units)


def _kind(line: Line) -> str | None:
    """Return the kind of note that a line starts, if its wording shows one."""
    kind = kind_of_note(line.text, above=False)
    return kind if kind != "note" or is_note(line.text) else None


def _foot(lines: list[Line], box: Box, size: float, may_name: bool) -> list[Line]:
    taken: list[Line] = []
    edge = box.bottom
    for line in lines[:_MAX_NOTES]:
        gap = (line.top - edge) / max(size, line.size)
        if is_caption(line.text):
            if not may_name or taken or gap > 2 or is_figure_caption(line.text):
                break
        elif _kind(line):
            if gap > (3 if is_note(line.text) or not taken else 1.5):
                break
        elif taken:
            if gap > _NOTE_LEADING or abs(line.size - taken[-1].size) > SIMILAR_SIZE:
                break
        elif gap > _NOTE_GAP or line.size > size - 0.4:
            break
        taken.append(line)
        edge = line.bottom
    return taken


def _notes(lines: list[Line], box: Box) -> list[tuple[str, str]]:
    notes: list[tuple[str, str]] = []
    for at, line in enumerate(lines):
        kind, last = _kind(line), lines[at - 1]
        full = last.right + line.phrases[0].words[0].width + line.size > box.right
        broken = (
            full
            and not last.text.endswith(".")
            and line.text[0].isalnum()
            and line.text[0].isascii()
        )
        wraps = full or line.text[0].islower() or last.text.endswith((":", ","))
        if notes and not is_note(line.text) and (broken or (wraps and not kind)):
            notes[-1] = notes[-1][0], f"{notes[-1][1]} {line.text}"
        else:
            notes.append((kind or "note", line.text))
    return notes
