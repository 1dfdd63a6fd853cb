"""Read only the text of a stored part's tuples, which is far less work than reading its rows."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from warehouse_crawler.core.errors import WarehouseError
from warehouse_crawler.store.parts import Part


@lru_cache(maxsize=64)
def _layout(path: Path) -> tuple[pq.FileMetaData, list[tuple[int, int]]]:
    about = pq.read_metadata(path)
    sizes = (about.row_group(index).num_rows for index in range(about.num_row_groups))
    return about, list(pairwise(accumulate(sizes, initial=0)))


@lru_cache(maxsize=12)
def _values(path: Path, index: int) -> pa.Array:
    with pq.ParquetFile(path, metadata=_layout(path)[0]) as file:
        return file.read_row_group(index, ["values"], use_threads=False)[0].combine_chunks()


def texts_of(part: Part) -> Iterator[pa.Array]:
    """Yield runs of tuples, each as one array of their fields' texts, tuple after tuple."""
    assert part.segment
    first, last = part.position, part.position + part.count
    try:
        for index, (start, end) in enumerate(_layout(part.segment)[1]):
            if start < last and first < end:
                yield _values(part.segment, index)[max(first - start, 0) : last - start].flatten()
    except (OSError, pa.ArrowInvalid) as error:
        raise WarehouseError(
            f"{part.segment}: this segment cannot be read ({error}). "
            "Run `warehouse reextract --repair`."
        ) from error
