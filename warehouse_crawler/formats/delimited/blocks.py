"""Read the records of a delimited file as Arrow columns, a block at a time."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relations import BATCH_ROWS
from warehouse_crawler.formats.delimited.grids import Dialect, checked_rows

_CHUNK = 2 << 20  # characters
_MAX_CELLS = 1_000_000  # in a block


@dataclass(frozen=True)
class Block:
    """Consecutive records of a delimited file, as columns of text."""

    rows: NDArray[np.intp]  # the index of each record in the file; blank rows are left out
    columns: list[pa.Array]  # null for an empty field

    def before(self, end: int) -> Block:
        count = int(self.rows.searchsorted(end))
        return Block(self.rows[:count], [column[:count] for column in self.columns])

    def padded(self, width: int) -> list[pa.Array]:
        return self.columns + [pa.nulls(len(self.rows), pa.string())] * (width - len(self.columns))

    def wider_than(self, width: int) -> int:
        return int(_any_filled(self.columns[width:], len(self.rows)).sum())

    def long_texts(self) -> Iterator[tuple[int, str]]:
        """Yield the fields that hold a line break, each with the index of its row."""
        for column in self.columns:
            data = column.buffers()[2]
            if data and (np.frombuffer(data, np.uint8) == ord("\n")).any():
                broken = pc.match_substring(column, "\n").fill_null(False)
                rows = self.rows[broken.to_numpy(zero_copy_only=False)].tolist()
                yield from zip(rows, column.filter(broken).to_pylist(), strict=True)

    def last_rows(self, count: int) -> list[tuple[int, list[str]]]:
        texts = (column[-count:].fill_null("").to_pylist() for column in self.columns)
        return list(
            zip(self.rows[-count:].tolist(), map(list, zip(*texts, strict=True)), strict=True)
        )


def _any_filled(columns: list[pa.Array], height: int) -> NDArray[np.bool_]:
    filled = np.zeros(height, bool)
    for column in columns:
        if column.null_count < height and not filled.all():
            filled |= (
                pc.invert(pc.utf8_is_space(column)).fill_null(False).to_numpy(zero_copy_only=False)
            )
    return filled


def _block(first: int, columns: list[pa.Array], height: int) -> Block:
    filled = _any_filled(columns, height)
    kept = columns if filled.all() else [column.filter(filled) for column in columns]
    return Block(first + np.flatnonzero(filled), kept)


def blocks_of(rows: list[list[str]], start: int = 0, offset: int = 0) -> Iterator[Block]:
    """Pack the rows from *start* on; *offset* is the index in the file of the first of *rows*."""
    step = max(1, min(BATCH_ROWS, _MAX_CELLS // max(1, *map(len, rows), 1)))
    for at in range(start, len(rows), step):
        part = rows[at : at + step]
        columns = [
            pa.array([text or None for text in each], pa.string()) for each in zip_longest(*part)
        ]
        yield _block(offset + at, columns, len(part))


def read_blocks(document: Document, dialect: Dialect, start: int, width: int) -> Iterator[Block]:
    """Arrow parses each regular chunk; the csv module takes any other, to the same result."""
    with dialect.open(document) as stream:
        index = sum(1 for _ in islice(checked_rows(dialect, stream), start))
        while chunk := stream.read(_CHUNK):
            chunk += stream.readline()
            table = _parse(chunk, dialect, width)
            if table is None:
                rows = list(_finish_rows(chunk, stream, dialect, index))
                yield from blocks_of(rows, offset=index)
                index += len(rows)
            else:
                yield _block(index, [each.combine_chunks() for each in table.columns], len(table))
                index += len(table)


def _finish_rows(
    chunk: str, rest: Iterable[str], dialect: Dialect, index: int
) -> Iterator[list[str]]:
    """Split a chunk, and read on if its last record goes on in a quoted field."""
    lines = io.StringIO(chunk, newline="")

    for row in checked_rows(dialect, chain(lines, rest), index):
        yield row
        if lines.tell() == len(chunk):
            return


def _parse(chunk: str, dialect: Dialect, width: int) -> pa.Table | None:
    from pyarrow import csv

    is_special = dialect.padded or dialect.escape or dialect.formulas
    if is_special or not dialect.separator.isascii() or chunk[0] == "\ufeff":
        return None
    data, names = chunk.encode(), [str(at) for at in range(width)]
    try:
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quote,
                newlines_in_values=True,
                ignore_empty_lines=False,
            ),
            csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        return None
    last = table.column(width - 1)[-1].as_py() or ""
    return None if last.endswith(("\n", "\r")) else table  # the chunk ended inside quotes
