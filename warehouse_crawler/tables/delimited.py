"""Delimited files that are a header and then records: no grid is built, and size is no limit."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core import arrays
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import Extracted, Finding, Note, Problem
from warehouse_crawler.core.text import counted, squeeze
from warehouse_crawler.formats.allowance import Allowance
from warehouse_crawler.formats.delimited.blocks import Block, blocks_of, read_blocks
from warehouse_crawler.formats.delimited.grids import (
    Dialect,
    detect_dialect,
    loose_quote,
    read_rows,
)
from warehouse_crawler.formats.grid import Grid
from warehouse_crawler.formats.ranges import Range, address, column_letters
from warehouse_crawler.language import detect_language
from warehouse_crawler.tables.checks import Reading
from warehouse_crawler.tables.context import Context
from warehouse_crawler.tables.figures.flat import FlatTable
from warehouse_crawler.tables.figures.table import Table
from warehouse_crawler.tables.figures.weighing import unread_column, unread_problems, with_findings
from warehouse_crawler.tables.setting import Setting
from warehouse_crawler.tables.sheets import problems_in, tables_in
from warehouse_crawler.tables.structure.column_traits import Column
from warehouse_crawler.tables.structure.columns import figure_columns, figure_odds, unsure_labels
from warehouse_crawler.tables.structure.plan import Plan
from warehouse_crawler.tables.structure.record_rows import (
    FOOT,
    HEAD,
    Top,
    are_records,
    find_top,
    foot_length,
    notes_in,
    top_at,
)

STREAMED = 2 << 20  # bytes; a larger file is judged by its head, and parsed by Arrow
MAX_LAID_OUT = 32 << 20  # a larger file is read as records, whatever its head looks like
_REST_OF_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_TOO_WIDE = "the row has more fields than the header, so this may be part of another value"
_SAMPLE = 4000  # texts of each column, from all over the file


class RecordFile:
    """The one table of a file of records."""

    sheet: str | None = None

    def __init__(
        self,
        document: Document,
        dialect: Dialect,
        head: list[list[str]],
        top: Top,
        whole: bool,
        setting: Setting,
        plan: Plan | None = None,
    ) -> None:
        self._document, self._dialect, self._top = document, dialect, top
        self._kept = list(blocks_of(head, top.start)) if whole else None
        self._first = top.start - top.depth
        self._language = detect_language(text for row in head[:FOOT] for text in row)
        self.notes = notes_in(enumerate(head[: self._first]), True, self._language)
        self.irregular = 0  # records with more fields than the header
        self._lost: Problem | None = None
        self._rejoins = False
        sample, self._end, foot = self._survey()
        if self.irregular and dialect.separator == "," and self._ends_in_split_number(sample):
            self._rejoins, self.irregular = True, 0
            sample, self._end, foot = self._survey()
        self.notes += foot
        used = [at for at, texts in enumerate(sample) if texts or top.headers[at : at + 1] > [""]]
        self._left, self._right = (used[0], used[-1] + 1) if used else (0, 1)
        _count_cells(document, self._end, len(used), self._right - self._left)
        measures = None
        if self.irregular:  # what stands under no header is kept as text
            named = slice(self._left, min(self._right, len(top.headers)))
            measures = figure_columns(top.headers[named], sample[named], self._language)
        if plan:
            self._left = min(max(self._left, plan.range.left), self._right - 1)
            self._right = max(min(self._right, plan.range.right + 1), self._left + 1)
            self._end = min(self._end, plan.range.bottom + 1)
            if plan.label_columns is not None:
                columns = enumerate(range(self._left, self._right))
                measures = [at for at, col in columns if col not in plan.label_columns]
        headers = [*top.headers, *[""] * len(sample)][self._left : self._right]
        self.range = Range(self._first, self._left, self._end - 1, self._right - 1)
        self.context = Context(self.notes, None, self._language, setting)
        self.flat = FlatTable(
            headers,
            sample[self._left : self._right],
            self.context,
            decimal=decimal_of(dialect),
            measures=measures,
        )
        is_imposed = plan and plan.label_columns is not None
        self._unread = [] if is_imposed else self._unread_columns(headers, sample[self._left :])

    def _unread_columns(self, headers: list[str], sample: list[list[str]]) -> list[Finding]:
        columns = list(map(Column, headers, sample))
        labels = [each for at, each in enumerate(columns) if at not in self.flat.measured]
        if not any(each.numbers and not each.is_text for each in labels):
            return []
        unsure = unsure_labels(columns, figure_odds(columns, self._language), self._language)
        count = self._end - self._top.start
        return [unread_column(self._left + at, count) for at in unsure if columns[at] in labels]

    def _ends_in_split_number(self, sample: list[list[str]]) -> bool:
        """Whether the fields past the header can only be the rest of the last column's numbers."""
        headers = self._top.headers
        last = len(headers) - 1
        figures = figure_columns(headers, sample[: last + 1], self._language)
        surplus = (text for texts in sample[last + 1 :] for text in texts)
        is_clean = not Column("", sample[last]).words
        return figures == [last] and is_clean and all(map(_REST_OF_NUMBER.fullmatch, surplus))

    def _blocks(self) -> Iterator[Block]:
        width = len(self._top.headers)
        if self._kept is not None:
            blocks = iter(self._kept)
        else:
            blocks = read_blocks(self._document, self._dialect, self._top.start, width)
        return (_rejoined(block, width) for block in blocks) if self._rejoins else blocks

    def _survey(self) -> tuple[list[list[str]], int, list[Note]]:
        """Read the file once, for its last record, its foot and a sample of each column."""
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
        foot = [row for block in last for row in block.last_rows(FOOT)][-FOOT:]
        count = foot_length(foot, len(self._top.headers))
        notes = notes_in(foot[len(foot) - count :], False, self._language)
        end = (
            foot[-count - 1][0] + 1
            if len(foot) > count
            else foot[0][0]
            if foot
            else self._top.start
        )
        for block in last:
            _draw(block.before(end), quota, sample)
        return sample, end, notes

    def record(self, cells: bool) -> dict[str, Any]:
        where = str(self.range)
        record: dict[str, Any] = {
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
        return with_findings(
            Reading(Extracted(relation, self._batches())).extracted(), self._unread
        )

    def _batches(self) -> Iterator[pa.RecordBatch]:
        for block in self._blocks():
            block = block.before(self._end)
            if len(block.rows):
                columns = block.padded(self._right)[self._left : self._right]
                batch = self.flat.batch(columns, {"row": pa.array(block.rows + 1, pa.int64())})
                yield _doubted(batch, columns[len(self._top.headers) - self._left :])

    def problems(self) -> Iterator[Problem]:
        yield from unread_problems("the file", self._unread)
        if self._lost:
            yield self._lost
        if self.irregular:
            yield Problem(
                "doubt",
                f"{counted(self.irregular, 'row has', 'rows have')} more fields than the header, "
                "so values may stand under the wrong name. Look for an unquoted separator.",
            )


def _rejoined(block: Block, width: int) -> Block:
    """Put the commas back in the last column."""
    if len(block.columns) <= width:
        return block
    first, *rest = block.columns[width - 1 :]
    for part in rest:
        first = pc.coalesce(pc.binary_join_element_wise(first, part, ","), first)
    return Block(block.rows, [*block.columns[: width - 1], first])


def _doubted(batch: pa.RecordBatch, surplus: list[pa.Array]) -> pa.RecordBatch:
    """Doubt the figures of the records that have fields past the header."""
    if not surplus or "numbers" not in batch.schema.names:
        return batch
    columns = dict(zip(batch.schema.names, batch.columns, strict=True))
    others = columns.get("doubt", pa.nulls(len(batch), pa.string()))
    doubt = pc.if_else(pc.coalesce(*surplus).is_valid(), _TOO_WIDE, others)
    return arrays.batch(columns | {"doubt": doubt})


def decimal_of(dialect: Dialect) -> str | None:
    """A file separated by commas has decimal points, unless its numbers say otherwise."""
    return "." if dialect.separator == "," else None


def find_tables(
    document: Document, setting: Setting, plans: Sequence[Plan] = ()
) -> Iterator[RecordFile | Table | Problem]:
    """Read a file as records if it is that, or else as a sheet. *plans* impose a layout."""
    dialect = detect_dialect(document)
    if records := _open_records(document, dialect, setting, plans):
        yield records
        yield from records.problems()
        return
    grid = Grid.from_rows(read_rows(document, dialect))
    Allowance(document.size).grid(grid)
    tables = tables_in(grid, plans, decimal_of(dialect), setting)
    yield from tables
    yield from problems_in(grid, tables)
    broken = ((row, text) for row, text in zip(grid.rows, grid.texts, strict=True) if "\n" in text)
    if lost := loose_quote(broken, dialect, max(grid.cols, default=0) + 1):
        yield lost


def _open_records(
    document: Document, dialect: Dialect, setting: Setting, plans: Sequence[Plan]
) -> RecordFile | None:
    """Return None for a file that is laid out for the eye, or holds no record."""
    whole = document.size <= STREAMED
    head = list(islice(read_rows(document, dialect), None if whole else HEAD))
    used = {at for row in head[:HEAD] for at, text in enumerate(row) if text}
    _count_cells(document, len(head), len(used), max(map(len, head), default=0))
    top = find_top(head[:HEAD])
    if top is None:
        return None
    small = document.size <= MAX_LAID_OUT
    if small and not are_records(head, top):
        return None
    plan = plans[0] if plans else None
    if plan:
        if small and (len(plans) > 1 or plan.header_rows not in (None, 1)):
            return None
        top = top_at(head, plan.range.top, 1 if plan.header_rows is None else plan.header_rows)
    records = RecordFile(document, dialect, head, top, whole, setting, plan)
    if records.range.bottom < top.start or (whole and records.flat.is_crossed):
        return None
    return records


def _count_cells(document: Document, rows: int, used: int, width: int) -> None:
    """Every record is filled out to the *width* of the widest, however little it holds."""
    allowance = Allowance(document.size)
    allowance.columns(used)
    allowance.records(rows, width)


def _draw(block: Block, quota: int, sample: list[list[str]]) -> None:
    """Add some of each column's texts, so that even a nearly empty column is seen."""
    sample += [[] for _ in block.columns[len(sample) :]]
    for texts, column in zip(sample, block.columns, strict=False):
        filled = column.drop_null()
        if len(filled) > quota:
            filled = filled.take(np.linspace(0, len(filled) - 1, quota).astype(np.intp))
        texts += arrays.squeezed(filled).drop_null().to_pylist()
