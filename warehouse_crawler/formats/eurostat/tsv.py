"""Stream Eurostat's TSV: dimensions packed in the first column, and flags after the values."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse_crawler.core import arrays
from warehouse_crawler.core.documents import Document
from warehouse_crawler.core.relation_names import relation_name
from warehouse_crawler.core.relations import Place
from warehouse_crawler.formats.content import Contents
from warehouse_crawler.formats.cube import Component, Cube, Observations
from warehouse_crawler.formats.delimited.blocks import Block, read_blocks
from warehouse_crawler.formats.delimited.grids import Dialect, read_rows
from warehouse_crawler.formats.filetypes.textual import as_text
from warehouse_crawler.formats.ranges import Range, column_letters
from warehouse_crawler.formats.sdmx import concepts as sdmx
from warehouse_crawler.formats.support import flags
from warehouse_crawler.formats.support.columns import batch_slices, places, strings
from warehouse_crawler.formats.support.failures import guarded
from warehouse_crawler.formats.support.text import detect_encoding

_HEADER = re.compile(r'\ufeff?(?:[\w-]+(?:,[\w-]+)*\\[\w-]+ *(\t)|"[\w,-]+\\[\w-]+"([\t;,]))')
_FLAG = r" ?([a-z@][A-Za-z@|]*| [A-Z]+)$"


def _header(document: Document) -> re.Match[str] | None:
    return _HEADER.match(as_text(document.read(2048)) or "")


def accepts(document: Document) -> bool:
    return _header(document) is not None


@guarded("Eurostat TSV")
def read(document: Document) -> Contents:
    found = _header(document)
    dialect = Dialect(detect_encoding(document), (found and found[2]) or "\t")
    corner, *heads = (text.strip() for text in next(read_rows(document, dialect)))
    while heads and not heads[-1]:
        heads.pop()
    packed, _, across = corner.rpartition("\\")
    dimensions = [sdmx.component(id, "dimension") for id in (*packed.split(","), across)]

    def blocks() -> Iterator[Block]:
        return (
            each for each in read_blocks(document, dialect, 1, len(heads) + 1) if len(each.rows)
        )

    last, used, codes = 0, {":"}, [set[str]() for _ in dimensions[:-1]]
    for block in blocks():  # check every row before any figure is given
        last = int(block.rows[-1])
        for seen, column in zip(codes, _keys(block, len(codes), len(heads)), strict=True):
            seen.update(pc.unique(column)[:2].to_pylist() if len(seen) < 2 else ())
        used.update(pc.unique(_split(_cells(block, len(heads)))[1]).drop_null().to_pylist())
    for dimension, count in zip(dimensions, map(len, (*codes, heads)), strict=True):
        dimension.varies = count > 1
    components = [
        *dimensions,
        Component("value", "measure"),
        Component("flag", "attribute", "status"),
    ]
    observations = (part for block in blocks() for part in _unfold(block, len(codes), heads))
    place: Place = {"cell": str(Range(0, 0, last, len(heads)))}
    yield Cube(
        relation_name(document), components, observations, place, legend=flags.eurostat_legend(used)
    )


def _keys(block: Block, count: int, width: int) -> list[pa.Array]:
    keys = pc.split_pattern(block.columns[0].fill_null(""), ",")
    wrong = np.flatnonzero(pc.list_value_length(keys).to_numpy() != count)
    if len(wrong):
        raise ValueError(f"row {block.rows[wrong[0]] + 1:,} does not start with {count} codes")
    if block.wider_than(width + 1):
        raise ValueError("a row has more values than the header has columns")
    return [pc.list_element(keys, at) for at in range(count)]


def _cells(block: Block, width: int) -> pa.Array:
    """Return the cells in reading order."""
    return pc.utf8_trim_whitespace(arrays.zipped(block.padded(width + 1)[1 : width + 1]).values)


def _split(cells: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Part ``12.5 p`` and ``: c`` into a value and a flag."""
    values = pc.replace_substring_regex(cells, rf"([\d:]){_FLAG}", r"\1")
    flagged = pc.if_else(pc.equal(values, cells), None, cells)
    return values, pc.replace_substring_regex(flagged, r"^.*[\d:] ?", "")


def _unfold(block: Block, count: int, heads: list[str]) -> Iterator[Observations]:
    keys, cells = _keys(block, count, len(heads)), _cells(block, len(heads))
    filled = np.flatnonzero(pc.not_equal(cells, "").fill_null(False).to_numpy(zero_copy_only=False))
    across = strings(heads)
    letters = strings([column_letters(at + 1) for at in range(len(heads))])
    numbers = pa.array(block.rows + 1).cast(pa.string())
    for part in batch_slices(len(filled)):
        rows, cols = np.divmod(filled[part], len(heads))
        columns = [*(key.take(rows) for key in keys), across.take(cols)]
        where = pc.binary_join_element_wise(letters.take(cols), numbers.take(rows), "")
        yield [*columns, *_split(cells.take(filled[part]))], {"place": places("cell", where)}
