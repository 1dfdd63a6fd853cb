"""Read only the text of a stored part's tuples, which is far less work than reading its rows."""

from __future__ import annotations

from collections.abc import Iterator

import pyarrow as pa

from warehouse_crawler.store.parts import Part
from warehouse_crawler.store.segments import read_tables


def texts_of(part: Part) -> Iterator[pa.Array]:
    """Yield runs of tuples, each as one array of their fields' texts, tuple after tuple."""
    assert part.segment
    for table in read_tables(part.segment, part.position, part.count, "values"):
        yield table[0].combine_chunks().flatten()
