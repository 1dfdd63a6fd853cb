"""Rectangles of cells, and their A1 notation. Rows and columns count from 0, ends included."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

_ADDRESS = re.compile(r"\$?([A-Za-z]{1,4})\$?([1-9][0-9]{0,11})")


@lru_cache(maxsize=20_000)
def column_letters(col: int) -> str:
    rest, last = divmod(col, 26)
    return (column_letters(rest - 1) if rest else "") + chr(65 + last)


@lru_cache(maxsize=20_000)
def column_index(letters: str) -> int:
    index = 0
    for letter in letters.upper():
        index = index * 26 + ord(letter) - 64
    return index - 1


def address(row: int, col: int) -> str:
    return f"{column_letters(col)}{row + 1}"


class Range(NamedTuple):
    """A rectangle of cells, such as B4:E9."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, text: str) -> Range:
        """Read ``B4`` or ``B4:E9``."""
        first, _, last = text.partition(":")
        start, end = _ADDRESS.fullmatch(first), _ADDRESS.fullmatch(last or first)
        if not (start and end):
            raise ValueError(f"{text[:40]!r} is not a cell or a range such as B4:E9")
        top, bottom = sorted((int(start[2]) - 1, int(end[2]) - 1))
        left, right = sorted((column_index(start[1]), column_index(end[1])))
        return cls(top, left, bottom, right)

    def __str__(self) -> str:
        return f"{address(self.top, self.left)}:{address(self.bottom, self.right)}"

    @property
    def height(self) -> int:
        return self.bottom - self.top + 1

    @property
    def width(self) -> int:
        return self.right - self.left + 1

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom + 1), slice(self.left, self.right + 1)

    def around(self, other: Range) -> Range:
        """Return the smallest range that holds both."""
        top, left, bottom, right = zip(self, other, strict=True)
        return Range(min(top), min(left), max(bottom), max(right))

    def overlaps(self, other: Range) -> bool:
        rows = self.top <= other.bottom and other.top <= self.bottom
        return rows and self.left <= other.right and other.left <= self.right

    def holds(self, row: int, col: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= col <= self.right
