"""Read the label columns in which a name is typed once for a group of rows."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from warehouse_crawler.formats.ranges import address
from warehouse_crawler.language.labels import aggregate_of
from warehouse_crawler.language.periods import is_period, is_year, period_in
from warehouse_crawler.tables.paths.extents import are_regular, cycles, extents
from warehouse_crawler.tables.paths.wrapping import is_unspaced
from warehouse_crawler.tables.structure.layout import Layout


class Groups:
    """The groups of rows that one column names, wherever in each its name was typed."""

    def __init__(self, layout: Layout, col: int, further: list[int]) -> None:
        self._layout = layout
        own, others = layout.cells[:, col], layout.cells[:, further]
        others = np.where(others == own[:, None], -1, others)
        self._rows = np.flatnonzero(layout.has_data & (others >= 0).any(1)).tolist()
        self._cells = own[self._rows].tolist()
        self._members = others[self._rows, (others[self._rows] >= 0).argmax(1)].tolist()
        self._names = [at for at, cell in enumerate(self._cells) if cell >= 0]
        # A merge shows its own extent, and a name in a row of its own stands above its group.
        self._is_plain = (
            len(self._names) < 2
            or not layout.sheet.merges.keys().isdisjoint(self._cells)
            or (own[layout.depth :][~layout.has_data[layout.depth :]] >= 0).any()
        )

    def found(self) -> list[tuple[list[int], list[int]]]:
        """Return the rows of each group and the cells of its name; nothing if that is not shown."""
        if self._is_plain:
            return []
        layout, members = self._layout, list(map(self._layout.text, self._members))
        if all(self._opens_year(at) for at in self._names):
            return []  # the months before the first January are of the year before
        groups = extents(self._names, members, self._breaks()) if self._names[0] else None
        groups = groups or next((g for g in cycles(members) if are_regular(g, members)), [])
        cells = [[self._cells[at] for at in group if self._cells[at] >= 0] for group in groups]
        names = [tuple(map(layout.text, each)) for each in cells]
        if several := [each for each in names if len(each) > 1]:
            dated = any(all(is_period(text) for text in each) for each in several)
            if dated or len(set(names)) < len(names):
                return []
        rows = [self._rows[group.start : group.stop] for group in groups]
        return list(zip(rows, cells, strict=True)) if all(cells) else []

    def _opens_year(self, at: int) -> bool:
        layout = self._layout
        part = period_in(layout.text(self._members[at]), "", layout.sheet.language)
        return part.part in ("01", "Q1") and is_year(layout.text(self._cells[at]))

    def loose_letters(self) -> list[int]:
        """Return the cells of names that were typed downwards: one letter alone says nothing."""
        cells = [self._cells[at] for at in self._names]
        are_letters = all(len(t) == 1 and is_unspaced(t) for t in map(self._layout.text, cells))
        return cells if are_letters and not self._is_plain and self._names[0] else []

    def _breaks(self) -> tuple[list[int], ...]:
        """Return the rows that follow an empty row, a border, and a total."""
        layout = self._layout
        lines = layout.sheet.rows[layout.area.top + np.array(self._rows)]
        sides = [layout.sheet.style(cell).borders for cell in self._members]
        totals = [aggregate_of(layout.text(cell)) == "total" for cell in self._members]
        return (
            (np.flatnonzero(np.diff(lines) > 1) + 1).tolist(),
            [at for at, (a, b) in enumerate(pairwise(sides), 1) if "b" in a or "t" in b],
            [at + (not totals[0]) for at, is_total in enumerate(totals) if is_total],
        )

    def doubt(self) -> str | None:
        """Say so if the names seem not to stand in the first rows of their groups."""
        if self._is_plain or not self._names[0]:
            return None
        layout, names = self._layout, [self._cells[at] for at in self._names]
        members = list(map(layout.text, self._members))
        starts = {members[at] for at in self._names}
        unnamed = [text for text in members[: self._names[0]] if not aggregate_of(text)]
        if len(unnamed) < 2 or len(starts) < len(names) / 2:
            return None
        first = address(*layout.sheet.position(names[0]))
        return f"labels: nothing shows which rows the names from {first} down stand for"
