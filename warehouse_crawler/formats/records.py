"""A table of records as JSON, XML or Parquet holds it: named fields, in columns of text."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pyarrow as pa

from warehouse_crawler.core.relations import Note, Place

Block = dict[Any, pa.Array]  # some records: a column for each key and for each anchor


@dataclass
class Column:
    """A field. Its place in a record is the text in the column *anchor*, and then *suffix*."""

    key: Hashable
    steps: Sequence[str]  # its name, from the outside in
    anchor: Hashable
    suffix: str
    sample: Sequence[str]
    numeric: bool = False  # the format stores its values as numbers
    inherited: bool = False  # from a record around this one, which has given its figures
    constant: str | None = None  # the value of every record, which stands at *suffix*
    if_label: bool = False  # a constant that is a field only if its name is that of a label


@dataclass
class Records:
    """One array of records, or one element that repeats. Read *blocks* once."""

    name: str
    columns: Sequence[Column]
    blocks: Iterable[Block]
    anchor: Hashable  # the column that has the place of each record
    place_key: Literal["xpath", "pointer"]
    place: Place
    notes: Sequence[Note] = ()
    language: str | None = None  # as the file declares it
    count: int = 0  # of records, if that is known before they are read
