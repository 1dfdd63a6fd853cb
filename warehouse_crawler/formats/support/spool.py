"""Hold records whose fields are known only once all have been read, in memory or on disk."""

from __future__ import annotations

import tempfile
from collections.abc import Hashable, Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from warehouse_crawler.core import arrays
from warehouse_crawler.core.errors import UnreadableError
from warehouse_crawler.formats.records import Block, Column
from warehouse_crawler.formats.support.columns import strings, well_formed

MAX_TABLES = 2000
MAX_FIELDS = 10_000
_LONGEST_LABEL = 120  # characters; a longer value is a description
_BLOCK_CELLS = 100_000
_IN_MEMORY = 1 << 20  # bytes
_SAMPLE = 4000  # texts of each field


class Number(str):
    """The text of a value that its format declares to be a number."""

    __slots__ = ()


class Spool:
    """Add records, then call :meth:`finish`, then read :meth:`blocks` once."""

    def __init__(self) -> None:
        self.samples: dict[Any, list[str]] = {}  # by field, in the order of their first use
        self.numeric: set[Any] = set()  # the fields that hold a Number
        self.count = 0
        self._rows: list[Mapping[Any, str | None]] = []
        self._cells = 0
        self._stored: list[tuple[list[Hashable], int]] = []  # each block's fields and bytes
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115

    def add(self, row: Mapping[Any, str | None]) -> None:
        self._rows.append(row)
        self._cells += len(row)
        if self._cells > _BLOCK_CELLS:
            self.finish()

    def finish(self) -> None:
        rows, self._rows, self._cells = self._rows, [], 0
        self.samples |= {
            key: [] for key in dict.fromkeys(chain.from_iterable(rows)) if key not in self.samples
        }
        if len(self.samples) > MAX_FIELDS:
            raise UnreadableError(
                f"has records with more than {MAX_FIELDS:,} different fields. Ask for it as CSV."
            )
        step = max(1, 10 * _BLOCK_CELLS // max(1, len(self.samples)))  # records may be sparse
        for start in range(0, len(rows), step):
            self._store(rows[start : start + step])

    def _store(self, rows: list[Mapping[Any, str | None]]) -> None:
        keys, columns = list(dict.fromkeys(chain.from_iterable(rows))), []
        self.count += len(rows)
        for key in keys:
            texts = [row.get(key) for row in rows]
            if key not in self.numeric and Number in map(type, texts):
                self.numeric.add(key)
            columns.append(strings(texts))
            add_to_sample(columns[-1], self.samples[key], len(self._stored))
        data = pa.record_batch(columns, names=[""] * len(keys)).serialize()
        self._file.write(data)
        self._stored.append((keys, data.size))

    def blocks(self) -> Iterator[Block]:
        """Yield the records as columns; each block has every field."""
        with self._file:
            self._file.seek(0)
            for keys, size in self._stored:
                schema = pa.schema([("", pa.string())] * len(keys))
                batch = pa.ipc.read_record_batch(pa.py_buffer(self._file.read(size)), schema)
                absent = pa.nulls(batch.num_rows, pa.string())
                yield dict.fromkeys(self.samples, absent) | dict(
                    zip(keys, batch.columns, strict=True)
                )

    def __del__(self) -> None:
        if hasattr(self, "_file"):  # not if the stack ran out while this was made
            self._file.close()


def add_to_sample(column: pa.Array, sample: list[str], block: int) -> None:
    """Add some of a block's texts to a sample: fewer from each later block, but never none."""
    filled = arrays.squeezed(column).drop_null()
    quota = max(2, _SAMPLE // (block + 1) ** 2)
    if len(filled) > quota:
        filled = filled.take(np.linspace(0, len(filled) - 1, quota).astype(np.intp))
    sample += filled.to_pylist()


class Spools(dict[Any, Spool]):
    """A spool for each table of a file, made when it is first used."""

    def __missing__(self, key: Any) -> Spool:
        if len(self) >= MAX_TABLES:
            raise UnreadableError(
                f"has more than {MAX_TABLES:,} kinds of record. Ask for it as CSV."
            )
        return self.setdefault(key, Spool())


def constant(name: str, text: str, place: str, is_attribute: bool) -> list[Column]:
    """Make a field of a value outside the records, unless it is prose or an address."""
    if len(text) > _LONGEST_LABEL or "://" in text:
        return []
    text = well_formed(text)
    return [
        Column(
            place,
            [name],
            None,
            place,
            [text],
            inherited=True,
            constant=text,
            if_label=not is_attribute,
        )
    ]
