"""Stream a Parquet file as records. A place is a pointer, as if the file were a JSON array."""

from __future__ import annotations

import json
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relation_names import relation_name
from warehouse_crawler.core.relations import BATCH_ROWS, Problem
from warehouse_crawler.formats.content import Contents
from warehouse_crawler.formats.records import Block, Column, Records
from warehouse_crawler.formats.support.columns import numbered, pointer_step, strings
from warehouse_crawler.formats.support.failures import guarded
from warehouse_crawler.formats.support.spool import add_to_sample

_BLOCK_CELLS = 400_000
_SAMPLED_GROUPS = 8
_ROW = "row"

Path = tuple[str, ...]


def _leaves(path: Path, column: pa.Array) -> Iterator[tuple[Path, pa.Array]]:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_struct(column.type):
        for field, inner in zip(column.type, column.flatten(), strict=True):
            yield from _leaves((*path, field.name), inner)
    else:
        yield path, column


def _columns(batch: pa.RecordBatch) -> list[tuple[Path, pa.Array]]:
    pairs = zip(batch.schema.names, batch.columns, strict=True)
    return [leaf for name, column in pairs for leaf in _leaves((name,), column)]


def _is_number(type: pa.DataType) -> bool:
    return bool(
        pa.types.is_integer(type) or pa.types.is_floating(type) or pa.types.is_decimal(type)
    )


def _texts(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        values = column.to_pylist()
        return strings(
            [json.dumps(v, ensure_ascii=False, default=str) if v else None for v in values]
        )
    try:
        texts = column.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # bytes that are no text: a geometry
        return pa.nulls(len(column), pa.string())
    if pa.types.is_floating(column.type):
        return pc.if_else(pc.equal(texts, "nan"), None, texts)
    if pa.types.is_timestamp(column.type):
        return pc.replace_substring_regex(texts, r" 00:00:00(\.0+)?$|\.0+$", "")
    return texts


@guarded("Parquet")
def read(document: Document) -> Contents:
    with document.open() as stream:
        try:
            file = pq.ParquetFile(stream, pre_buffer=False)
        except OSError as error:  # Arrow's word for damaged metadata
            raise ValueError(error) from None
        rows, width = file.metadata.num_rows, file.metadata.num_columns
        step = max(1, min(BATCH_ROWS, _BLOCK_CELLS // max(1, width)))
        columns = _describe(file, step)
        if not columns:
            yield Problem("empty", "the file holds no records")
            return
        name, blocks = relation_name(document), _blocks(file, step)
        yield Records(name, columns, blocks, _ROW, "pointer", {"pointer": ""}, count=rows)


def _describe(file: pq.ParquetFile, step: int) -> list[Column]:
    samples: dict[int, list[str]] = {}
    columns: dict[int, Column] = {}
    groups = range(0, file.num_row_groups, file.num_row_groups // _SAMPLED_GROUPS + 1)
    for number, group in enumerate(groups):
        batch = next(_batches(file, step, [group]), None)
        for at, (path, values) in enumerate(_columns(batch) if batch else ()):
            add_to_sample(_texts(values), samples.setdefault(at, []), number)
            suffix = "".join(f"/{pointer_step(name)}" for name in path)
            is_index = path[0].startswith("__index_level_")
            columns[at] = Column(
                at, path, _ROW, suffix, samples[at], _is_number(values.type), is_index
            )
    for column in columns.values():  # a sparse column of numbers may be empty in every sample
        column.sample = column.sample or ["0.5"] * column.numeric
    return list(columns.values())


def _batches(file: pq.ParquetFile, step: int, groups: list[int] | None) -> Iterator[pa.RecordBatch]:
    try:
        yield from file.iter_batches(step, groups, use_threads=False)
    except OSError as error:
        raise ValueError(error) from None


def _blocks(file: pq.ParquetFile, step: int) -> Iterator[Block]:
    done = 0
    for batch in _batches(file, step, None):
        block: Block = {at: _texts(values) for at, (_, values) in enumerate(_columns(batch))}
        yield block | {_ROW: numbered("/", np.arange(done, done + batch.num_rows))}
        done += batch.num_rows
