"""How the index keeps each figure's series and period: in arrays, with no row for a figure."""

from __future__ import annotations

import json
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from warehouse_crawler.analysis.observations import Observations, When
from warehouse_crawler.core import arrays
from warehouse_crawler.store.parts import Part

BLOCK_FIGURES = 250_000  # read at a time. A table that has more is followed by its exact labels
SCHEMA = """
CREATE TABLE blocks (
    part INTEGER, first INTEGER, width INTEGER, numbers BLOB, joins TEXT, periods TEXT,
    run_joins BLOB, cell_runs BLOB, cell_periods BLOB, PRIMARY KEY (part, first)
);
"""
UNDATED = 0  # the number of no series


class Join(NamedTuple):
    """Why a run is in its series."""

    table: str | None  # the id of the table with whose run it was paired
    reason: str
    doubt: str | None


class Cell(NamedTuple):
    """One figure of a series."""

    ordinal: int
    number: int
    when: When
    join: Join | None


def size_of(width: int) -> int:
    """Return how many tuples a block has, if each has so many measures."""
    return max(1, BLOCK_FIGURES // width)


def split(part: Part) -> list[Part]:
    first, size = part.origin.first, size_of(len(part.relation.measures))
    return [part.slice(at, size) for at in range(first, first + part.count, size)]


def write(
    db: sqlite3.Connection,
    table: Observations,
    numbers: Sequence[int],
    joins: Sequence[Join | None],
) -> None:
    """Keep a block, with the number of each run's series and why it is that."""
    part, width = table.part, len(table.relation.measures)
    cells = (table.ordinal - part.origin.first) * width + table.number - 1
    runs, periods = np.full((2, part.count * width), -1)
    runs[cells], periods[cells] = table.run, table.when.codes
    distinct, codes = arrays.coded(joins)
    texts = json.dumps(distinct), json.dumps(table.when.values)
    packed = (zlib.compress(each.astype("<i4").tobytes(), 1) for each in (codes, runs, periods))
    row = part.id, part.origin.first, width, np.array(numbers, "<i8").tobytes(), *texts, *packed
    db.execute("REPLACE INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def _unpacked(blob: bytes) -> NDArray[np.int32]:
    return np.frombuffer(zlib.decompress(blob), "<i4")


def run_numbers(db: sqlite3.Connection, part: int) -> list[int]:
    """Return the series of each run of a table's first block."""
    query = "SELECT numbers FROM blocks WHERE part = ? ORDER BY first LIMIT 1"
    return list(np.frombuffer(db.execute(query, (part,)).fetchone()[0], "<i8").tolist())


def around(db: sqlite3.Connection, part: int, ordinal: int) -> tuple[int, NDArray[np.int64]]:
    """Return the first ordinal of a tuple's block, and its series by tuple and by measure."""
    row = db.execute(
        "SELECT first, width, numbers, cell_runs FROM blocks WHERE part = ? AND first <= ? "
        "ORDER BY first DESC LIMIT 1",
        (part, ordinal),
    ).fetchone()
    numbers = np.append(np.frombuffer(row[2], "<i8"), UNDATED)  # the last is for no figure
    return row[0], numbers[_unpacked(row[3])].reshape(-1, row[1])


def cells_of(db: sqlite3.Connection, part: int, number: int) -> Iterator[Cell]:
    """Yield a table's figures that are in one series."""
    for first, numbers in db.execute("SELECT first, numbers FROM blocks WHERE part = ?", (part,)):
        wanted = np.flatnonzero(np.frombuffer(numbers, "<i8") == number)
        if not len(wanted):
            continue
        width, *stored = db.execute(
            "SELECT width, joins, periods, run_joins, cell_runs, cell_periods FROM blocks "
            "WHERE part = ? AND first = ?",
            (part, first),
        ).fetchone()
        joins, periods = map(json.loads, stored[:2])
        run_joins, runs, when = map(_unpacked, stored[2:])
        for cell in np.flatnonzero(np.isin(runs, wanted)).tolist():
            row, measure = divmod(cell, width)
            join = joins[run_joins[runs[cell]]]
            yield Cell(first + row, measure + 1, When(*periods[when[cell]]), join and Join(*join))
