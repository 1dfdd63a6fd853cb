"""A chunk: a run of a part's tuples, reduced to the arrays that locate a cell.

Each distinct text is cut into words once. A row holds only the numbers of its texts, so a million
rows take little room, and are scored without a loop.
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache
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
    home: str  # the place of the publisher, if the address tells
    kind: str  # "figures", "tuples" or "text"
    heading: Array  # for each text: the label that always comes before it, or 0
    # For each word of each text:
    text: Array
    cost: Array  # FREE, NARROWS...
    initial: Array  # the code of its first letter
    sharers: Array  # how often the labels have it; at least 1
    # For each key, since a word also has those of its ideas:
    key: Array
    word: Array
    # For each row, and for each measure: the texts of its labels and last its unit; its period
    # and its area, where the row's overrule the measure's.
    row_texts: Array
    row_period: Array
    measure_texts: Array
    measure_period: Array
    row_area: Array
    measure_area: Array
    cells: Array  # rows by measures: ABSENT, FLAGGED or VALUED

    @cached_property
    def cell_areas(self) -> Array:
        return np.where(self.row_area[:, None] > 0, self.row_area[:, None], self.measure_area)

    @cached_property
    def cell_periods(self) -> Array:
        return np.where(self.row_period[:, None] > 0, self.row_period[:, None], self.measure_period)

    def where(self, has_area: Callable[[str], bool], has_period: Callable[[str], bool]) -> Chunk:
        """Return the chunk without the cells of other areas and periods."""
        passes = np.array(list(map(has_area, self.areas)))[self.cell_areas]
        passes &= np.array(list(map(has_period, self.periods)))[self.cell_periods]
        return replace(self, cells=np.where(passes, self.cells, ABSENT))

    def words_with(self, keys: Iterable[str]) -> Array:
        return self.word[np.isin(self.key, list(map(number_of, keys)))]

    @property
    def echoes_title(self) -> Array:
        """Whether each word is outside the title, and yet has a key of it."""
        titled = np.isin(self.key, self.key[self.text[self.word] == TITLE])
        return (np.bincount(self.word, titled, len(self.text)) > 0) & (self.text != TITLE)

    def spelling_out(self, initials: str) -> Array:
        """Return the words that run, within one text, with these first letters."""
        starts = np.arange(len(self.text) - len(initials) + 1)
        for step, letter in enumerate(initials):
            starts = starts[self.initial[starts + step] == ord(letter)]
        starts = starts[self.text[starts] == self.text[starts + len(initials) - 1]]
        return (starts[:, None] + np.arange(len(initials))).ravel()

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
