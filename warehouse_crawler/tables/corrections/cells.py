"""The texts of a sheet, a page's table or a cube, whatever way they are then read."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from warehouse_crawler.core.relations import Place, Relation
from warehouse_crawler.formats.content import DelimitedText
from warehouse_crawler.formats.delimited.grids import detect_dialect, read_rows
from warehouse_crawler.formats.grid import Grid, Position
from warehouse_crawler.formats.ranges import Range

_HEAD = 5000  # rows of a delimited file that are looked at, since it may not fit in memory


class Cells:
    """The cells in which a corrected table is looked for. A cube has one row: its fields."""

    def __init__(self, content: Grid | DelimitedText | Relation) -> None:
        self.has_layout, self.is_whole = not isinstance(content, Relation), True
        if isinstance(content, DelimitedText):
            rows = read_rows(content.document, detect_dialect(content.document))
            self.grid = Grid.from_rows(islice(rows, _HEAD))
            self.is_whole = next(iter(rows), None) is None
        elif isinstance(content, Relation):
            self.grid = Grid.from_rows([content.fields], content.sheet)
            self.grid.place = content.place
            self.grid.notes = [{"kind": "title", "text": content.title or "", "place": None}]
        else:
            self.grid = content
        self.sheet = self.grid.sheet
        self.place: Place = {k: v for k, v in self.grid.place.items() if k != "cell" and v}  # type: ignore[assignment]

    @cached_property
    def rows(self) -> dict[int, dict[int, str]]:
        """The text of each cell that has one, by row and column, in reading order."""
        rows: dict[int, dict[int, str]] = {}
        for cell in self.grid.cells():
            rows.setdefault(cell.row, {})[cell.col] = cell.text
        return rows

    @cached_property
    def _filled(self) -> list[int]:
        return list(self.rows)

    def rows_before(self, row: int, most: int) -> list[int]:
        """Return the nearest rows above one that hold something."""
        end = bisect_left(self._filled, row)
        return self._filled[max(0, end - most) : end]

    def texts(self, row: int, area: Range) -> list[str]:
        """Return the texts of a row, in the columns of an area."""
        cells = self.rows.get(row, {}).items()
        return [text for col, text in cells if area.left <= col <= area.right]

    def heading(self, col: int, rows: Iterable[int]) -> str:
        return " ".join(filter(None, (self.rows.get(row, {}).get(col) for row in rows)))

    @cached_property
    def stored(self) -> set[Position]:
        """The cells whose number the file stores, so that no decimal mark is read."""
        return {(each.row, each.col) for each in self.grid.cells() if each.number is not None}

    def position(self, place: Place | None) -> Position:
        """Return the row and the column of a figure's place, or -1 for each."""
        if place and (cell := place.get("cell")):
            return Range.parse(cell)[:2]
        return self._positions.get(_key(place or {}), (-1, -1))

    @cached_property
    def _positions(self) -> dict[object, Position]:
        return {_key(place): position for position, place in self.grid.places.items()}

    def is_at(self, place: Place) -> bool:
        """Whether this is the table at a place of its file. A later reader may move a box."""
        own, other = self.place.get("box"), place.get("box")
        if own and other:
            meets = all(own[at] < other[at + 2] and other[at] < own[at + 2] for at in (0, 1))
            return meets and self.place.get("page") == place.get("page")
        return _key(self.place) == _key(place)


def _key(place: Place) -> object:
    pointer = place.get("pointer") or None  # that of a whole JSON document is empty
    return place.get("xpath"), pointer, place.get("page"), *(place.get("box") or ())
