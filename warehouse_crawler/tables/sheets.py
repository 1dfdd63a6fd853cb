"""From a grid to its tables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from warehouse_crawler.core.relations import Finding, Problem
from warehouse_crawler.core.text import counted, squeeze
from warehouse_crawler.formats.grid import Grid
from warehouse_crawler.formats.ranges import Range, address
from warehouse_crawler.language.notes import kind_of_note
from warehouse_crawler.tables.figures.table import Table
from warehouse_crawler.tables.figures.weighing import unread_problems
from warehouse_crawler.tables.setting import Setting
from warehouse_crawler.tables.structure.detect import Detector, Found
from warehouse_crawler.tables.structure.edges import mended
from warehouse_crawler.tables.structure.layout import lay_out
from warehouse_crawler.tables.structure.plan import Plan
from warehouse_crawler.tables.structure.sheet import BLANK, NUMBER, TEXT, Sheet
from warehouse_crawler.tables.structure.surroundings import surroundings

_DENSE_ROW = 0.6  # of its cells; a title or a note fills less
_FULL = 0.9  # of a list's first two columns
_FEW_NUMBERS = 0.1  # of a list's cells
_SENTENCE = 60  # characters; a lone text this long is a note
_BLOCK_CONFIDENCE = 0.9  # in a range that was taken against the model's choice
_STRAY_NUMBERS = 10  # more than this outside every table are worth a word to the user


def tables_in(
    grid: Grid,
    plans: Sequence[Plan] | None = None,
    decimal: str | None = None,
    setting: Setting | None = None,
) -> list[Table]:
    """Find a grid's tables, in reading order. Each of *plans* replaces those that it overlaps.

    *decimal* is the decimal sign to assume where the numbers leave it open.
    """
    if not len(grid):
        return []
    sheet = Sheet(grid)
    detector = Detector(sheet)
    imposed: list[tuple[Found, Plan | None]] = [
        (Found(area, 1.0), plan)
        for plan in plans or ()
        if (area := sheet.tighten(sheet.from_grid(plan.range)))
    ]
    free = [
        (each, plan)
        for each, plan in _find(detector)
        if not any(each.area.overlaps(other.area) for other, _ in imposed)
    ]
    found = sorted(imposed + free, key=lambda each: each[0].area)
    notes = surroundings(detector, [each.area for each, _ in found]) if found else []
    tables = [
        Table(lay_out(detector, each.area, plan), own, each.confidence, decimal, setting)
        for (each, plan), own in zip(found, notes, strict=True)
    ]
    areas = [each.area for each, _ in found]
    for table in tables:
        table.neighbours = areas
    if tables and (stray := _stray_numbers(tables)):
        count, first = stray
        message = f"{counted(count, 'number')} from {first} on lie outside the sheet's tables"
        tables[0].findings.append(Finding("stray-numbers", message, count, False, "--range"))
    return tables


def _find(detector: Detector) -> Sequence[tuple[Found, Plan | None]]:
    """Return each table with what its format says of it. A bounded grid is one table."""
    sheet = detector.sheet
    if sheet.grid.bounded:
        if not (area := sheet.tighten(_without_remarks(sheet))):
            return []
        where, stated = sheet.to_grid(area), sheet.grid.header_rows or 0
        plan = Plan(where, stated - where.top) if where.top < stated <= where.bottom else None
        return [(Found(area, 1.0), plan)]
    found = detector.tables()
    if _is_list(sheet) and len(found) < 2:
        return [(Found(sheet.whole, 1.0), Plan(sheet.to_grid(sheet.whole), 1))]
    if _is_one_block(sheet) and [each.area for each in found] != [sheet.whole]:
        found = [Found(sheet.whole, _BLOCK_CONFIDENCE)]
    return [(each, None) for each in mended(sheet, found)]


def _is_one_block(sheet: Sheet) -> bool:
    """Whether the cells fill a rectangle, with no room for a title, a note or a second table."""
    filled = sheet.own >= 0
    if (
        min(filled.shape) < 2
        or sheet.to_grid(sheet.whole).height > len(filled)
        or len(sheet.cols) <= sheet.cols[-1] - sheet.cols[0]
    ):
        return False
    return bool(filled.mean(1).min() > _DENSE_ROW and (sheet.kind == NUMBER).any())


def _is_list(sheet: Sheet) -> bool:
    """Whether a sheet is only names under a header, like a list of codes."""
    kind = sheet.kind
    if min(kind.shape) < 2 or sheet.merges or sheet.rows[-1] - sheet.rows[0] >= len(kind):
        return False
    is_full = (kind[0] == TEXT).all() and (kind[:, :2] != BLANK).mean() > _FULL
    return bool(is_full and (kind[1:, 1:] == NUMBER).mean() < _FEW_NUMBERS)


def _without_remarks(sheet: Sheet) -> Range:
    """Leave out the title rows and note rows that were typed inside a table's frame."""
    top, _, bottom, right = sheet.whole

    def lone_text(row: int) -> str:
        cells = sheet.own[row][sheet.own[row] >= 0]
        is_lone = len(cells) == 1 and sheet.own[row, 0] >= 0 and sheet.kinds[cells[0]] == TEXT
        return squeeze(sheet.text(cells[0])) if is_lone and right else ""

    while top < bottom - 1 and lone_text(top):
        spans = sheet.spread[top, right] == sheet.own[top, 0]
        if not (spans or kind_of_note(lone_text(top), True, sheet.language)):
            break
        top += 1
    while bottom > top + 1 and (text := lone_text(bottom)):
        spans = sheet.spread[bottom, 1] == sheet.own[bottom, 0]
        if not (spans or kind_of_note(text, True, sheet.language) or len(text) > _SENTENCE):
            break
        bottom -= 1
    return Range(top, 0, bottom, right)


def _stray_numbers(tables: list[Table]) -> tuple[int, str] | None:
    """Return how many numbers are in no table, and the first of them, if they are many."""
    sheet = tables[0].layout.sheet
    stray = sheet.kinds[sheet.own] == NUMBER
    for table in tables:
        stray[table.layout.area.slices] = False
    # A number that opens a line of text is the mark of a footnote.
    stray[:, :-1] &= (sheet.kind[:, 1:] != TEXT) | (stray.sum(1) > 1)[:, None]
    if (count := int(stray.sum())) <= _STRAY_NUMBERS:
        return None
    return count, address(*sheet.position(sheet.own[stray][0]))


def problems_in(grid: Grid, tables: list[Table]) -> Iterator[Problem]:
    """Say that a sheet has no table, or that many of its numbers were left out of them."""
    where = f"sheet {grid.sheet!r}" if grid.sheet is not None else "the file"
    if not tables:
        yield Problem("empty", f"{where} holds no table" if len(grid) else f"{where} is empty")
        return
    yield from unread_problems(where, (each for table in tables for each in table.unread_columns()))
    if stray := _stray_numbers(tables):
        count, first = stray
        yield Problem(
            "doubt",
            f"{where} has {counted(count, 'number')} outside its tables, from {first} on. "
            "They gave no figures; look at the sheet if you need them.",
        )
