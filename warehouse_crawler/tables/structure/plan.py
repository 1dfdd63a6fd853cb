"""What is given of a table's layout, by a person or by the file's format."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from warehouse_crawler.formats.ranges import Range


@dataclass(frozen=True)
class Plan:
    """A layout to impose, in the file's positions, from 0. What is None is worked out as usual."""

    range: Range  # with the header, and without titles and notes
    header_rows: int | None = None  # counted from the top of the range, blank rows too
    label_columns: Collection[int] | None = None  # all others hold figures, or their marks
