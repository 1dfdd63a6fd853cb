"""Parquet files of tuples. Each is written once, synced, and only then named in the catalogue."""

from __future__ import annotations

import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.core.keys import hash_of
from warehouse_crawler.core.relations import ROW
from warehouse_crawler.core.system import sync_file, sync_folder

if TYPE_CHECKING:  # slow to import, and SQL reads the segments without it
    import pyarrow.parquet as pq

SCHEMA = pa.schema([("part", pa.int64()), ("ordinal", pa.int64()), *ROW])
# Trying a dictionary on the other columns takes a third of the time to write, and gains nothing.
_REPETITIVE = [
    *("part", "confidence", "unit", "scale", "period", "aggregate", "doubt"),
    *("unit_kind", "period_start", "period_end", "measure"),
    *(f"area.{name}" for name in ("id", "name", "kind")),
    *(f"dimensions.key_value.{name}" for name in ("key", "value")),
    *(f"{name}.list.element" for name in ("values", "labels", "flags", "doubts", "confidences")),
    *(f"notes.list.element.{name}" for name in ("kind", "text", "place")),
]
GROUP_ROWS = 30_000  # `trace` reads one row group, so they stay small
_READ_ROWS = 5000  # readers turn a batch into Python objects all at once


@dataclass(frozen=True)
class Segment:
    """A finished Parquet file, as the catalogue lists it."""

    name: str
    rows: int
    bytes: int
    sha256: str


def is_sound(folder: Path, segment: Segment) -> bool:
    path = folder / segment.name
    return path.is_file() and hash_of(path) == segment.sha256


def numbered(batch: pa.RecordBatch, part: int, first: int) -> pa.RecordBatch:
    """Give an extractor's batch its part, its ordinals and the columns that it left out."""
    count, present = batch.num_rows, set(batch.schema.names)
    columns = [
        batch[each.name].cast(each.type) if each.name in present else pa.nulls(count, each.type)
        for each in ROW
    ]
    keys = [pa.array(np.full(count, part)), pa.array(np.arange(first, first + count))]
    return pa.RecordBatch.from_arrays([*keys, *columns], schema=SCHEMA)


class SegmentWriter:
    """Writes one new segment. End with :meth:`finish`, or with :meth:`abandon`."""

    def __init__(self, folder: Path) -> None:
        import pyarrow.parquet as pq

        self.name = f"{uuid.uuid4().hex}.parquet"
        self.rows = 0
        self._path = folder / self.name
        self._file = self._path.open("wb")
        self._writer = pq.ParquetWriter(
            self._file,
            SCHEMA,
            compression="zstd",
            compression_level=1,
            use_dictionary=_REPETITIVE,
            column_encoding=dict.fromkeys(("ordinal", "row"), "DELTA_BINARY_PACKED"),
            write_statistics=["part", "ordinal", "period", "unit"],
        )
        self._waiting: list[pa.RecordBatch] = []
        self._waiting_rows = 0

    def write(self, batch: pa.RecordBatch) -> None:
        self._waiting.append(batch)
        self._waiting_rows += batch.num_rows
        self.rows += batch.num_rows
        if self._waiting_rows >= GROUP_ROWS:
            self._flush()

    def _flush(self) -> None:
        if self._waiting:
            table = pa.Table.from_batches(self._waiting, SCHEMA)
            self._writer.write_table(table, row_group_size=2 * GROUP_ROWS)
            self._waiting, self._waiting_rows = [], 0

    def finish(self) -> Segment:
        self._flush()
        self._writer.close()
        sync_file(self._file)
        self._file.close()
        sync_folder(self._path.parent)
        return Segment(self.name, self.rows, self._path.stat().st_size, hash_of(self._path))

    def abandon(self) -> None:
        for close in (self._writer.close, self._file.close):
            with suppress(OSError, ValueError):
                close()
        self._path.unlink(missing_ok=True)


@lru_cache(maxsize=256)
def _layout(path: Path) -> tuple[pq.FileMetaData, list[tuple[int, int]]]:
    import pyarrow.parquet as pq

    about = pq.read_metadata(path)
    sizes = (about.row_group(index).num_rows for index in range(about.num_row_groups))
    return about, list(pairwise(accumulate(sizes, initial=0)))


@lru_cache(maxsize=8)
def _row_group(path: Path, index: int, column: str | None) -> pa.Table:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path, metadata=_layout(path)[0]) as file:
        rows = file.read_row_group(index, [column] if column else None, use_threads=False)
    # An earlier release did not write the last columns.
    for later in [] if column else list(SCHEMA)[rows.num_columns :]:
        rows = rows.append_column(later, pa.nulls(len(rows), later.type))
    return rows


def read_tables(
    path: Path, first: int, count: int, column: str | None = None
) -> Iterator[pa.Table]:
    """Read *count* rows from the position *first*, touching only the row groups that hold them."""
    last = first + count
    try:
        for index, (start, end) in enumerate(_layout(path)[1]):
            if start < last and first < end:
                yield _row_group(path, index, column)[max(first - start, 0) : last - start]
    except (OSError, pa.ArrowInvalid) as error:
        raise WarehouseError(
            f"{path}: this segment cannot be read ({error}). Run `warehouse reextract --repair`."
        ) from error


def read_rows(path: Path, first: int, count: int) -> Iterator[pa.RecordBatch]:
    for table in read_tables(path, first, count):
        yield from table.to_batches(max_chunksize=_READ_ROWS)
