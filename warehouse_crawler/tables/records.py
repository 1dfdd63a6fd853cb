"""Delimited files that are a header and then records: no grid is built, and size is no limit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from warehouse_crawler.documents import Document
from warehouse_crawler.relations import Extracted, Note, Problem
from warehouse_crawler.tables.figures import arrays
from warehouse_crawler.tables.figures.context import Context, kind_of_note
from warehouse_crawler.tables.figures.flat import FlatTable
from warehouse_crawler.tables.figures.table import Table
from warehouse_crawler.tables.grid import Grid
from warehouse_crawler.tables.ranges import Range, address, column_letters
from warehouse_crawler.tables.readers.blocks import Block, blocks_of, read_blocks
from warehouse_crawler.tables.readers.delimited import (
    Dialect,
    detect_dialect,
    loose_quote,
    read_rows,
)
from warehouse_crawler.tables.sheets import problems_in, tables_in
from warehouse_crawler.tables.structure.sheet import FLAG, NUMBER, TEXT, YEAR, kind_of
from warehouse_crawler.tables.structure.surroundings import split_note
from warehouse_crawler.tables.values.periods import is_period
from warehouse_crawler.text import counted, squeeze

STREAMED = 2 << 20  # bytes; a larger file is judged by its head, and parsed by Arrow
MAX_LAID_OUT = 32 << 20  # a larger file is read as records, whatever its head looks like
_HEAD, _PREAMBLE, _FOOT = 1000, 40, 200  # rows
_SAMPLE = 4000  # texts of each column, from all over the file


@dataclass(frozen=True)
class _Top:
    start: int  # the index of the first record
    headers: list[str]  # as wide as the records; empty texts if the file has no header
    has_header: bool


class RecordFile:
    """The one table of a file of records."""

    sheet: str | None = None

    def __init__(
        self, document: Document, dialect: Dialect, head: list[list[str]], top: _Top, whole: bool
    ) -> None:
        self._document, self._dialect, self._top = document, dialect, top
        self._kept = list(blocks_of(head, top.start)) if whole else None
        self._first = top.start - top.has_header
        self.notes = _notes(enumerate(head[: self._first]), above=True)
        self.irregular = 0  # records with more fields than the header
        self._lost: Problem | None = None
        sample, self._end = self._survey()
        used = [at for at, texts in enumerate(sample) if texts or top.headers[at : at + 1] > [""]]
        self._left, self._right = (used[0], used[-1] + 1) if used else (0, 1)
        headers = [*top.headers, *[""] * len(sample)][self._left : self._right]
        self.range = Range(self._first, self._left, self._end - 1, self._right - 1)
        self.context = Context(self.notes)
        self.flat = FlatTable(
            headers, sample[self._left : self._right], self.context, decimal=decimal_of(dialect)
        )

    def _blocks(self) -> Iterator[Block]:
        if self._kept is not None:
            return iter(self._kept)
        return read_blocks(self._document, self._dialect, self._top.start, len(self._top.headers))

    def _survey(self) -> tuple[list[list[str]], int]:
        """Read the file once, for its width, its last record, its foot and a sample of each column."""
        sample: list[list[str]] = [[] for _ in self._top.headers]
        quota = (
            _SAMPLE
            if self._kept is not None
            else max(20, _SAMPLE * STREAMED // self._document.size)
        )
        last: list[Block] = []
        for block in self._blocks():
            self.irregular += block.wider_than(len(self._top.headers))
            width = len(self._top.headers)
            self._lost = self._lost or loose_quote(block.long_texts(), self._dialect, width)
            last.append(block)
            if len(last) > 2:
                _draw(last.pop(0), quota, sample)
        foot = [row for block in last for row in block.last_rows(_FOOT)][-_FOOT:]
        count = _foot_length(foot, len(self._top.headers))
        self.notes += _notes(foot[len(foot) - count :], above=False)
        end = (
            foot[-count - 1][0] + 1
            if len(foot) > count
            else foot[0][0]
            if foot
            else self._top.start
        )
        for block in last:
            _draw(block.before(end), quota, sample)
        return sample, end

    def record(self, cells: bool) -> dict[str, Any]:
        where = str(self.range)
        record = {
            "source": {"sheet": None, "cell": where},
            "range": where,
            "title": self.context.title,
        }
        record |= {"notes": self.notes, "confidence": 1.0}
        return record | {"cells": list(self._cell_records())} if cells else record

    def _cell_records(self) -> Iterator[dict[str, Any]]:
        titles = {note["place"] for note in self.notes if note["kind"] == "title"}
        figures = {at + self._left for at in self.flat.measured}
        for row, texts in enumerate(read_rows(self._document, self._dialect)):
            for col, text in enumerate(map(squeeze, texts)):
                if not self.range.holds(row, col):
                    role = "title" if address(row, col) in titles else "note"
                else:
                    role = (
                        "data"
                        if row >= self._top.start and (col in figures or not figures)
                        else "header"
                    )
                if text:
                    yield {
                        "row": row,
                        "col": col,
                        "row_end": row,
                        "col_end": col,
                        "text": text,
                        "role": role,
                    }

    def extracted(self, name: str, **where: Any) -> Extracted:
        letters = tuple(map(column_letters, range(self._left, self._right)))
        relation = self.flat.relation(
            name, place={"cell": str(self.range)}, columns=letters, **where
        )
        return Extracted(relation, self._batches())

    def _batches(self) -> Iterator[pa.RecordBatch]:
        for block in self._blocks():
            block = block.before(self._end)
            if len(block.rows):
                columns = block.padded(self._right)[self._left : self._right]
                yield self.flat.batch(columns, {"row": pa.array(block.rows + 1, pa.int64())})

    def problems(self) -> Iterator[Problem]:
        if self._lost:
            yield self._lost
        if self.irregular:
            yield Problem(
                "doubt",
                f"{counted(self.irregular, 'row has', 'rows have')} more fields than the header, so "
                "values may stand under the wrong name. Look for a separator that is not quoted.",
            )


def decimal_of(dialect: Dialect) -> str | None:
    """A file that separates its fields with commas has decimal points, unless its numbers object."""
    return "." if dialect.separator == "," else None


def find_tables(document: Document) -> Iterator[RecordFile | Table | Problem]:
    dialect = detect_dialect(document)
    if records := _open_records(document, dialect):
        yield records
        yield from records.problems()
        return
    grid = Grid.from_rows(read_rows(document, dialect))
    tables = tables_in(grid, decimal=decimal_of(dialect))
    yield from tables
    yield from problems_in(grid, tables)
    broken = ((row, text) for row, text in zip(grid.rows, grid.texts, strict=True) if "\n" in text)
    if lost := loose_quote(broken, dialect, max(grid.cols, default=0) + 1):
        yield lost


def _open_records(document: Document, dialect: Dialect) -> RecordFile | None:
    """Return None for a file that is laid out for the eye, or holds no record."""
    whole = document.size <= STREAMED
    head = list(islice(read_rows(document, dialect), None if whole else _HEAD))
    top = _find_top(head[:_HEAD])
    if top is None:
        return None
    small = document.size <= MAX_LAID_OUT
    if small and not _are_records(head, top):
        return None
    records = RecordFile(document, dialect, head, top, whole)
    if records.range.bottom < top.start or (whole and records.flat.is_crossed):
        return None
    return records


def _filled(row: list[str]) -> int:
    return sum(1 for text in row if text and not text.isspace())


def _find_top(rows: list[list[str]]) -> _Top | None:
    """Skip the titles above the header: rows of one cell, or short ones that a blank row ends."""
    counts = [_filled(row) for row in rows[: _PREAMBLE + 200]]
    widest = max(counts, default=0)
    if not widest:
        return None
    usual = Counter(filter(None, counts)).most_common(1)[0][0]
    first = next(
        at for at, count in enumerate(counts) if count >= (2 if usual > 1 or counts[0] > 1 else 1)
    )
    if usual == 1 and widest > 1 and first < _PREAMBLE and len(rows[first]) < widest:
        first = next(at for at, count in enumerate(counts) if count > 1)
    for at in range(first, min(_PREAMBLE, len(counts) - 2)):
        if counts[at] > max(2, widest / 2) or counts[at] == widest:
            break
        if not counts[at]:
            first = next((n for n in range(at, len(counts)) if counts[n] > 1), first)
    headers = [squeeze(text) for text in rows[first]]
    width = max(len(headers), Counter(map(len, rows[first : first + 200])).most_common(1)[0][0])
    if _is_header(headers, rows[first + 1 : first + 30]):
        return _Top(first + 1, headers + [""] * (width - len(headers)), True)
    return _Top(first, [""] * width, False)


def _is_header(texts: list[str], below: list[list[str]]) -> bool:
    kinds = [kind_of(text) if text else None for text in texts]
    if NUMBER not in kinds and not (YEAR in kinds and TEXT not in kinds and len(kinds) < 3):
        return True
    # Ages or years may head columns: then the first names a column of words, or they count up.
    numbers = [int(text) for text in texts if text.isascii() and text.isdigit() and len(text) < 5]
    steps = set(np.diff(numbers).tolist())
    if len(numbers) > 2 and len(steps) == 1 and steps != {0}:
        return True
    return any(
        kind == TEXT
        and not is_period(texts[at])
        and all(kind_of(row[at]) in (NUMBER, YEAR) for row in below if row[at:])
        for at, kind in enumerate(kinds)
    ) and bool(below)


def _are_records(rows: list[list[str]], top: _Top) -> bool:
    """Whether one header row names every column, with no second header, section or indent below."""
    body = [
        (at, row) for at, row in enumerate(rows[top.start :], top.start) if any(map(str.strip, row))
    ]
    body = body[: len(body) - _foot_length(body[-_FOOT:], len(top.headers))]
    if not body:
        return False
    shown = [row for _, row in body[:60]]
    kinds = [[kind_of(text) if text.strip() else None for text in row] for row in shown]
    numeric = [
        at for at in range(len(top.headers))
        if sum(row[at] in (NUMBER, FLAG) for row in kinds if row[at:]) > max(sum(row[at] == TEXT for row in kinds if row[at:]), 0) and any(row[at] == NUMBER for row in kinds if row[at:])
    ]  # fmt: skip
    if top.has_header and sum(not top.headers[at] for at in numeric if at) > (len(numeric) > 5):
        return False
    figures = [at for at in numeric if at]
    if not figures:
        return True
    for at, row in enumerate(kinds[:3]):  # a second row of headers, or of units
        over = [row[col] for col in figures if row[col:] and row[col] is not None]
        if over and len(kinds) > 1 and all(kind == TEXT for kind in over) and not at:
            return False
        if len(over) > 2 and set(over) == {YEAR} and not at:
            return False
    after_gap = [row for (before, _), (at, row) in pairwise(body) if at > before + 1]
    if any(
        kind_of(row[at]) == TEXT
        for row in after_gap
        for at in figures
        if row[at:] and row[at].strip()
    ):
        return False
    return not _has_outline([row for _, row in body[:_HEAD]], figures[0])


def _has_outline(rows: list[list[str]], first_figure: int) -> bool:
    names = [row[0] for row in rows if row]
    indented = sum(name[:1].isspace() and kind_of(name) == TEXT for name in names if name.strip())
    if 1 < indented < len(names):
        return True
    sections = [at for at, row in enumerate(rows) if _filled(row) == 1 and row[0].strip()]
    recurring = len(set(names)) < len(names) and first_figure == 1
    if (
        sections
        and sections[0] == 0
        and kind_of(rows[0][0]) == TEXT
        and (len(rows[0]) > 2 or recurring)
    ):
        return True
    # A first column that names a group once, and is blank below.
    blank = sum(not name.strip() for name in names)
    return first_figure > 1 and bool(names[0].strip()) and blank >= max(2, 0.4 * len(names))


def _foot_length(rows: list[tuple[int, list[str]]], width: int) -> int:
    """Count the last rows that are notes: lone texts, from the first that is set apart."""
    start = len(rows)
    while start and _filled(rows[start - 1][1]) <= (1 if width < 4 else 2):
        start -= 1
    for at in range(max(start, 1), len(rows)):
        (number, row), before = rows[at], rows[at - 1][0]
        text = squeeze(next(filter(str.strip, row), ""))
        if not text or kind_of(text) != TEXT or (_filled(row) > 1 and number == before + 1):
            continue
        worded = kind_of_note(text, above=True) not in (None, "unit") or set(text) <= set("_-=")
        if width > 1 and (number > before + 1 or worded or len(text) > 80):
            return len(rows) - at
    return 0


def _notes(rows: Any, above: bool) -> list[Note]:
    notes: list[Note] = []
    for number, row in rows:
        texts = [(col, text.strip()) for col, text in enumerate(row) if text.strip()]
        if not texts or not any(map(str.isalnum, texts[-1][1])):
            continue
        glue = (
            ": " if texts[0][1][-1].isalpha() and len(texts[0][1]) > 2 and len(texts) == 2 else " "
        )
        text = glue.join(text for _, text in texts)
        untitled = not any(note["kind"] == "title" for note in notes)
        plain = "title" if len(texts) == 1 and (untitled or ":" not in text) else "note"
        notes += split_note(
            text, kind_of_note(squeeze(text), above) or plain, address(number, texts[0][0])
        )
    return notes


def _draw(block: Block, quota: int, sample: list[list[str]]) -> None:
    """Add some of each column's texts, so that even a nearly empty column is seen."""
    sample += [[] for _ in block.columns[len(sample) :]]
    for texts, column in zip(sample, block.columns, strict=False):
        filled = column.drop_null()
        if len(filled) > quota:
            filled = filled.take(np.linspace(0, len(filled) - 1, quota).astype(np.intp))
        texts += arrays.squeezed(filled).drop_null().to_pylist()
