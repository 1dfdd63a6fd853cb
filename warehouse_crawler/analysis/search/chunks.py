"""A chunk: a run of a part's tuples, reduced to the arrays that locate a cell.

Each distinct text is cut into words once. A row holds only the numbers of its texts, so a million
rows take little room, and are scored without a loop.
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# The first texts of every chunk. Text 0 is empty, and pads the rows.
TITLE, NAMES, NOTES, FIRST_LABEL = 1, 2, 3, 4
# What a word costs a figure when the question does not have it.
# One in another script is most often a translation, and counts only if the question has such words.
FREE, NARROWS, NEGATES, OTHER_SCRIPT = 0, 1, 2, 3
ABSENT, FLAGGED, VALUED = 0, 1, 2


@lru_cache(maxsize=200_000)
def number_of(key: str) -> int:
    """Return the number that stands for a word's key in the arrays."""
    digest = blake2b(key.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "big", signed=True)


@dataclass(frozen=True)
class Chunk:
    """A run of one part's rows, as the arrays from which each cell is scored."""

    periods: list[str]  # in order; the first is empty
    areas: list[str]  # the ids of those of its figures; the first is empty
    places: list[str]  # the codes of all that are named anywhere
    home: str  # the place of the publisher, if the address tells
    language: str  # its code, or empty
    kind: str  # "figures", "tuples" or "text"
    # For each word of each text:
    text: Array
    key: Array
    phrase: Array  # the key again, outside a phrase
    cost: Array  # FREE, NARROWS...
    # For each row, and for each measure: the texts of its labels and last its unit; its period
    # and its area, where the row's overrule the measure's.
    row_texts: Array
    row_period: Array
    measure_texts: Array
    measure_period: Array
    row_area: Array
    measure_area: Array
    cells: Array  # rows by measures: ABSENT, FLAGGED or VALUED

    def where(self, has_area: Callable[[str], bool], has_period: Callable[[str], bool]) -> Chunk:
        """Return the chunk without the cells of other areas and periods."""
        cells = self.cells
        for test, names, rows, measures in (
            (has_area, self.areas, self.row_area[:, None], self.measure_area),
            (has_period, self.periods, self.row_period[:, None], self.measure_period),
        ):
            passes = np.array([test(name) for name in names])
            cells = np.where(passes[np.where(rows > 0, rows, measures)], cells, ABSENT)
        return replace(self, cells=cells)

    def pack(self) -> bytes:
        header: dict[str, Any] = {"arrays": []}
        buffers = []
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, np.ndarray):
                header["arrays"].append((field.name, value.dtype.str, value.shape))
                buffers.append(value.tobytes())
            else:
                header[field.name] = value
        return zlib.compress(b"".join([json.dumps(header).encode(), b"\n", *buffers]), 1)

    @classmethod
    def unpack(cls, packed: bytes) -> Chunk:
        data = zlib.decompress(packed)
        at = data.index(b"\n") + 1
        values = json.loads(data[:at])
        for name, dtype, shape in values.pop("arrays"):
            count = shape[0] * (shape[1] if len(shape) > 1 else 1)
            values[name] = np.frombuffer(data, dtype, count, at).reshape(shape)
            at += values[name].nbytes
        return cls(**values)
